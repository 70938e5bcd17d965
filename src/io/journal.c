#include "io/journal.h"

#include "base/lock.h"

enum {
    BLOCK_SIZE = 128 << 10,
    LOOSE_BLOCKS = 16 /* how many may wait for an idle thread before the shard lends a hand */
};

typedef struct {
    char *loose;
    Stored stored;
    size_t size;
} Block;

struct Journal {
    pthread_mutex_t mutex;
    Crew *crew;
    Store *store;
    Shelf shelf;
    Output *output;
    JournalFormat format;
    size_t entry_size;
    GPtrArray *parts;
    guint current; /* the part being written out */
    size_t tickets;
};

static void block_free(Journal *journal, Block *block)
{
    store_release(journal->store, &block->stored);
    g_free(block->loose);
    g_free(block);
}

static void part_free(void *data)
{
    JournalPart *part = data;
    while (part->blocks.length > 0)
        block_free(part->journal, g_queue_pop_head(&part->blocks));
    g_free(part->start);
    g_free(part);
}

Journal *journal_new(Crew *crew, Store *store, Output *output, JournalFormat format,
                     size_t entry_size)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){.mutex = PTHREAD_MUTEX_INITIALIZER,
                         .crew = crew,
                         .store = store,
                         .output = output,
                         .format = format,
                         .entry_size = entry_size,
                         .parts = g_ptr_array_new_with_free_func(part_free)};
    return journal;
}

void journal_free(Journal *journal)
{
    g_ptr_array_unref(journal->parts);
    store_close_shelf(journal->store, &journal->shelf);
    g_free(journal);
}

JournalPart *journal_add_part(Journal *journal, const void *context)
{
    JournalPart *part = g_new(JournalPart, 1);
    *part = (JournalPart){.journal = journal, .context = context};
    g_ptr_array_add(journal->parts, part);
    return part;
}

static Block *journal_claim(Journal *journal, const void **context, size_t *ticket)
{
    LOCK(&journal->mutex);
    for (; journal->current < journal->parts->len; journal->current++) {
        JournalPart *part = journal->parts->pdata[journal->current];
        if (part->blocks.length > 0) {
            *context = part->context;
            *ticket = journal->tickets++;
            return g_queue_pop_head(&part->blocks);
        }
        if (!part->closed)
            break;
    }
    return NULL;
}

static const char *block_entries(Block *block, Store *store)
{
    if (block->stored.memory)
        return block->stored.memory;
    if (block->loose)
        return block->loose;
    block->loose = g_malloc(block->size);
    return store_read(store, block->stored.offset, block->loose, block->size) ? block->loose : NULL;
}

/* Writes out what is ready. Several threads may share this work. */
static void journal_drain(void *data)
{
    Journal *journal = data;
    g_autoptr(GString) text = NULL;
    const void *context;
    size_t ticket;
    for (Block *block; (block = journal_claim(journal, &context, &ticket));) {
        text = text ? g_string_truncate(text, 0) : g_string_sized_new(4 * block->size);
        const char *entries = block_entries(block, journal->store);
        if (entries)
            journal->format(context, entries, block->size / journal->entry_size, text);
        block_free(journal, block);
        output_write(journal->output, ticket, text);
    }
}

static bool part_is_current(JournalPart *part)
{
    Journal *journal = part->journal;
    LOCK(&journal->mutex);
    return journal->parts->pdata[journal->current] == part;
}

/* Returns how many blocks of the part are waiting. */
static guint part_hand_over(JournalPart *part, bool current, bool last)
{
    Journal *journal = part->journal;
    Block *block = NULL;
    if (part->next != part->start) {
        block = g_new0(Block, 1);
        block->size = (size_t)(part->next - part->start);
        if (current)
            block->loose = g_steal_pointer(&part->start);
        else
            block->stored = store_put(journal->store, &journal->shelf, part->start, block->size);
    }
    LOCK(&journal->mutex);
    if (block)
        g_queue_push_tail(&part->blocks, block);
    part->closed = last;
    return part->blocks.length;
}

void journal_part_turn(JournalPart *part)
{
    Journal *journal = part->journal;
    if (part->start) {
        bool current = part_is_current(part);
        guint waiting = part_hand_over(part, current, false);
        if (current && !crew_offer(journal->crew, journal_drain, journal) &&
            waiting >= LOOSE_BLOCKS)
            journal_drain(journal);
    }
    size_t size = BLOCK_SIZE / journal->entry_size * journal->entry_size;
    if (!part->start)
        part->start = g_malloc(size);
    part->next = part->start;
    part->end = part->start + size;
}

void journal_part_close(JournalPart *part)
{
    Journal *journal = part->journal;
    guint waiting = part_hand_over(part, part_is_current(part), true);
    g_clear_pointer(&part->start, g_free);
    if (waiting > 1)
        crew_offer(journal->crew, journal_drain, journal);
    journal_drain(journal);
}
