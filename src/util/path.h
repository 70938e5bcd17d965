/* Helpers for file paths. The caller frees every returned string with g_free(). */
#ifndef UTIL_PATH_H
#define UTIL_PATH_H

#include <stdbool.h>

/* Whether `path` ends in `suffix`, ignoring ASCII case. */
bool path_has_suffix(const char *path, const char *suffix);

bool path_is_stdout(const char *path);

/* Whether `path` names a descriptor of this process rather than a file. */
bool path_is_descriptor(const char *path);

/* The absolute path of the file that writing to `path` would reach, with symbolic links
 * resolved, even if the file or its directories do not exist yet. */
char *path_resolve(const char *path);

/* Returns `path` if it exists, or else its nearest ancestor that does. */
char *path_existing(const char *path);

/* Compares pointers to paths in natural order, with 9 before 10. */
int path_compare(const void *a, const void *b);

/* A new absolute path without ".", ".." or repeated slashes. It does not follow symbolic links. A
 * relative `path` starts from the absolute directory `base`, or from the current one if that is
 * NULL. */
char *path_normalize(const char *path, const char *base);

#endif
