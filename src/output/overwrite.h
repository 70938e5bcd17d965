/* Decides which existing files an output may replace. */
#ifndef OUTPUT_OVERWRITE_H
#define OUTPUT_OVERWRITE_H

#include <glib.h>
#include <stdbool.h>

/* How the files of an output format begin. */
typedef struct {
    const char *description; /* for messages, such as "a Paje trace" */
    const char *pattern;     /* a regular expression, anchored at the first byte */
} Signature;

/* Whether `path` is a regular file that is empty or matches the signature. With `gzip`, the content
 * of a gzip file is tested. */
bool signature_matches(const Signature *signature, const char *path, bool gzip);

/* Files that no output may replace, whatever they hold. They are identified by device and inode, so
 * links to them are protected too. */
typedef GHashTable ProtectedFiles;

ProtectedFiles *protected_files_new(void);

/* `reason` is a static string that completes "this is ...". Only regular files that are not
 * empty are added. */
void protected_files_add(ProtectedFiles *files, const char *path, const char *reason);

/* The reason why `path` is protected, or NULL. */
const char *protected_files_find(ProtectedFiles *files, const char *path);

#endif
