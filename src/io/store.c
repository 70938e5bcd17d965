#include "io/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/lock.h"
#include "io/file.h"

enum { HUGE_PAGE = 2 << 20, FIRST_CHUNK = 1 << 20, CHUNK = 8 << 20, ALIGNMENT = 16 };

struct Store {
    pthread_mutex_t mutex;
    Report *report;
    const char *folder;
    uint64_t budget; /* what is left of it */
    GPtrArray *chunks;
    char *next;
    size_t room;
    int fd;
    int64_t spilled;
};

Store *store_new(Report *report, uint64_t budget, const char *folder)
{
    Store *store = g_new(Store, 1);
    *store = (Store){PTHREAD_MUTEX_INITIALIZER,
                     report,
                     folder,
                     budget,
                     .chunks = g_ptr_array_new_with_free_func(free),
                     .fd = -1};
    return store;
}

void store_free(Store *store)
{
    if (store->fd >= 0)
        close(store->fd);
    g_ptr_array_unref(store->chunks);
    g_free(store);
}

/* Page faults on small pages would cost as much as all the sorting, so chunks ask for huge ones;
 * but not the first, since clearing one takes longer than converting a small trace. */
static bool store_add_chunk(Store *store, size_t need)
{
    bool first = store->chunks->len == 0;
    size_t size = MAX(need, first ? FIRST_CHUNK : CHUNK);
    void *chunk = NULL;
    if (size > store->budget || posix_memalign(&chunk, first ? ALIGNMENT : HUGE_PAGE, size) != 0)
        return false;
#ifdef MADV_HUGEPAGE
    if (!first)
        madvise(chunk, size, MADV_HUGEPAGE);
#endif
    g_ptr_array_add(store->chunks, chunk);
    store->budget -= size;
    store->next = chunk;
    store->room = size;
    return true;
}

static char *store_allocate(Store *store, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    LOCK(&store->mutex);
    if (size > store->room && !store_add_chunk(store, size))
        return NULL;
    store->room -= size;
    store->next += size;
    return store->next - size;
}

static void store_fail(Store *store, int code)
{
    report_fail(store->report, T2P_ERROR_FAILED,
                "%s: cannot use a temporary file there: %s; name another folder with --tmpdir",
                store->folder, g_strerror(code));
}

static int store_extend(Store *store, size_t size, int64_t *offset)
{
    LOCK(&store->mutex);
    if (store->fd < 0)
        store->fd = file_scratch(store->folder);
    *offset = store->spilled;
    store->spilled += (int64_t)size;
    return store->fd;
}

static void store_spill(Store *store, const void *data, size_t size, Stored *block)
{
    int fd = store_extend(store, size, &block->offset);
    if (fd < 0 || !file_write(fd, data, size, block->offset))
        store_fail(store, errno);
}

void *store_begin(Store *store, size_t size, Stored *block)
{
    *block = (Stored){store_allocate(store, size), 0};
    return block->memory ? block->memory : g_malloc(size);
}

void store_end(Store *store, void *filled, size_t size, Stored *block)
{
    if (block->memory)
        return;
    store_spill(store, filled, size, block);
    g_free(filled);
}

Stored store_put(Store *store, const void *data, size_t size)
{
    Stored block = {store_allocate(store, size), 0};
    if (block.memory)
        memcpy(block.memory, data, size);
    else
        store_spill(store, data, size, &block);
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
