/* Reads an input at any offset, from any thread. It holds no descriptor, so thousands can be open.
 * A compressed input is first decompressed into a temporary file. Failures go to the report. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "input/file_tree.h"

/* Needs no closing. */
typedef struct {
    const Input *input;
    Diagnostics *diag;
    uint64_t size;
    int fd; /* borrowed, or -1 to go by the input's path */
    int64_t start;
} Source;

/* Reports compressed data that is damaged, and gives what comes before that. */
Source source_open(const Input *input, FileTree *tree, Diagnostics *diag);

/* Gives fewer than `size` bytes only at the end, or after a failure. A call opens the file, so read
 * in blocks of many kilobytes. */
size_t source_read(const Source *source, void *buffer, size_t size, uint64_t offset);

/* The whole of the small file that file_tree_find() gives for `path`, with a NUL after it. NULL if
 * there is no such file, or after a failure. To have more than `max` bytes is a failure. */
char *source_load(const char *path, size_t max, size_t *size, FileTree *tree, Diagnostics *diag);

#endif
