/* Reads a sorter whose runs are stored on several MPI processes.
 *
 * Every process has the whole index of pages and runs the whole sweep (see sweep.h). So all
 * compute the same batches, and each knows what to send and what it will receive without any
 * request. The read proceeds in rounds, which bounds the memory for records in transit:
 *
 * 1. Each receiver, in rank order, is assigned the next consecutive batches. The receivers are
 * all processes, or only the root if there are no hooks.
 * 2. Each process packs the parts of its own runs that each receiver needs.
 * 3. One all-to-all delivers them.
 * 4. Each receiver merges and visits its batches on its threads, between the two hooks. */
#include "sort/sweep.h"

enum {
    THREAD_RECORDS = BATCH_RECORDS_MAX, /* for each thread of a receiver, in one round */
    /* A round takes no more receivers once any process has this many shares to send. This bounds
     * its send buffers when it holds most of the records of this stretch of the trace. */
    SHARES_MAX = 8
};

/* The range of bytes of a run that one receiver needs in a round. */
typedef struct {
    SortedRun *run;
    uint32_t start, end;
} Span;

typedef struct {
    Sweep *sweep;
    Comm *comm;
    const RoundHooks *hooks;
    unsigned receivers;
    uint64_t share; /* the records to assign to each receiver in a round */
    ExchangeBuffers buffers;
    uint64_t *sending; /* by rank: the bytes that it sends in this round */
    /* The Spans of the other receiver that is being assigned, and those of this process. */
    GArray *spans, *own_spans;
    GPtrArray *mergers; /* the first `count` hold this process's batches of the round */
    size_t count, visited;
    Merger *remote_merger; /* claims the batches of other processes, and never merges */
    GString **texts;       /* scratch text, by thread */
    atomic_size_t next;
} Rounds;

/* Claims the next batch for `merger`, and extends `spans` to cover its pages. Returns the number
 * of records in the pages that it opened, or 0 if no batch is left. */
static uint64_t rounds_claim(Rounds *rounds, Merger *merger, GArray *spans)
{
    Sweep *sweep = rounds->sweep;
    uint64_t before = sweep->records_reached;
    if (!sweep_claim(sweep, merger))
        return 0;
    for (guint i = 0; i < merger->pages->len; i++) {
        const RunPage *page = sweep_page(sweep, g_array_index(merger->pages, guint, i));
        SortedRun *run = page->run;
        /* `run->span` may be left over from another receiver, so it counts only if it points
         * back. */
        if (run->span >= spans->len || g_array_index(spans, Span, run->span).run != run) {
            run->span = spans->len;
            g_array_append_vals(spans, &(Span){.run = run, .start = UINT32_MAX, .end = 0}, 1);
        }
        Span *span = &g_array_index(spans, Span, run->span);
        *span = (Span){.run = run,
                       .start = MIN(span->start, page->offset),
                       .end = MAX(span->end, page->offset + page->size)};
    }
    return sweep->records_reached - before;
}

/* Appends the span's records to `out`, with their ids remapped to those that all processes use. */
static void span_pack(const Span *span, SpillStore *store, GString *out)
{
    const StoredBlock *stored = &span->run->stored;
    size_t size = span->end - span->start;
    char *bytes = g_string_set_size(out, out->len + size)->str + out->len - size;
    if (stored->memory)
        memcpy(bytes, stored->memory + span->start, size);
    if (stored->memory || spill_store_read(store, stored->offset + span->start, bytes, size))
        run_writer_remap(span->run->run_writer, bytes, size);
}

static Merger *rounds_next_merger(Rounds *rounds)
{
    if (rounds->count == rounds->mergers->len)
        g_ptr_array_add(rounds->mergers, merger_new(0));
    return rounds->mergers->pdata[rounds->count];
}

/* Assigns `receiver` its batches for this round, and packs the spans of them that this process
 * stores. Returns whether the round has room for another receiver. */
static bool rounds_assign(Rounds *rounds, unsigned receiver)
{
    bool own = receiver == rounds->comm->rank;
    GArray *spans = g_array_set_size(own ? rounds->own_spans : rounds->spans, 0);
    for (uint64_t total = 0, more = 1; total < rounds->share && more; total += more) {
        more =
            rounds_claim(rounds, own ? rounds_next_merger(rounds) : rounds->remote_merger, spans);
        rounds->count += own && more;
    }
    bool room = spans->len > 0;
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        uint64_t *sending = &rounds->sending[span->run->holder];
        *sending += span->end - span->start;
        room &= *sending < SHARES_MAX * rounds->share * sizeof(Record);
        if (span->run->holder == rounds->comm->rank)
            span_pack(span, rounds->sweep->sorter->store, rounds->buffers.out[receiver]);
    }
    return room;
}

/* Steps 1 to 3 of a round. Returns false when no batch is left, and after a failure. */
static bool rounds_fetch(Rounds *rounds)
{
    Sweep *sweep = rounds->sweep;
    if (sweep->reached == sweep->starts->len)
        return false;
    rounds->count = 0;
    g_array_set_size(rounds->own_spans, 0);
    memset(rounds->sending, 0, rounds->comm->size * sizeof *rounds->sending);
    for (unsigned receiver = 0; receiver < rounds->receivers && rounds_assign(rounds, receiver);)
        receiver++;
    /* The merges read only the packed copies, so no batch of this round needs the stored runs. */
    sweep->running[0] = SIZE_MAX;
    sweep_release(sweep);
    if (!comm_alltoallv(rounds->comm, &rounds->buffers))
        return false;

    /* Each sender packed its spans in the order of `own_spans`, so they need no headers. */
    g_autofree size_t *taken = g_new0(size_t, rounds->comm->size);
    for (guint i = 0; i < rounds->own_spans->len; i++) {
        const Span *span = &g_array_index(rounds->own_spans, Span, i);
        SortedRun *run = span->run;
        run->fetched = rounds->buffers.in[run->holder]->str + taken[run->holder];
        run->fetched_from = span->start;
        taken[run->holder] += span->end - span->start;
    }
    return true;
}

static SortedBatch *rounds_batch(const Rounds *rounds, size_t index)
{
    return &((Merger *)rounds->mergers->pdata[index])->batch;
}

static void merge_batch(void *data, size_t index)
{
    const Rounds *rounds = data;
    merger_merge(rounds->mergers->pdata[index], rounds->sweep);
    rounds_batch(rounds, index)->index = rounds->visited + index;
}

static void visit_batches(void *data, size_t thread)
{
    Rounds *rounds = data;
    for (size_t i; (i = rounds->next++) < rounds->count;) {
        SortedBatch *batch = rounds_batch(rounds, i);
        batch->text = g_string_truncate(rounds->texts[thread], 0);
        rounds->sweep->visit(rounds->sweep->data, batch);
    }
}

/* Step 4 of a round. All batches are merged first, because the `before` hook needs them all. */
static void rounds_visit(Rounds *rounds, size_t threads)
{
    const Sweep *sweep = rounds->sweep;
    parallel_for(sweep->sorter->thread_pool, rounds->count, merge_batch, rounds);
    g_autofree SortedBatch **batches = g_new(SortedBatch *, rounds->count);
    for (size_t i = 0; i < rounds->count; i++)
        batches[i] = rounds_batch(rounds, i);
    if (rounds->hooks)
        rounds->hooks->before(sweep->data, batches, rounds->count);
    /* If the collective in the hook failed, the visitor lacks the state that it needs. */
    if (diag_failed(sweep->sorter->diag))
        return;
    rounds->next = 0;
    parallel_for(sweep->sorter->thread_pool, threads, visit_batches, rounds);
    rounds->visited += rounds->count;
    if (rounds->hooks)
        rounds->hooks->after(sweep->data);
}

void sweep_in_rounds(Sweep *sweep, const RoundHooks *hooks)
{
    Sorter *sorter = sweep->sorter;
    Comm *comm = sorter->comm;
    size_t threads = sweep->threads;
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) own_spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GPtrArray) mergers = g_ptr_array_new_with_free_func((GDestroyNotify)merger_free);
    g_autoptr(Merger) remote_merger = merger_new(0);
    g_autofree uint64_t *sending = g_new(uint64_t, comm->size);
    g_autofree GString **texts = g_new(GString *, threads);
    for (size_t i = 0; i < threads; i++)
        texts[i] = g_string_new(NULL);
    Rounds rounds = {.sweep = sweep,
                     .comm = comm,
                     .hooks = hooks,
                     .receivers = hooks ? comm->size : 1,
                     .share =
                         (uint64_t)comm_allreduce_min(comm, (unsigned)threads) * THREAD_RECORDS,
                     .buffers = exchange_buffers_new(comm),
                     .sending = sending,
                     .spans = spans,
                     .own_spans = own_spans,
                     .mergers = mergers,
                     .remote_merger = remote_merger,
                     .texts = texts};
    for (uint64_t done = 0; rounds_fetch(&rounds); done = sweep->records_reached) {
        rounds_visit(&rounds, threads);
        diag_advance(sorter->diag, sweep->records_reached - done);
    }
    exchange_buffers_clear(&rounds.buffers);
    for (size_t i = 0; i < threads; i++)
        g_string_free(texts[i], TRUE);
}
