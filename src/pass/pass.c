#include "pass/pass.h"

void pass_free(Pass *pass)
{
    pass->class->free(pass);
}

static void filter_block(void *data, RunWriter *block)
{
    Pass *pass = data;
    pass->class->filter_block(pass, block);
}

void pass_set_filter(Pass *pass, Sorter *records)
{
    sorter_set_filter(records, filter_block, pass);
}

GPtrArray *pass_chain_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)pass_free);
}

void pass_chain_add(GPtrArray *chain, Pass *pass)
{
    if (pass)
        g_ptr_array_add(chain, pass);
}

void pass_chain_visit(void *chain, SortedBatch *sorted)
{
    const GPtrArray *passes = chain;
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    Batch batch = {.index = sorted->index,
                   .records = sorted->records,
                   .count = sorted->count,
                   .text = sorted->text,
                   .allocations = allocations};
    for (guint i = 0; i < passes->len; i++) {
        Pass *pass = passes->pdata[i];
        void *visited = pass->class->visit ? pass->class->visit(pass, &batch) : NULL;
        if (!pass->class->visit_in_order)
            continue;
        sequencer_enter(&pass->sequencer, batch.index);
        pass->class->visit_in_order(pass, &batch, visited);
        sequencer_leave(&pass->sequencer);
    }
}

void pass_chain_resume_track(void *chain, uint32_t track, uint64_t number)
{
    const GPtrArray *passes = chain;
    for (guint i = 0; i < passes->len; i++) {
        Pass *pass = passes->pdata[i];
        if (pass->class->resume_track)
            pass->class->resume_track(pass, track, number);
    }
}

void pass_chain_finish(GPtrArray *chain)
{
    for (guint i = 0; i < chain->len; i++) {
        Pass *pass = chain->pdata[i];
        if (pass->class->finish)
            pass->class->finish(pass);
    }
}

void pass_chain_run(GPtrArray *chain, Sorter *records, BatchFlags flags)
{
    sorter_read(records, flags, pass_chain_visit, chain);
    pass_chain_finish(chain);
}
