#include "output/deferred_writer.h"

#include "util/lock.h"

enum {
    BLOCK_SIZE = 128 << 10,
    LOOSE_BLOCKS = 16 /* how many may wait for an idle thread before the shard lends a hand */
};

typedef struct {
    char *loose;
    StoredBlock stored;
    size_t size;
} EntryBlock;

struct DeferredWriter {
    pthread_mutex_t mutex;
    ThreadPool *thread_pool;
    SpillStore *store;
    ChunkGroup chunk_group;
    Output *output;
    DeferredFormat format;
    size_t entry_size;
    GPtrArray *parts;
    guint current; /* the part being written out */
    size_t tickets;
};

static void block_free(DeferredWriter *deferred_writer, EntryBlock *block)
{
    spill_store_release(deferred_writer->store, &block->stored);
    g_free(block->loose);
    g_free(block);
}

static void part_free(void *data)
{
    DeferredPart *part = data;
    while (part->blocks.length > 0)
        block_free(part->deferred_writer, g_queue_pop_head(&part->blocks));
    g_free(part->start);
    g_free(part);
}

DeferredWriter *deferred_writer_new(ThreadPool *thread_pool, SpillStore *store, Output *output,
                                    DeferredFormat format, size_t entry_size)
{
    DeferredWriter *deferred_writer = g_new(DeferredWriter, 1);
    *deferred_writer = (DeferredWriter){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                        .thread_pool = thread_pool,
                                        .store = store,
                                        .output = output,
                                        .format = format,
                                        .entry_size = entry_size,
                                        .parts = g_ptr_array_new_with_free_func(part_free)};
    return deferred_writer;
}

void deferred_writer_free(DeferredWriter *deferred_writer)
{
    g_ptr_array_unref(deferred_writer->parts);
    spill_store_close_group(deferred_writer->store, &deferred_writer->chunk_group);
    g_free(deferred_writer);
}

DeferredPart *deferred_writer_add_part(DeferredWriter *deferred_writer, const void *context)
{
    DeferredPart *part = g_new(DeferredPart, 1);
    *part = (DeferredPart){.deferred_writer = deferred_writer, .context = context};
    g_ptr_array_add(deferred_writer->parts, part);
    return part;
}

static EntryBlock *deferred_writer_claim(DeferredWriter *deferred_writer, const void **context,
                                         size_t *ticket)
{
    LOCK(&deferred_writer->mutex);
    for (; deferred_writer->current < deferred_writer->parts->len; deferred_writer->current++) {
        DeferredPart *part = deferred_writer->parts->pdata[deferred_writer->current];
        if (part->blocks.length > 0) {
            *context = part->context;
            *ticket = deferred_writer->tickets++;
            return g_queue_pop_head(&part->blocks);
        }
        if (!part->closed)
            break;
    }
    return NULL;
}

static const char *block_entries(EntryBlock *block, SpillStore *store)
{
    if (block->stored.memory)
        return block->stored.memory;
    if (block->loose)
        return block->loose;
    block->loose = g_malloc(block->size);
    return spill_store_read(store, block->stored.offset, block->loose, block->size) ? block->loose
                                                                                    : NULL;
}

/* Writes out what is ready. Several threads may share this work. */
static void deferred_writer_drain(void *data)
{
    DeferredWriter *deferred_writer = data;
    g_autoptr(GString) text = NULL;
    const void *context;
    size_t ticket;
    for (EntryBlock *block; (block = deferred_writer_claim(deferred_writer, &context, &ticket));) {
        text = text ? g_string_truncate(text, 0) : g_string_sized_new(4 * block->size);
        const char *entries = block_entries(block, deferred_writer->store);
        if (entries)
            deferred_writer->format(context, entries, block->size / deferred_writer->entry_size,
                                    text);
        block_free(deferred_writer, block);
        output_write(deferred_writer->output, ticket, text);
    }
}

static bool part_is_current(DeferredPart *part)
{
    DeferredWriter *deferred_writer = part->deferred_writer;
    LOCK(&deferred_writer->mutex);
    return deferred_writer->parts->pdata[deferred_writer->current] == part;
}

/* Returns how many blocks of the part are waiting. */
static guint part_hand_over(DeferredPart *part, bool current, bool last)
{
    DeferredWriter *deferred_writer = part->deferred_writer;
    EntryBlock *block = NULL;
    if (part->next != part->start) {
        block = g_new0(EntryBlock, 1);
        block->size = (size_t)(part->next - part->start);
        if (current)
            block->loose = g_steal_pointer(&part->start);
        else
            block->stored = spill_store_put(deferred_writer->store, &deferred_writer->chunk_group,
                                            part->start, block->size);
    }
    LOCK(&deferred_writer->mutex);
    if (block)
        g_queue_push_tail(&part->blocks, block);
    part->closed = last;
    return part->blocks.length;
}

void deferred_part_flush(DeferredPart *part)
{
    DeferredWriter *deferred_writer = part->deferred_writer;
    if (part->start) {
        bool current = part_is_current(part);
        guint waiting = part_hand_over(part, current, false);
        if (current &&
            !thread_pool_try_submit(deferred_writer->thread_pool, deferred_writer_drain,
                                    deferred_writer) &&
            waiting >= LOOSE_BLOCKS)
            deferred_writer_drain(deferred_writer);
    }
    size_t size = BLOCK_SIZE / deferred_writer->entry_size * deferred_writer->entry_size;
    if (!part->start)
        part->start = g_malloc(size);
    part->next = part->start;
    part->end = part->start + size;
}

void deferred_part_close(DeferredPart *part)
{
    DeferredWriter *deferred_writer = part->deferred_writer;
    guint waiting = part_hand_over(part, part_is_current(part), true);
    g_clear_pointer(&part->start, g_free);
    if (waiting > 1)
        thread_pool_try_submit(deferred_writer->thread_pool, deferred_writer_drain,
                               deferred_writer);
    deferred_writer_drain(deferred_writer);
}
