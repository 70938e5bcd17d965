/* Undoes the compression of the sections and chunks in a version 7 file. */
#ifndef READ_FTRACE_UNPACK_H
#define READ_FTRACE_UNPACK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    const char *library;
    /* Whether `packed` gave exactly `size` bytes. NULL in a build without the library. */
    bool (*unpack)(void *plain, size_t size, const void *packed, size_t packed_size);
} DatPacking;

/* NULL if the name is unknown. */
const DatPacking *dat_packing(const char *name);

#endif
