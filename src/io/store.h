/* Keeps blocks of bytes for later: in memory up to a budget, and in a nameless file beyond it. Both
 * are given back as blocks are released, so that the outputs can grow into that room. Any thread
 * may use it. */
#ifndef IO_STORE_H
#define IO_STORE_H

#include "base/report.h"

enum { STORED_MOST = 1 << 20 }; /* bytes in a block */

typedef struct Store Store;

/* Blocks that are released at about the same time share a shelf, which starts as all zeros. Memory
 * goes back a chunk of a shelf at a time. */
typedef struct {
    struct Chunk *chunk;
} Shelf;

typedef struct {
    struct Chunk *chunk;
    char *memory; /* in the chunk; NULL if the block is in the file */
    int64_t offset;
    size_t size;
} Stored;

Store *store_new(Report *report, uint64_t budget, const char *folder);

/* Release all blocks and close all shelves first. */
void store_free(Store *store);

/* Gives `size` bytes, aligned for any record, to fill and then pass to store_end(). */
void *store_begin(Store *store, Shelf *shelf, size_t size, Stored *block);
void store_end(Store *store, void *filled, Stored *block);

/* Stores a copy of `data`. */
Stored store_put(Store *store, Shelf *shelf, const void *data, size_t size);

/* Reads `size` bytes at `offset` of the file. A failure goes to the report. */
bool store_read(Store *store, int64_t offset, void *buffer, size_t size);

/* Leaves `block` empty. Releasing an empty block does nothing. */
void store_release(Store *store, Stored *block);
void store_close_shelf(Store *store, Shelf *shelf);

#endif
