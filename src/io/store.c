#include "io/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/lock.h"
#include "io/file.h"

#define CHUNK_SIZE ((size_t)2 << 20)

enum { PAGE = 4096 };

typedef struct Chunk {
    size_t used;
    size_t holders; /* its blocks, and the shelf that is filling it */
    alignas(max_align_t) char bytes[];
} Chunk;

struct Store {
    pthread_mutex_t mutex;
    Report *report;
    const char *folder;
    uint64_t budget; /* what is left of it */
    int fd;
    int64_t spilled;
};

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

Store *store_new(Report *report, uint64_t budget, const char *folder)
{
    Store *store = g_new(Store, 1);
    *store = (Store){PTHREAD_MUTEX_INITIALIZER, report, folder, budget, .fd = -1};
    return store;
}

void store_free(Store *store)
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

/* With the mutex held. */
static void store_drop(Store *store, Chunk *chunk)
{
    if (!chunk || --chunk->holders > 0)
        return;
    munmap(chunk, CHUNK_SIZE);
    store->budget += CHUNK_SIZE;
}

/* The block has no memory if the budget is spent. */
static Stored store_reserve(Store *store, Shelf *shelf, size_t size)
{
    g_assert(size <= STORED_MOST);
    size_t room = round_up(size, alignof(max_align_t));
    LOCK(&store->mutex);
    if (!shelf->chunk || sizeof(Chunk) + shelf->chunk->used + room > CHUNK_SIZE) {
        Chunk *chunk = store->budget >= CHUNK_SIZE ? chunk_new() : NULL;
        if (!chunk)
            return (Stored){.size = size};
        store->budget -= CHUNK_SIZE;
        store_drop(store, shelf->chunk);
        shelf->chunk = chunk;
        chunk->holders = 1;
    }
    Chunk *chunk = shelf->chunk;
    Stored block = {.chunk = chunk, .memory = chunk->bytes + chunk->used, .size = size};
    chunk->holders++;
    chunk->used += room;
    return block;
}

/* A fault for each page would cost as much as all the sorting, so they are asked for at once. Huge
 * pages gain little, and are far slower in a virtual machine that returns free ones to its host. */
static Stored store_allocate(Store *store, Shelf *shelf, size_t size)
{
    Stored block = store_reserve(store, shelf, size);
#ifdef MADV_POPULATE_WRITE
    size_t lead = (uintptr_t)block.memory % PAGE;
    if (block.memory)
        madvise(block.memory - lead, lead + size, MADV_POPULATE_WRITE);
#endif
    return block;
}

static void store_fail(Store *store, int code)
{
    report_fail(store->report, T2P_ERROR_FAILED,
                "%s: cannot use a temporary file there: %s; name another folder with --tmpdir",
                store->folder, g_strerror(code));
}

static int store_extend(Store *store, Stored *block)
{
    LOCK(&store->mutex);
    if (store->fd < 0)
        store->fd = file_scratch(store->folder);
    block->offset = store->spilled;
    store->spilled += (int64_t)round_up(block->size, PAGE);
    return store->fd;
}

static void store_spill(Store *store, const void *data, Stored *block)
{
    int fd = store_extend(store, block);
    if (fd < 0 || !file_write(fd, data, block->size, block->offset))
        store_fail(store, errno);
}

void *store_begin(Store *store, Shelf *shelf, size_t size, Stored *block)
{
    *block = store_allocate(store, shelf, size);
    return block->memory ? block->memory : g_malloc(size);
}

void store_end(Store *store, void *filled, Stored *block)
{
    if (block->memory)
        return;
    store_spill(store, filled, block);
    g_free(filled);
}

Stored store_put(Store *store, Shelf *shelf, const void *data, size_t size)
{
    Stored block = store_allocate(store, shelf, size);
    if (block.memory)
        memcpy(block.memory, data, size);
    else
        store_spill(store, data, &block);
    return block;
}

bool store_read(Store *store, int64_t offset, void *buffer, size_t size)
{
    if (report_failed(store->report))
        return false;
    ssize_t count = file_read(store->fd, buffer, size, offset);
    if (count != (ssize_t)size)
        store_fail(store, count < 0 ? errno : EIO);
    return count == (ssize_t)size;
}

void store_release(Store *store, Stored *block)
{
    if (block->memory) {
        LOCK(&store->mutex);
        store_drop(store, block->chunk);
    }
#ifdef FALLOC_FL_PUNCH_HOLE
    /* Where the file system cannot do this, the room comes back when the file is closed. */
    if (!block->memory && block->size > 0 && !report_failed(store->report))
        fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block->offset,
                  (off_t)round_up(block->size, PAGE));
#endif
    *block = (Stored){0};
}

void store_close_shelf(Store *store, Shelf *shelf)
{
    LOCK(&store->mutex);
    store_drop(store, g_steal_pointer(&shelf->chunk));
}
