#include "sort/deferred_writer.h"

#include "util/lock.h"

enum {
    BLOCK_SIZE = 128 << 10,
    /* Once this many blocks wait for an idle thread, the producer formats them itself. */
    QUEUED_BLOCKS_MAX = 16
};

typedef struct {
    /* The entries are in this allocation, or else in the spill store. */
    char *buffer;
    StoredBlock stored;
    size_t size;
} EntryBlock;

struct DeferredWriter {
    pthread_mutex_t mutex;
    ThreadPool *thread_pool;
    SpillStore *store;
    ChunkGroup chunk_group;
    DeferredTarget target;
    GPtrArray *parts;
    guint current; /* the part being written out */
    size_t tickets;
};

static void block_free(DeferredWriter *writer, EntryBlock *block)
{
    spill_store_release(writer->store, &block->stored);
    g_free(block->buffer);
    g_free(block);
}

static void part_free(void *data)
{
    DeferredPart *part = data;
    while (part->blocks.length > 0)
        block_free(part->writer, g_queue_pop_head(&part->blocks));
    g_free(part->start);
    g_free(part);
}

DeferredWriter *deferred_writer_new(ThreadPool *thread_pool, SpillStore *store,
                                    const DeferredTarget *target)
{
    DeferredWriter *writer = g_new(DeferredWriter, 1);
    *writer = (DeferredWriter){.mutex = PTHREAD_MUTEX_INITIALIZER,
                               .thread_pool = thread_pool,
                               .store = store,
                               .target = *target,
                               .parts = g_ptr_array_new_with_free_func(part_free)};
    return writer;
}

void deferred_writer_free(DeferredWriter *writer)
{
    g_ptr_array_unref(writer->parts);
    spill_store_close_group(writer->store, &writer->chunk_group);
    g_free(writer);
}

DeferredPart *deferred_writer_add_part(DeferredWriter *writer, const void *context)
{
    DeferredPart *part = g_new(DeferredPart, 1);
    *part = (DeferredPart){.writer = writer, .context = context};
    g_ptr_array_add(writer->parts, part);
    return part;
}

/* Takes the next block in output order, with the number of its piece. Returns NULL if that block
 * has not been produced yet. */
static EntryBlock *deferred_writer_claim(DeferredWriter *writer, const void **context,
                                         size_t *ticket)
{
    LOCK(&writer->mutex);
    for (; writer->current < writer->parts->len; writer->current++) {
        DeferredPart *part = writer->parts->pdata[writer->current];
        if (part->blocks.length > 0) {
            *context = part->context;
            *ticket = writer->tickets++;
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
    if (block->buffer)
        return block->buffer;
    block->buffer = g_malloc(block->size);
    return spill_store_read(store, block->stored.offset, block->buffer, block->size) ? block->buffer
                                                                                     : NULL;
}

/* Writes out what is ready. Several threads may share this work. */
static void deferred_writer_drain(void *data)
{
    DeferredWriter *writer = data;
    g_autoptr(GString) text = NULL;
    const void *context;
    size_t ticket;
    for (EntryBlock *block; (block = deferred_writer_claim(writer, &context, &ticket));) {
        text = text ? g_string_truncate(text, 0) : g_string_sized_new(4 * block->size);
        const char *entries = block_entries(block, writer->store);
        if (entries)
            writer->target.format(context, entries, block->size / writer->target.entry_size, text);
        block_free(writer, block);
        writer->target.write(writer->target.output, ticket, text);
    }
}

static bool part_is_current(DeferredPart *part)
{
    DeferredWriter *writer = part->writer;
    LOCK(&writer->mutex);
    return writer->parts->pdata[writer->current] == part;
}

/* Queues the part's filled block. A block of the current part will be formatted soon, and stays
 * on the heap; others go to the spill store. Returns how many blocks of the part are queued. */
static guint part_hand_over(DeferredPart *part, bool current, bool last)
{
    DeferredWriter *writer = part->writer;
    EntryBlock *block = NULL;
    if (part->next != part->start) {
        block = g_new0(EntryBlock, 1);
        block->size = (size_t)(part->next - part->start);
        if (current)
            block->buffer = g_steal_pointer(&part->start);
        else
            block->stored =
                spill_store_put(writer->store, &writer->chunk_group, part->start, block->size);
    }
    LOCK(&writer->mutex);
    if (block)
        g_queue_push_tail(&part->blocks, block);
    part->closed = last;
    return part->blocks.length;
}

void deferred_part_flush(DeferredPart *part)
{
    DeferredWriter *writer = part->writer;
    if (part->start) {
        bool current = part_is_current(part);
        guint waiting = part_hand_over(part, current, false);
        if (current &&
            !thread_pool_try_submit(writer->thread_pool, deferred_writer_drain, writer) &&
            waiting >= QUEUED_BLOCKS_MAX)
            deferred_writer_drain(writer);
    }
    size_t size = BLOCK_SIZE / writer->target.entry_size * writer->target.entry_size;
    if (!part->start)
        part->start = g_malloc(size);
    part->next = part->start;
    part->end = part->start + size;
}

void deferred_part_close(DeferredPart *part)
{
    DeferredWriter *writer = part->writer;
    guint waiting = part_hand_over(part, part_is_current(part), true);
    g_clear_pointer(&part->start, g_free);
    if (waiting > 1)
        thread_pool_try_submit(writer->thread_pool, deferred_writer_drain, writer);
    deferred_writer_drain(writer);
}
