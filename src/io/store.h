/* Keeps blocks of bytes until the conversion ends: in memory up to a budget, and in a nameless file
 * beyond it. Any thread may use it. */
#ifndef IO_STORE_H
#define IO_STORE_H

#include "base/report.h"

typedef struct Store Store;

typedef struct {
    char *memory; /* NULL if the block is in the file */
    int64_t offset;
} Stored;

Store *store_new(Report *report, uint64_t budget, const char *folder);
void store_free(Store *store);

/* Gives `size` bytes, aligned for any record, to fill and then pass to store_end(). */
void *store_begin(Store *store, size_t size, Stored *block);
void store_end(Store *store, void *filled, size_t size, Stored *block);

/* Stores a copy of `data`. */
Stored store_put(Store *store, const void *data, size_t size);

/* Reads `size` bytes at `offset` of the file. A failure goes to the report. */
bool store_read(Store *store, int64_t offset, void *buffer, size_t size);

#endif
