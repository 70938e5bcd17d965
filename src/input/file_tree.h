/* The files that a conversion reads. In this view of the file system, a compressed file is found
 * under its plain name too, and an archive that has been opened is a directory: its members have
 * paths such as "run.tar.gz/ovni/clock-offsets.txt". Readers use it to find side files.
 *
 * The tree owns its Inputs, and the one temporary file that holds what has been extracted or
 * decompressed. Any thread may call these functions. */
#ifndef INPUT_FILE_TREE_H
#define INPUT_FILE_TREE_H

#include <sys/stat.h>

#include "input/input.h"

FileTree *file_tree_new(const char *tmpdir);
void file_tree_free(FileTree *tree);

/* The regular file `path`, or else `path` with a suffix such as .gz; NULL if there is none. An
 * empty file is returned only if no other form of it has content. X.zip or X.tar is a form of X if
 * it holds nothing else.
 *
 * If a trace is spread over several archives, and none has a file of that name, a path in one of
 * them also finds the file of that name beside the archive. */
const Input *file_tree_find(FileTree *tree, const char *path, Diagnostics *diag);

/* The plain paths of the entries of `directory`, each once and in natural order, without the files
 * that path_is_litter() knows. Empty if there is no such directory. The caller frees the array. */
GPtrArray *file_tree_list(FileTree *tree, const char *directory, Diagnostics *diag);

/* Whether this file on disk is an input: a trace, a copy of one, an archive with a trace in it, or
 * a side file that has been found so far. */
bool file_tree_is_input(FileTree *tree, const struct stat *status);

/* `path` without the suffixes of compression and archives. */
char *path_plain(const char *path);

/* Whether `path` has the suffix of a tar or zip file. */
bool path_is_archive(const char *path);

/* Whether the last component of `path` is one that operating systems, editors or file systems leave
 * in directories, such as .DS_Store, a backup that ends in ~, or .snapshot. */
bool path_is_litter(const char *path);

/* The rest is for the input layer. */

/* Adds a copy of `input`, and takes over its path. */
Input *file_tree_add(FileTree *tree, const Input *input);

/* Makes file_tree_is_input() true for the file on disk that holds `input`. */
void file_tree_mark_input(FileTree *tree, const Input *input);

/* Records that `archive` holds only a part of the trace, so that side files may lie beside it. */
void file_tree_mark_partial_archive(FileTree *tree, const Input *archive);

/* Gives `input` its position among the files in use, which orders the messages about it. */
void file_tree_number(FileTree *tree, Input *input);

/* Copies all that `read` gives to the temporary file, and sets the spool, start and size of `to`.
 * `read` must not call the tree. */
void file_tree_spool(FileTree *tree, Input *to, ReadFunction read, void *data, Diagnostics *diag);

#endif
