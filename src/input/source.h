/* Random access to an input, from any thread. A Source holds no descriptor of its own, so
 * thousands can be open. A compressed input is first decompressed into a temporary file.
 * Failures go to the diagnostics. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "input/file_tree.h"

/* Needs no closing. */
typedef struct {
    const Input *input;
    Diagnostics *diag;
    uint64_t size;
    int fd; /* borrowed, or -1 if each read opens the input's path */
    int64_t start;
} Source;

/* If compressed data is damaged, this reports the damage, and the Source has the part before it. */
Source source_open(const Input *input, FileTree *tree, Diagnostics *diag);

/* Gives fewer than `size` bytes only at the end, or after a failure. A call opens the file, so read
 * in blocks of many kilobytes. */
size_t source_read(const Source *source, void *buffer, size_t size, uint64_t offset);

/* Returns the content of the small file that file_tree_find() gives for `path`, NUL-terminated,
 * for the caller to free. Returns NULL if there is no such file, or after a failure. A file of
 * more than `max` bytes is a failure. */
char *source_load(const char *path, size_t max, size_t *size, FileTree *tree, Diagnostics *diag);

#endif
