/* Decompresses the sections and chunks of a version 7 file. Any thread may call it. */
#ifndef READ_FTRACE_COMPRESSION_H
#define READ_FTRACE_COMPRESSION_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *library;
    /* Returns whether the result has exactly `size` bytes. NULL in a build without the library. */
    bool (*decompress)(void *plain, size_t size, const void *compressed, size_t compressed_size);
} DatCompression;

/* Returns a static description of the algorithm, or NULL if the name is unknown. */
const DatCompression *dat_compression_find(const char *name);

#endif
