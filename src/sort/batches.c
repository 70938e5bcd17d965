/* The reading end of the sorter. A sweep takes the pages in the order of their first keys. A slice
 * runs from the first record of one page to that of a later one, and is merged from the pages that
 * the sweep has reached and not yet left behind. */
#include <string.h>

#include "sort/entries.h"
#include "sort/sweep.h"
#include "util/heap.h"

enum {
    BATCH_RECORDS = 16 << 10,
    /* A page that straddles two slices is read twice, so slices grow with the open pages. */
    BATCH_RECORDS_PER_PAGE = 4 * PAGE_RECORDS,
    /* A heap is the faster only if its cursors give this many records a turn. */
    BURST_MIN = 4,
    TURNS_FREE = 128
};

static const BatchBound END = {.key = INT64_MAX, .page = G_MAXUINT};

/* A run that no slice from `batch` on needs. */
typedef struct {
    SortedRun *run;
    size_t batch;
} Spent;

/* Consecutive records of one run. */
typedef struct {
    const Record *at, *end;
} Cursor;

static bool before(int64_t key, guint page, BatchBound bound)
{
    return key < bound.key || (key == bound.key && page < bound.page);
}

static int bound_compare(const void *a, const void *b)
{
    const BatchBound *left = a;
    return before(left->key, left->page, *(const BatchBound *)b) ? -1 : 1;
}

static int page_number_compare(const void *a, const void *b)
{
    return *(const guint *)a < *(const guint *)b ? -1 : 1;
}

static void sweep_leave_behind(Sweep *sweep, guint page)
{
    SortedRun *run = sweep_page(sweep, page)->run;
    if (sweep->flags & BATCHES_LAST && --run->unread_pages == 0)
        g_queue_push_tail(&sweep->spent,
                          g_memdup2(&(Spent){.run = run, .batch = sweep->batches}, sizeof(Spent)));
}

/* A run that neither the running slices nor later ones need, or NULL. */
static SortedRun *sweep_take_spent(Sweep *sweep)
{
    LOCK(&sweep->mutex);
    const Spent *oldest = g_queue_peek_head(&sweep->spent);
    for (size_t i = 0; oldest && i < sweep->threads; i++)
        if (sweep->running[i] < oldest->batch)
            return NULL;
    g_autofree Spent *spent = g_queue_pop_head(&sweep->spent);
    return spent ? spent->run : NULL;
}

void sweep_release(Sweep *sweep)
{
    for (SortedRun *run; (run = sweep_take_spent(sweep));)
        spill_store_release(sweep->sorter->store, &run->stored);
}

bool sweep_claim(Sweep *sweep, Merger *merger)
{
    LOCK(&sweep->mutex);
    sweep->running[merger->thread] = SIZE_MAX;
    if (sweep->reached == sweep->starts->len || diag_failed(sweep->sorter->diag))
        return false;
    GArray *open = sweep->open;
    for (guint i = open->len; i-- > 0;) {
        guint page = g_array_index(open, guint, i);
        if (before(sweep_page(sweep, page)->last, page, sweep->from)) {
            g_array_remove_index_fast(open, i);
            sweep_leave_behind(sweep, page);
        }
    }
    size_t wanted =
        CLAMP((size_t)open->len * BATCH_RECORDS_PER_PAGE, BATCH_RECORDS, BATCH_RECORDS_MAX);
    const BatchBound *starts = &g_array_index(sweep->starts, BatchBound, 0);
    for (size_t count = 0; count < wanted && sweep->reached < sweep->starts->len;) {
        guint page = starts[sweep->reached++].page;
        g_array_append_val(open, page);
        count += sweep_page(sweep, page)->count;
        sweep->records_reached += sweep_page(sweep, page)->count;
    }
    merger->from = sweep->from;
    merger->to = sweep->reached < sweep->starts->len ? starts[sweep->reached] : END;
    if (sweep->flags & BATCHES_WHOLE_KEYS && merger->to.page != END.page)
        merger->to.page = 0;
    sweep->from = merger->to;
    merger->batch.index = sweep->running[merger->thread] = sweep->batches++;
    g_array_append_vals(g_array_set_size(merger->pages, 0), open->data, open->len);
    return true;
}

static const Record *skip_before(const Record *at, const Record *end, guint page, BatchBound bound)
{
    while (at < end && before(at->key, page, bound))
        at = record_next(at);
    return at;
}

/* Where its records are, or NULL if only in the file. */
static const char *page_memory(const RunPage *page)
{
    const SortedRun *run = page->run;
    if (run->fetched)
        return run->fetched + (page->offset - run->fetched_from);
    return run->stored.memory ? run->stored.memory + page->offset : NULL;
}

/* Adds a cursor for what the slice needs of the pages `first` to `last` of one run. Pages in the
 * file go to `buffer`. Returns the part of it that is still free. */
static char *merger_add_cursor(Merger *merger, const Sweep *sweep, guint first, guint last,
                               char *buffer)
{
    size_t size = 0;
    for (guint page = first; page <= last; page++)
        size += sweep_page(sweep, page)->size;
    const RunPage *page = sweep_page(sweep, first);
    const char *memory = page_memory(page);
    if (!memory && !spill_store_read(sweep->sorter->store, page->run->stored.offset + page->offset,
                                     buffer, size))
        return buffer;
    const char *start = memory ? memory : buffer;
    const Record *end = (const Record *)(start + size);
    const Record *last_page = (const Record *)(start + size - sweep_page(sweep, last)->size);
    const Record *at = skip_before((const Record *)start, end, first, merger->from);
    if (!before(sweep_page(sweep, last)->last, last, merger->to)) {
        bool starts_inside = before(last_page->key, last, merger->to);
        end = skip_before(starts_inside ? MAX(at, last_page) : at, end, last, merger->to);
    }
    if (at < end)
        g_array_append_vals(merger->cursors, &(Cursor){.at = at, .end = end}, 1);
    return memory ? buffer : buffer + size;
}

/* Returns how many records the cursors hold at most. */
static size_t merger_load(Merger *merger, const Sweep *sweep)
{
    g_array_sort(merger->pages, page_number_compare);
    const guint *pages = &g_array_index(merger->pages, guint, 0);
    size_t count = 0;
    size_t spilled = 0;
    for (guint i = 0; i < merger->pages->len; i++) {
        const RunPage *page = sweep_page(sweep, pages[i]);
        count += page->count;
        spilled += page_memory(page) ? 0 : page->size;
    }
    char *buffer = (char *)g_byte_array_set_size(merger->loaded, (guint)spilled)->data;
    g_array_set_size(merger->cursors, 0);
    for (guint first = 0, next = 1; first < merger->pages->len; first = next++) {
        while (next < merger->pages->len && pages[next] == pages[next - 1] + 1 &&
               sweep_page(sweep, pages[next])->run == sweep_page(sweep, pages[first])->run)
            next++;
        buffer = merger_add_cursor(merger, sweep, pages[first], pages[next - 1], buffer);
    }
    return count;
}

/* Sorts all that the cursors have left, which is at most `max` records. Returns how many. */
static size_t sort_rest(Merger *merger, const Record **records, size_t max)
{
    SortEntry *entries = (SortEntry *)g_array_set_size(merger->entries, 2 * (guint)max)->data;
    size_t count = 0;
    for (guint i = 0; i < merger->cursors->len; i++) {
        const Cursor *cursor = &g_array_index(merger->cursors, Cursor, i);
        for (const Record *at = cursor->at; at < cursor->end; at = record_next(at))
            entries[count++] = (SortEntry){at->key, at};
    }
    entries = entries_sort(entries, entries + count, count);
    for (size_t i = 0; i < count; i++)
        records[i] = entries[i].record;
    return count;
}

/* Takes from the first cursor for as long as it stays first, since many traces come in bursts. */
static size_t merge(Merger *merger, const Record **records, size_t max)
{
    size_t count = merger->cursors->len;
    size_t merged = 0;
    g_autofree HeapEntry *heap = g_new(HeapEntry, count);
    for (size_t i = 0; i < count; i++) {
        Cursor *cursor = &g_array_index(merger->cursors, Cursor, i);
        heap[i] = (HeapEntry){cursor->at->key, cursor};
    }
    heap_build(heap, count);
    for (size_t turns = 0; count > 0; turns++) {
        if (turns > TURNS_FREE + merged / BURST_MIN && count > 2)
            return merged + sort_rest(merger, records + merged, max - merged);
        Cursor *cursor = heap->item;
        HeapEntry second = heap_second(heap, count);
        const Record *at = cursor->at;
        const Record *end = cursor->end;
        do {
            records[merged++] = at;
            at = record_next(at);
        } while (at < end && heap_entry_before((HeapEntry){at->key, cursor}, second));
        cursor->at = at;
        if (at < end)
            heap_replace(heap, count, 0, (HeapEntry){at->key, cursor});
        else
            heap_remove_first(heap, &count);
    }
    return merged;
}

Merger *merger_new(size_t thread)
{
    Merger *merger = g_new(Merger, 1);
    *merger = (Merger){.thread = thread,
                       .pages = g_array_new(FALSE, FALSE, sizeof(guint)),
                       .cursors = g_array_new(FALSE, FALSE, sizeof(Cursor)),
                       .loaded = g_byte_array_new(),
                       .entries = g_array_new(FALSE, FALSE, sizeof(SortEntry)),
                       .records = g_array_new(FALSE, FALSE, sizeof(Record *))};
    return merger;
}

void merger_free(Merger *merger)
{
    g_array_unref(merger->pages);
    g_array_unref(merger->cursors);
    g_byte_array_unref(merger->loaded);
    g_array_unref(merger->entries);
    g_array_unref(merger->records);
    g_free(merger);
}

void merger_merge(Merger *merger, const Sweep *sweep)
{
    GArray *records = g_array_set_size(merger->records, (guint)merger_load(merger, sweep));
    merger->batch.records = (const Record **)records->data;
    merger->batch.count = merge(merger, merger->batch.records, records->len);
}

static void sweep_work(void *data, size_t thread)
{
    Sweep *sweep = data;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Merger) merger = merger_new(thread);
    while (sweep_claim(sweep, merger)) {
        merger_merge(merger, sweep);
        merger->batch.text = g_string_truncate(text, 0);
        sweep->visit(sweep->data, &merger->batch);
        diag_advance(sweep->sorter->diag, merger->batch.count);
        sweep_release(sweep);
    }
}

void sorter_read_distributed(Sorter *sorter, BatchFlags flags, BatchVisitor visit,
                             const RoundHooks *hooks, void *data)
{
    g_autoptr(GArray) starts =
        g_array_sized_new(FALSE, FALSE, sizeof(BatchBound), sorter->pages->len);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < sorter->pages->len; i++)
        g_array_append_vals(
            starts, &(BatchBound){.key = g_array_index(sorter->pages, RunPage, i).first, .page = i},
            1);
    g_array_sort(starts, bound_compare);

    uint64_t useful = flags & BATCHES_SERIAL ? 1 : sorter->count / BATCH_RECORDS + 1;
    size_t threads = (size_t)MIN(thread_pool_size(sorter->thread_pool), useful);
    g_autofree size_t *running = g_new(size_t, threads);
    memset(running, 0xff, threads * sizeof *running);
    Sweep sweep = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                   .sorter = sorter,
                   .flags = flags,
                   .visit = visit,
                   .data = data,
                   .starts = starts,
                   .open = open,
                   .from = {.key = INT64_MIN, .page = 0},
                   .threads = threads,
                   .running = running};
    if (sorter->comm)
        sweep_in_rounds(&sweep, hooks);
    else
        parallel_for(sorter->thread_pool, threads, sweep_work, &sweep);
    g_queue_clear_full(&sweep.spent, g_free);
}

void sorter_read(Sorter *sorter, BatchFlags flags, BatchVisitor visit, void *data)
{
    sorter_read_distributed(sorter, flags, visit, NULL, data);
}
