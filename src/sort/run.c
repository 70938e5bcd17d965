/* Sorts one block of records into a run, and indexes the run in pages.
 *
 * Traces are nearly in order, so an insertion sort that looks back only a few entries places
 * most records. The others, the stragglers, are radix-sorted separately and then merged in. All
 * of this moves (key, pointer) entries; each record is copied once, into the spill store. The
 * sort is stable. */
#include <string.h>

#include "sort/entries.h"
#include "sort/sorter_private.h"

enum {
    INSERTION_WINDOW = 8, /* how many entries back the insertion sort looks */
    /* A page covers at most 1/PAGE_SPAN of its run's range of keys. Otherwise one straggler with
     * a very old key would stretch its page, and every batch in between would have to read it. */
    PAGE_SPAN = 16
};

typedef struct {
    SortEntry *items;
    size_t count;
} SortEntries;

/* Puts an entry for each record either into `sorted`, in order, or into `stragglers`. Skips
 * withdrawn records, and returns the size in bytes of the others. */
static size_t split(const char *block, size_t size, SortEntries *sorted, SortEntries *stragglers)
{
    SortEntry *items = sorted->items;
    size_t count = 0;
    const Record *end = (const Record *)(block + size);
    for (const Record *record = (const Record *)block; record < end; record = record_next(record)) {
        SortEntry entry = {record->key, record};
        if (record->kind == RECORD_NONE) {
            size -= record_size(record);
        } else if (count >= INSERTION_WINDOW && entry.key < items[count - INSERTION_WINDOW].key) {
            stragglers->items[stragglers->count++] = entry;
        } else {
            size_t i = count++;
            for (; i > 0 && entry.key < items[i - 1].key; i--)
                items[i] = items[i - 1];
            items[i] = entry;
        }
    }
    sorted->count = count;
    return size;
}

/* Equal keys are ordered by their address in the block, which is the order of appending. */
static bool entry_before(const SortEntry *a, const SortEntry *b)
{
    return a->key < b->key || (a->key == b->key && a->record < b->record);
}

/* Merges the sorted stragglers into `sorted`, which has room for both. It works from the end, so
 * it needs no second array. */
static void merge(SortEntries *sorted, const SortEntries *stragglers)
{
    SortEntry *items = sorted->items;
    size_t left = sorted->count;
    for (size_t right = stragglers->count; right > 0; right--) {
        const SortEntry *straggler = &stragglers->items[right - 1];
        for (; left > 0 && entry_before(straggler, &items[left - 1]); left--)
            items[left + right - 1] = items[left - 1];
        items[left + right - 1] = *straggler;
    }
    sorted->count += stragglers->count;
}

/* Copies the records in order to `bytes`, and adds a RunPage for every PAGE_RECORDS or fewer. */
static void paginate(const SortEntries *sorted, char *bytes, SortedRun *run)
{
    const SortEntry *entry = sorted->items;
    const SortEntry *end = entry + sorted->count;
    uint64_t span = ((uint64_t)end[-1].key - (uint64_t)entry->key) / PAGE_SPAN;
    size_t offset = 0;
    while (entry < end) {
        const SortEntry *first = entry;
        const SortEntry *limit = first + MIN(end - first, PAGE_RECORDS);
        while ((uint64_t)limit[-1].key - (uint64_t)first->key > span)
            limit--;
        size_t start = offset;
        for (; entry < limit; entry++) {
            const Record *record = entry->record;
            if (G_LIKELY(record->words == 0)) {
                memcpy(bytes + offset, record, sizeof(Record));
                offset += sizeof(Record);
            } else {
                memcpy(bytes + offset, record, record_size(record));
                offset += record_size(record);
            }
        }
        RunPage page = {.first = first->key,
                        .last = entry[-1].key,
                        .run = run,
                        .offset = (uint32_t)start,
                        .size = (uint32_t)(offset - start),
                        .count = (uint32_t)(entry - first)};
        g_array_append_val(run->pages, page);
    }
}

void run_fill(SortedRun *run, Sorter *sorter, const char *block, size_t size)
{
    size_t max = size / sizeof(Record);
    /* Three arrays: the sorted entries, the stragglers, and scratch space for the radix sort. */
    g_autofree SortEntry *space = g_new(SortEntry, 3 * max);
    SortEntries sorted = {.items = space, .count = 0};
    SortEntries stragglers = {.items = space + max, .count = 0};
    size_t kept = split(block, size, &sorted, &stragglers);
    if (kept == 0)
        return;
    stragglers.items = entries_sort(stragglers.items, space + 2 * max, stragglers.count);
    merge(&sorted, &stragglers);

    char *bytes = spill_store_begin(sorter->store, &sorter->chunk_group, kept, &run->stored);
    paginate(&sorted, bytes, run);
    spill_store_end(sorter->store, bytes, &run->stored);
    run->unread_pages = run->pages->len;
}
