/* Keeps blocks of bytes for later: in memory up to a budget, and in a nameless file beyond it. Both
 * are given back as blocks are released, so that the outputs can grow into that room. Any thread
 * may use it. */
#ifndef SORT_SPILL_STORE_H
#define SORT_SPILL_STORE_H

#include "util/diagnostics.h"

enum { STORED_BLOCK_MAX = 1 << 20 }; /* bytes in a block */

typedef struct SpillStore SpillStore;

/* Blocks that are released at about the same time share a shelf, which starts as all zeros. Memory
 * goes back a chunk of a shelf at a time. */
typedef struct {
    struct Chunk *chunk;
} ChunkGroup;

typedef struct {
    struct Chunk *chunk;
    char *memory; /* in the chunk; NULL if the block is in the file */
    int64_t offset;
    size_t size;
} StoredBlock;

SpillStore *spill_store_new(Diagnostics *diag, uint64_t budget, const char *directory);

/* Release all blocks and close all shelves first. */
void spill_store_free(SpillStore *store);

/* Gives `size` bytes, aligned for any record, to fill and then pass to spill_store_end(). */
void *spill_store_begin(SpillStore *store, ChunkGroup *chunk_group, size_t size,
                        StoredBlock *block);
void spill_store_end(SpillStore *store, void *filled, StoredBlock *block);

/* Stores a copy of `data`. */
StoredBlock spill_store_put(SpillStore *store, ChunkGroup *chunk_group, const void *data,
                            size_t size);

/* Reads `size` bytes at `offset` of the file. A failure goes to the report. */
bool spill_store_read(SpillStore *store, int64_t offset, void *buffer, size_t size);

/* Leaves `block` empty. Releasing an empty block does nothing. */
void spill_store_release(SpillStore *store, StoredBlock *block);
void spill_store_close_group(SpillStore *store, ChunkGroup *chunk_group);

#endif
