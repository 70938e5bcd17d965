/* Reads a sorter whose lanes are spread over a team. Every process runs the whole sweep, over the
 * index alone, and so knows all the slices. In each round, each process that takes slices gets some
 * that follow each other, and is sent the pages that they need by those that hold them. */
#include "sort/sweep.h"

enum {
    THREAD_RECORDS = BATCH_RECORDS_MAX, /* in a round */
    /* A round ends early once one process has this many shares of records to send. */
    SHARES_MAX = 8
};

/* The part of a run that one process needs in a round. */
typedef struct {
    SortedRun *run;
    uint32_t start, end;
} Span;

typedef struct {
    Sweep *sweep;
    Comm *comm;
    const RoundHooks *hooks;
    unsigned receivers;
    uint64_t share; /* records for each */
    ExchangeBuffers buffers;
    uint64_t *sending; /* bytes in this round, by rank */
    GArray *spans, *own_spans;
    GPtrArray *mergers; /* the first `count` have this process's slices of the round */
    size_t count, visited;
    Merger *elsewhere; /* takes the slices of the others */
    GString **texts;   /* by thread */
    atomic_size_t next;
} Rounds;

/* Claims a slice for `merger`, and widens the spans to hold its pages. Returns about how many
 * records it has, or 0 if there is none. */
static uint64_t rounds_claim(Rounds *rounds, Merger *merger, GArray *spans)
{
    Sweep *sweep = rounds->sweep;
    uint64_t before = sweep->records_reached;
    if (!sweep_claim(sweep, merger))
        return 0;
    for (guint i = 0; i < merger->pages->len; i++) {
        const RunPage *page = sweep_page(sweep, g_array_index(merger->pages, guint, i));
        SortedRun *run = page->run;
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

/* Gives `receiver` its slices, and packs what this process holds of them. Returns whether the round
 * has room for more. */
static bool rounds_assign(Rounds *rounds, unsigned receiver)
{
    bool own = receiver == rounds->comm->rank;
    GArray *spans = g_array_set_size(own ? rounds->own_spans : rounds->spans, 0);
    for (uint64_t total = 0, more = 1; total < rounds->share && more; total += more) {
        more = rounds_claim(rounds, own ? rounds_next_merger(rounds) : rounds->elsewhere, spans);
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

/* Returns false at the end, and after a failure. */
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
    sweep->running[0] = SIZE_MAX;
    sweep_release(sweep);
    if (!comm_alltoallv(rounds->comm, &rounds->buffers))
        return false;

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

static Batch *rounds_batch(const Rounds *rounds, size_t index)
{
    return &((Merger *)rounds->mergers->pdata[index])->batch;
}

static void merge_one(void *data, size_t index)
{
    const Rounds *rounds = data;
    merger_merge(rounds->mergers->pdata[index], rounds->sweep);
    rounds_batch(rounds, index)->index = rounds->visited + index;
    rounds_batch(rounds, index)->carried_count = 0;
}

static void visit_some(void *data, size_t thread)
{
    Rounds *rounds = data;
    for (size_t i; (i = rounds->next++) < rounds->count;) {
        Batch *batch = rounds_batch(rounds, i);
        batch->text = g_string_truncate(rounds->texts[thread], 0);
        rounds->sweep->visit(rounds->sweep->data, batch);
    }
}

static void rounds_visit(Rounds *rounds, size_t threads)
{
    const Sweep *sweep = rounds->sweep;
    parallel_for(sweep->sorter->thread_pool, rounds->count, merge_one, rounds);
    g_autofree Batch **batches = g_new(Batch *, rounds->count);
    for (size_t i = 0; i < rounds->count; i++)
        batches[i] = rounds_batch(rounds, i);
    if (rounds->hooks)
        rounds->hooks->before(sweep->data, batches, rounds->count);
    /* Without what the meeting gives, the slices make no sense. */
    if (diag_failed(sweep->sorter->diag))
        return;
    rounds->next = 0;
    parallel_for(sweep->sorter->thread_pool, threads, visit_some, rounds);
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
    g_autoptr(Merger) elsewhere = merger_new(0);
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
                     .elsewhere = elsewhere,
                     .texts = texts};
    for (uint64_t done = 0; rounds_fetch(&rounds); done = sweep->records_reached) {
        rounds_visit(&rounds, threads);
        diag_advance(sorter->diag, sweep->records_reached - done);
    }
    exchange_buffers_clear(&rounds.buffers);
    for (size_t i = 0; i < threads; i++)
        g_string_free(texts[i], TRUE);
}
