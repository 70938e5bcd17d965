/* Sorts one block into a run. Traces are nearly in order, so most records are put in place by a
 * short insertion. The rest, the stragglers, are sorted apart and merged in while copying. */
#include <string.h>

#include "order/entries.h"
#include "order/sorter_private.h"

enum {
    WINDOW = 8, /* how far back a record may be inserted */
    /* No page spans more than this fraction of its run, so that one old straggler does not make
     * every slice in between read the page. */
    PAGE_SPAN = 16
};

typedef struct {
    Entry *items;
    size_t count;
} Entries;

/* Returns the size of the records that have not been withdrawn. */
static size_t split(const char *block, size_t size, Entries *sorted, Entries *stragglers)
{
    Entry *items = sorted->items;
    size_t count = 0;
    const Record *end = (const Record *)(block + size);
    for (const Record *record = (const Record *)block; record < end; record = record_next(record)) {
        Entry entry = {record->key, record};
        if (record->kind == RECORD_NONE) {
            size -= record_size(record);
        } else if (count >= WINDOW && entry.key < items[count - WINDOW].key) {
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

static bool entry_before(const Entry *a, const Entry *b)
{
    return a->key < b->key || (a->key == b->key && a->record < b->record);
}

/* Backwards and in place: `sorted` has room for both. */
static void merge(Entries *sorted, const Entries *stragglers)
{
    Entry *items = sorted->items;
    size_t left = sorted->count;
    for (size_t right = stragglers->count; right > 0; right--) {
        const Entry *straggler = &stragglers->items[right - 1];
        for (; left > 0 && entry_before(straggler, &items[left - 1]); left--)
            items[left + right - 1] = items[left - 1];
        items[left + right - 1] = *straggler;
    }
    sorted->count += stragglers->count;
}

/* Copies the records in order to `bytes`. */
static void paginate(const Entries *sorted, char *bytes, SortedRun *run)
{
    const Entry *entry = sorted->items;
    const Entry *end = entry + sorted->count;
    uint64_t span = ((uint64_t)end[-1].key - (uint64_t)entry->key) / PAGE_SPAN;
    size_t offset = 0;
    while (entry < end) {
        const Entry *first = entry;
        const Entry *limit = first + MIN(end - first, PAGE_RECORDS);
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
        Page page = {first->key,
                     entry[-1].key,
                     run,
                     (uint32_t)start,
                     (uint32_t)(offset - start),
                     (uint32_t)(entry - first)};
        g_array_append_val(run->pages, page);
    }
}

void run_fill(SortedRun *run, Sorter *sorter, const char *block, size_t size)
{
    size_t most = size / sizeof(Record);
    g_autofree Entry *space = g_new(Entry, 3 * most);
    Entries sorted = {space, 0};
    Entries stragglers = {space + most, 0};
    size_t kept = split(block, size, &sorted, &stragglers);
    if (kept == 0)
        return;
    stragglers.items = entries_sort(stragglers.items, space + 2 * most, stragglers.count);
    merge(&sorted, &stragglers);

    char *bytes = store_begin(sorter->store, &sorter->shelf, kept, &run->stored);
    paginate(&sorted, bytes, run);
    store_end(sorter->store, bytes, &run->stored);
    run->unread_pages = run->pages->len;
}
