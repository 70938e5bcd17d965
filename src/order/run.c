/* Sorts one block into a run. Traces are nearly in order, so most records are put in place by a
 * short insertion. The rest, the stragglers, are sorted apart and merged in while copying. */
#include <string.h>

#include "order/sorter_private.h"

enum {
    WINDOW = 8, /* how far back a record may be inserted */
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS,
    /* No page spans more than this fraction of its run, so that one old straggler does not make
     * every slice in between read the page. */
    PAGE_SPAN = 16
};

typedef struct {
    int64_t key;
    uint32_t offset, size;
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} Entries;

/* Returns the size of the records that have not been withdrawn. */
static size_t split(const char *block, size_t size, Entries *sorted, Entries *stragglers)
{
    Entry *items = sorted->items;
    size_t count = 0;
    size_t kept = 0;
    for (size_t offset = 0; offset < size;) {
        const Record *record = (const Record *)(block + offset);
        Entry entry = {record->key, (uint32_t)offset, (uint32_t)record_size(record)};
        offset += entry.size;
        if (record->kind == RECORD_NONE)
            continue;
        kept += entry.size;
        if (count >= WINDOW && entry.key < items[count - WINDOW].key) {
            stragglers->items[stragglers->count++] = entry;
            continue;
        }
        size_t i = count++;
        for (; i > 0 && entry.key < items[i - 1].key; i--)
            items[i] = items[i - 1];
        items[i] = entry;
    }
    sorted->count = count;
    return kept;
}

/* Stable. The result may end up in `spare`. */
static void radix_sort(Entries *entries, Entry *spare)
{
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    for (size_t i = 0; i < entries->count; i++) {
        low = MIN(low, entries->items[i].key);
        high = MAX(high, entries->items[i].key);
    }
    uint64_t range = entries->count ? (uint64_t)high - (uint64_t)low : 0;
    for (unsigned shift = 0; shift < 64 && range >> shift; shift += DIGIT_BITS) {
        Entry *items = entries->items;
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < entries->count; i++)
            starts[1 + (((uint64_t)items[i].key - (uint64_t)low) >> shift) % DIGITS]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < entries->count; i++)
            spare[starts[(((uint64_t)items[i].key - (uint64_t)low) >> shift) % DIGITS]++] =
                items[i];
        entries->items = spare;
        spare = items;
    }
}

static bool entry_before(const Entry *a, const Entry *b)
{
    return a->key < b->key || (a->key == b->key && a->offset < b->offset);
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
static void paginate(const char *block, const Entries *sorted, char *bytes, SortedRun *run)
{
    const Entry *entry = sorted->items;
    const Entry *end = entry + sorted->count;
    uint64_t span = ((uint64_t)end[-1].key - (uint64_t)entry->key) / PAGE_SPAN;
    size_t offset = 0;
    while (entry < end) {
        const Entry *first = entry;
        const Entry *limit = first + MIN(end - first, PAGE_RECORDS);
        size_t start = offset;
        for (; entry < limit && (uint64_t)entry->key - (uint64_t)first->key <= span; entry++) {
            if (G_LIKELY(entry->size == sizeof(Record)))
                memcpy(bytes + offset, block + entry->offset, sizeof(Record));
            else
                memcpy(bytes + offset, block + entry->offset, entry->size);
            offset += entry->size;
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
    radix_sort(&stragglers, space + 2 * most);
    merge(&sorted, &stragglers);

    char *bytes = store_begin(sorter->store, &sorter->shelf, kept, &run->stored);
    paginate(block, &sorted, bytes, run);
    store_end(sorter->store, bytes, &run->stored);
    run->unread_pages = run->pages->len;
}
