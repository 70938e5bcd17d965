/* Stores blocks of bytes for later: in memory up to a budget, and beyond that in an unnamed
 * temporary file, the spill file. Releasing blocks frees both memory and disk space, so that the
 * outputs can use that space as they grow. Any thread may call these functions. */
#ifndef SORT_SPILL_STORE_H
#define SORT_SPILL_STORE_H

#include "util/diagnostics.h"

enum { STORED_BLOCK_MAX = 1 << 20 }; /* the maximum size of a block, in bytes */

typedef struct SpillStore SpillStore;

/* Memory is allocated in large chunks, and a chunk is freed when all its blocks are released. So
 * blocks that will be released at about the same time should share a ChunkGroup, which has
 * chunks of its own. Initialise it to zeros. */
typedef struct {
    struct Chunk *chunk;
} ChunkGroup;

typedef struct {
    struct Chunk *chunk;
    char *memory; /* in the chunk; NULL if the block is in the file */
    int64_t offset;
    size_t size;
} StoredBlock;

/* `budget` is in bytes. The spill file is created in `directory`, which is borrowed, on first
 * need. */
SpillStore *spill_store_new(Diagnostics *diag, uint64_t budget, const char *directory);

/* Release all blocks and close all chunk groups first. */
void spill_store_free(SpillStore *store);

/* Returns `size` bytes, aligned for any record, to fill and then pass to spill_store_end(). */
void *spill_store_begin(SpillStore *store, ChunkGroup *chunk_group, size_t size,
                        StoredBlock *block);
void spill_store_end(SpillStore *store, void *filled, StoredBlock *block);

/* Stores a copy of `data`. */
StoredBlock spill_store_put(SpillStore *store, ChunkGroup *chunk_group, const void *data,
                            size_t size);

/* Reads `size` bytes at `offset` of the spill file. Reports a failure to the diagnostics. */
bool spill_store_read(SpillStore *store, int64_t offset, void *buffer, size_t size);

/* Leaves `block` empty. Releasing an empty block does nothing. */
void spill_store_release(SpillStore *store, StoredBlock *block);
/* Call it when no more blocks will be added to the group. Its blocks stay valid. */
void spill_store_close_group(SpillStore *store, ChunkGroup *chunk_group);

#endif
