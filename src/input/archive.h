/* Opens tar and zip archives through libarchive, and adds their members to the tree of files.
 *
 * The members of an uncompressed tar file are read in place. All others are extracted into the
 * tree's temporary file. No member ever gets a name on disk, and a link is followed only to another
 * member, so an archive cannot reach any file outside it. */
#ifndef INPUT_ARCHIVE_H
#define INPUT_ARCHIVE_H

#include "input/file_tree.h"

typedef struct {
    /* Inputs, in the natural order of their paths and without litter. A broken link has size 0. */
    GPtrArray *members;
    char *damage; /* the first reason why a part could not be read, or NULL */
} ArchiveContents;

/* Whether `head` has the magic number of a tar or zip file. The oldest tar files have none. */
bool archive_has_magic(const uint8_t *head, size_t length);

/* Returns NULL if `input` is not an archive. The tree owns the members. Failures go to `diag`. */
ArchiveContents *archive_contents_read(const Input *input, FileTree *tree, Diagnostics *diag);
void archive_contents_free(ArchiveContents *contents);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveContents, archive_contents_free)

#endif
