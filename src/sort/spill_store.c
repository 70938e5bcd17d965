#include "sort/spill_store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/file.h"
#include "util/lock.h"

#define CHUNK_SIZE ((size_t)2 << 20)

enum { PAGE = 4096 };

typedef struct Chunk {
    size_t used;
    size_t references; /* one for each of its blocks, and one for the group that is filling it */
    alignas(max_align_t) char bytes[];
} Chunk;

struct SpillStore {
    pthread_mutex_t mutex;
    Diagnostics *diag;
    const char *directory;
    uint64_t budget; /* the bytes that can still be allocated */
    int fd;
    int64_t spilled;
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

SpillStore *spill_store_new(Diagnostics *diag, uint64_t budget, const char *directory)
{
    SpillStore *store = g_new(SpillStore, 1);
    *store = (SpillStore){.mutex = PTHREAD_MUTEX_INITIALIZER,
                          .diag = diag,
                          .directory = directory,
                          .budget = budget,
                          .fd = -1};
    return store;
}

void spill_store_free(SpillStore *store)
{
    if (store->fd >= 0)
        close(store->fd);
    g_free(store);
}

static Chunk *chunk_new(void)
{
    Chunk *chunk =
        mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return chunk == MAP_FAILED ? NULL : chunk;
}

/* Drops a reference to `chunk`, which may be NULL. Call it with the mutex held. */
static void store_unref_chunk(SpillStore *store, Chunk *chunk)
{
    if (!chunk || --chunk->references > 0)
        return;
    munmap(chunk, CHUNK_SIZE);
    store->budget += CHUNK_SIZE;
}

/* Reserves memory for a block. If the budget is used up, the block's `memory` is NULL. */
static StoredBlock store_reserve(SpillStore *store, ChunkGroup *chunk_group, size_t size)
{
    g_assert(size <= STORED_BLOCK_MAX);
    size_t room = round_up(size, alignof(max_align_t));
    LOCK(&store->mutex);
    if (!chunk_group->chunk || sizeof(Chunk) + chunk_group->chunk->used + room > CHUNK_SIZE) {
        Chunk *chunk = store->budget >= CHUNK_SIZE ? chunk_new() : NULL;
        if (!chunk)
            return (StoredBlock){.size = size};
        store->budget -= CHUNK_SIZE;
        store_unref_chunk(store, chunk_group->chunk);
        chunk_group->chunk = chunk;
        chunk->references = 1;
    }
    Chunk *chunk = chunk_group->chunk;
    StoredBlock block = {.chunk = chunk, .memory = chunk->bytes + chunk->used, .size = size};
    chunk->references++;
    chunk->used += room;
    return block;
}

/* Reserves a block and prefaults its pages in one call, because a page fault for each would cost
 * as much as all the sorting. Huge pages gain little, and are far slower in a virtual machine
 * that returns free ones to its host. */
static StoredBlock store_allocate(SpillStore *store, ChunkGroup *chunk_group, size_t size)
{
    StoredBlock block = store_reserve(store, chunk_group, size);
#ifdef MADV_POPULATE_WRITE
    size_t lead = (uintptr_t)block.memory % PAGE;
    if (block.memory)
        madvise(block.memory - lead, lead + size, MADV_POPULATE_WRITE);
#endif
    return block;
}

static void store_fail(SpillStore *store, int code)
{
    diag_fail(store->diag, T2P_ERROR_FAILED,
              "%s: cannot use a temporary file there: %s; name another directory with --tmpdir",
              store->directory, g_strerror(code));
}

static int store_extend(SpillStore *store, StoredBlock *block)
{
    LOCK(&store->mutex);
    if (store->fd < 0)
        store->fd = file_scratch(store->directory);
    block->offset = store->spilled;
    store->spilled += (int64_t)round_up(block->size, PAGE);
    return store->fd;
}

static void store_spill(SpillStore *store, const void *data, StoredBlock *block)
{
    int fd = store_extend(store, block);
    if (fd < 0 || !file_write(fd, data, block->size, block->offset))
        store_fail(store, errno);
}

void *spill_store_begin(SpillStore *store, ChunkGroup *chunk_group, size_t size, StoredBlock *block)
{
    *block = store_allocate(store, chunk_group, size);
    return block->memory ? block->memory : g_malloc(size);
}

void spill_store_end(SpillStore *store, void *filled, StoredBlock *block)
{
    if (block->memory)
        return;
    store_spill(store, filled, block);
    g_free(filled);
}

StoredBlock spill_store_put(SpillStore *store, ChunkGroup *chunk_group, const void *data,
                            size_t size)
{
    StoredBlock block = store_allocate(store, chunk_group, size);
    if (block.memory)
        memcpy(block.memory, data, size);
    else
        store_spill(store, data, &block);
    return block;
}

bool spill_store_read(SpillStore *store, int64_t offset, void *buffer, size_t size)
{
    if (diag_failed(store->diag))
        return false;
    ssize_t count = file_read(store->fd, buffer, size, offset);
    if (count != (ssize_t)size)
        store_fail(store, count < 0 ? errno : EIO);
    return count == (ssize_t)size;
}

void spill_store_release(SpillStore *store, StoredBlock *block)
{
    if (block->memory) {
        LOCK(&store->mutex);
        store_unref_chunk(store, block->chunk);
    }
#ifdef FALLOC_FL_PUNCH_HOLE
    /* If the file system cannot punch holes, the space is freed when the file is closed. */
    if (!block->memory && block->size > 0 && !diag_failed(store->diag))
        fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block->offset,
                  (off_t)round_up(block->size, PAGE));
#endif
    *block = (StoredBlock){0};
}

void spill_store_close_group(SpillStore *store, ChunkGroup *chunk_group)
{
    LOCK(&store->mutex);
    store_unref_chunk(store, g_steal_pointer(&chunk_group->chunk));
}
