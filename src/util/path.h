/* Questions about the names of files. */
#ifndef UTIL_PATH_H
#define UTIL_PATH_H

#include <stdbool.h>

/* Whether `path` ends in `suffix`, in either case. */
bool path_has_suffix(const char *path, const char *suffix);

bool path_is_stdout(const char *path);

/* Whether `path` names a descriptor of this process rather than a file. */
bool path_is_descriptor(const char *path);

/* The absolute name of the file that writing to `path` would reach, past any links, even if it or
 * its folders do not exist yet. */
char *path_resolve(const char *path);

/* `path` if it exists, or else the nearest of its folders that does. */
char *path_existing(const char *path);

/* Orders pointers to paths, with 9 before 10. */
int path_compare(const void *a, const void *b);

#endif
