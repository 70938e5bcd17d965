/* Lists a directory on disk. Readers use file_tree_list(), which also sees into archives. */
#ifndef INPUT_DIRECTORY_H
#define INPUT_DIRECTORY_H

#include <glib.h>

/* The names in a directory on disk, in natural order; or NULL with errno set. Unlike GDir, it does
 * not take a failed read for the end of the directory. */
GPtrArray *directory_read(const char *path);

#endif
