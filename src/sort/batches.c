/* The reading side of the sorter: it cuts the sorted sequence into batches, and merges each
 * batch. sweep.h describes how the cuts are chosen from the index of pages alone.
 *
 * Each thread repeats these steps:
 *
 * 1. sweep_claim() takes the bounds of the next batch, and the pages that may overlap it. It
 * holds the sweep's mutex, and touches no record.
 * 2. merger_load() reads those pages if they were spilled, and trims them to the bounds.
 * 3. merge() produces an array of pointers to the records, in order. Records are not copied.
 * 4. The visitor gets the batch, and sweep_release() frees the runs that are no longer needed. */
#include <string.h>

#include "sort/entries.h"
#include "sort/sweep.h"
#include "util/heap.h"
#include "util/memory.h"

enum {
    BATCH_RECORDS = 16 << 10,
    /* A page that straddles two batches is read for both. To keep that a small share of the
     * work, a batch takes this many new records for each open page. */
    BATCH_RECORDS_PER_PAGE = 4 * PAGE_RECORDS,
    /* Merging with a heap beats a radix sort only if each heap operation yields this many
     * records on average. The first HEAP_STEPS_FREE operations are not held to that. */
    BURST_MIN = 4,
    HEAP_STEPS_FREE = 128
};

static const BatchBound END = {.key = INT64_MAX, .page = G_MAXUINT};

/* A run that the batches numbered `batch` and later do not need. Earlier ones may still use it. */
typedef struct {
    SortedRun *run;
    size_t batch;
} SpentRun;

/* Consecutive records of one run. */
typedef struct {
    const Record *at, *end;
} Cursor;

/* Whether a record with this key, in this page, comes before `bound`. */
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

/* Notes that no later batch needs `page`. With BATCHES_LAST, closing the last page of a run
 * queues the run for release. */
static void sweep_close_page(Sweep *sweep, guint page)
{
    SortedRun *run = sweep_page(sweep, page)->run;
    if (sweep->flags & BATCHES_LAST && --run->unread_pages == 0)
        g_queue_push_tail(
            &sweep->spent,
            memory_copy(&(SpentRun){.run = run, .batch = sweep->batches}, sizeof(SpentRun)));
}

/* Dequeues a run that neither the batches in progress nor later ones need, or returns NULL. */
static SortedRun *sweep_take_spent(Sweep *sweep)
{
    LOCK(&sweep->mutex);
    const SpentRun *oldest = g_queue_peek_head(&sweep->spent);
    for (size_t i = 0; oldest && i < sweep->threads; i++)
        if (sweep->running[i] < oldest->batch)
            return NULL;
    g_autofree SpentRun *spent = g_queue_pop_head(&sweep->spent);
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
    /* Close the pages that end before this batch begins. */
    GArray *open = sweep->open;
    for (guint i = open->len; i-- > 0;) {
        guint page = g_array_index(open, guint, i);
        if (before(sweep_page(sweep, page)->last, page, sweep->from)) {
            g_array_remove_index_fast(open, i);
            sweep_close_page(sweep, page);
        }
    }
    /* Open further pages, in the order of their first records, until there are enough records. */
    size_t wanted =
        CLAMP((size_t)open->len * BATCH_RECORDS_PER_PAGE, BATCH_RECORDS, BATCH_RECORDS_MAX);
    const BatchBound *starts = &g_array_index(sweep->starts, BatchBound, 0);
    for (size_t count = 0; count < wanted && sweep->reached < sweep->starts->len;) {
        guint page = starts[sweep->reached++].page;
        g_array_append_val(open, page);
        count += sweep_page(sweep, page)->count;
        sweep->records_reached += sweep_page(sweep, page)->count;
    }
    /* The batch ends where the first unopened page begins, so the open pages hold all of it. */
    merger->from = sweep->from;
    merger->to = sweep->reached < sweep->starts->len ? starts[sweep->reached] : END;
    /* Page 0 moves the bound before every record with its key, which all go to a later batch. */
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

/* Returns the page's records, or NULL if they must be read from the spill file. */
static const char *page_memory(const RunPage *page)
{
    const SortedRun *run = page->run;
    if (run->fetched)
        return run->fetched + (page->offset - run->fetched_from);
    return run->stored.memory ? run->stored.memory + page->offset : NULL;
}

/* Adds one cursor over the consecutive pages `first` to `last` of one run, trimmed to the
 * batch's bounds. Spilled pages are read into `buffer`. Returns the start of the unused part of
 * `buffer`. */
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
    /* Records vary in size, so the bounds are found by scanning. If the last page begins before
     * the batch's end, the scan for that end can start there. */
    const Record *at = skip_before((const Record *)start, end, first, merger->from);
    if (!before(sweep_page(sweep, last)->last, last, merger->to)) {
        bool starts_inside = before(last_page->key, last, merger->to);
        end = skip_before(starts_inside ? MAX(at, last_page) : at, end, last, merger->to);
    }
    if (at < end)
        g_array_append_vals(merger->cursors, &(Cursor){.at = at, .end = end}, 1);
    return memory ? buffer : buffer + size;
}

/* Creates the batch's cursors, one for each sequence of consecutive pages of a run. They are in
 * page order, which is how merge() breaks ties between equal keys. Returns an upper bound on the
 * number of records in the batch. */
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

/* Radix-sorts the records that the cursors have left, at most `max`, into `records`. The sort is
 * stable, so ties come out as they do from the heap. Returns the number of records. */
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

/* A k-way merge of the cursors into `records`, which has room for `max`. Returns the count.
 *
 * Many traces come in bursts from one thread. So the top cursor is drained for as long as it
 * stays ahead of the second, and the heap is updated once for each burst. If the bursts turn out
 * to be short, the rest of the batch goes to sort_rest(). Both give the same order. */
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
    for (size_t steps = 0; count > 0; steps++) {
        if (steps > HEAP_STEPS_FREE + merged / BURST_MIN && count > 2)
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

/* The loop of one thread, in a read without MPI. */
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

    uint64_t useful_threads = flags & BATCHES_SERIAL ? 1 : sorter->count / BATCH_RECORDS + 1;
    size_t threads = (size_t)MIN(thread_pool_size(sorter->thread_pool), useful_threads);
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
    g_list_free_full(sweep.spent.head, g_free);
}

void sorter_read(Sorter *sorter, BatchFlags flags, BatchVisitor visit, void *data)
{
    sorter_read_distributed(sorter, flags, visit, NULL, data);
}
