/* The writing side of the sorter: RunWriters, and the index of their runs. batches.c reads them. */
#include "sort/sorter_private.h"

typedef struct {
    Sorter *sorter;
    char *block;
    size_t size;
    SortedRun *run;
} FlushJob;

static void run_clear(SortedRun *run, SpillStore *store)
{
    spill_store_release(store, &run->stored);
    g_clear_pointer(&run->pages, g_array_unref);
}

static void run_writer_free(void *data)
{
    RunWriter *run_writer = data;
    for (guint i = 0; i < run_writer->runs->len; i++)
        run_clear(run_writer->runs->pdata[i], run_writer->sorter->store);
    g_ptr_array_unref(run_writer->runs);
    g_free(run_writer->start);
    g_free(run_writer);
}

Sorter *sorter_new(ThreadPool *thread_pool, SpillStore *store, Diagnostics *diag)
{
    Sorter *sorter = g_new(Sorter, 1);
    *sorter = (Sorter){.thread_pool = thread_pool,
                       .store = store,
                       .diag = diag,
                       .run_writers = g_ptr_array_new_with_free_func(run_writer_free),
                       .pages = g_array_new(FALSE, FALSE, sizeof(RunPage))};
    return sorter;
}

void sorter_free(Sorter *sorter)
{
    thread_pool_wait(sorter->thread_pool);
    g_ptr_array_unref(sorter->run_writers);
    spill_store_close_group(sorter->store, &sorter->chunk_group);
    g_array_unref(sorter->pages);

    g_free(sorter);
}

void sorter_share(Sorter *sorter, Comm *comm)
{
    sorter->comm = comm->size > 1 ? comm : NULL;
}

void sorter_set_remap(Sorter *sorter, const IdRemap *remap)
{

    for (; sorter->remapped < sorter->run_writers->len; sorter->remapped++)
        ((RunWriter *)sorter->run_writers->pdata[sorter->remapped])->remap = remap;
}

void run_writer_remap(const RunWriter *run_writer, void *records, size_t size)
{
    if (run_writer->remap && size > 0)
        run_writer->remap->apply(run_writer->remap, records, (Record *)((char *)records + size));
}

RunWriter *sorter_add_run_writer(Sorter *sorter)
{
    RunWriter *run_writer = g_new(RunWriter, 1);
    *run_writer = (RunWriter){.sorter = sorter,
                              .index = sorter->run_writers->len,
                              .runs = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(sorter->run_writers, run_writer);
    return run_writer;
}

static SortedRun *run_writer_add_run(RunWriter *run_writer, unsigned holder)
{
    SortedRun *run = g_new(SortedRun, 1);
    *run = (SortedRun){.pages = g_array_new(FALSE, FALSE, sizeof(RunPage)),
                       .holder = holder,
                       .run_writer = run_writer};
    g_ptr_array_add(run_writer->runs, run);
    return run;
}

static void flush_job_run(void *data)
{
    FlushJob *job = data;
    run_fill(job->run, job->sorter, job->block, job->size);
    g_free(job->block);
    g_free(job);
}

/* Filters the current block, and sorts it into a run, on an idle thread if `may_submit` allows.
 * The RunWriter keeps its buffer only if no record is left in it. */
static void run_writer_store_block(RunWriter *run_writer, bool may_submit)
{
    if (!run_writer->start)
        return;
    if (run_writer->before_flush)
        run_writer->before_flush(run_writer->data);
    if (run_writer->sorter->filter)
        run_writer->sorter->filter(run_writer->sorter->filter_data, run_writer);
    if (run_writer->next == run_writer->start)
        return;
    const Comm *comm = run_writer->sorter->comm;
    FlushJob *job = g_new(FlushJob, 1);
    *job = (FlushJob){.sorter = run_writer->sorter,
                      .block = run_writer->start,
                      .size = (size_t)(run_writer->next - run_writer->start),
                      .run = run_writer_add_run(run_writer, comm ? comm->rank : 0)};
    if (!may_submit || !thread_pool_try_submit(run_writer->sorter->thread_pool, flush_job_run, job))
        flush_job_run(job);
    run_writer->start = run_writer->next = run_writer->end = NULL;
}

void run_writer_flush(RunWriter *run_writer)
{
    run_writer_store_block(run_writer, true);
    if (!run_writer->start) {
        run_writer->start = run_writer->next = g_malloc(BLOCK_SIZE);
        /* The memory may still be in another core's cache. Claiming it with one memset is far
         * cheaper than a miss for each cache line. The first block is spared this, because many
         * RunWriters get only a few records. */
        if (run_writer->runs->len > 0)
            memset(run_writer->start, 0, BLOCK_SIZE);
    }
    run_writer->end = run_writer->start + BLOCK_SIZE;
}

void run_writer_close(RunWriter *run_writer)
{
    run_writer_store_block(run_writer, false);
    g_free(run_writer->start);
    run_writer->start = run_writer->next = run_writer->end = NULL;
}

void sorter_set_filter(Sorter *sorter, BlockFilter filter, void *data)
{
    sorter->filter = filter;
    sorter->filter_data = data;
}

static void run_writer_refilter(void *data, size_t index)
{
    Sorter *sorter = data;
    RunWriter *run_writer = sorter->run_writers->pdata[index];
    g_autoptr(GPtrArray) runs = run_writer->runs;
    run_writer->runs = g_ptr_array_new_with_free_func(g_free);
    run_writer->before_flush = NULL;
    for (guint i = 0; i < runs->len; i++) {
        SortedRun *run = runs->pdata[i];
        const StoredBlock *stored = &run->stored;
        run_writer_flush(run_writer);
        if (stored->memory)
            memcpy(run_writer->start, stored->memory, stored->size);
        if (stored->memory ||
            spill_store_read(sorter->store, stored->offset, run_writer->start, stored->size))
            run_writer->next += stored->size;
        run_writer_remap(run_writer, run_writer->start,
                         (size_t)(run_writer->next - run_writer->start));
        run_clear(run, sorter->store);
    }
    run_writer_close(run_writer);
    run_writer->remap = NULL;
}

void sorter_refilter(Sorter *sorter)
{
    parallel_for(sorter->thread_pool, sorter->run_writers->len, run_writer_refilter, sorter);
}

static void serialize_runs(RunWriter *run_writer, unsigned holder, Serializer *serializer)
{
    size_t count = serialize_number(serializer, run_writer->runs->len);
    for (size_t i = 0; i < count; i++) {
        SortedRun *run = serializer->unpacking ? run_writer_add_run(run_writer, holder)
                                               : run_writer->runs->pdata[i];
        serialize_array(serializer, run->pages);
        run->unread_pages = run->pages->len;
        for (guint j = 0; j < run->pages->len; j++)
            g_array_index(run->pages, RunPage, j).run = run;
    }
}

/* Sends the page index of the runs that the sender stores, without their records. A receiver
 * adds them as runs that are held by the sender's rank. */
static void serialize_index(void *data, Serializer *serializer)
{
    const Sorter *sorter = data;
    unsigned holder = (unsigned)serialize_number(serializer, sorter->comm->rank);
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = sorter->indexed; i < sorter->run_writers->len && !serializer->unpacking; i++) {
        const GPtrArray *runs = ((const RunWriter *)sorter->run_writers->pdata[i])->runs;
        if (runs->len > 0 && ((const SortedRun *)runs->pdata[0])->holder == holder)
            g_array_append_val(own, i);
    }
    serialize_array(serializer, own);
    for (guint i = 0; i < own->len; i++)
        serialize_runs(sorter->run_writers->pdata[g_array_index(own, guint, i)], holder,
                       serializer);
}

uint64_t sorter_finish(Sorter *sorter)
{
    thread_pool_wait(sorter->thread_pool);
    if (sorter->comm)
        comm_allgather(sorter->comm, serialize_index, sorter);
    for (; sorter->indexed < sorter->run_writers->len; sorter->indexed++) {
        GPtrArray *runs = ((RunWriter *)sorter->run_writers->pdata[sorter->indexed])->runs;
        for (guint j = 0; j < runs->len; j++) {
            g_autoptr(GArray) pages = g_steal_pointer(&((SortedRun *)runs->pdata[j])->pages);
            g_array_append_vals(sorter->pages, pages->data, pages->len);
            for (guint k = 0; k < pages->len; k++)
                sorter->count += g_array_index(pages, RunPage, k).count;
        }
    }
    return sorter->count;
}

uint64_t sorter_count(const Sorter *sorter)
{
    return sorter->count;
}
