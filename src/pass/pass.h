/* A pass is a step between the readers and the writers. It sees the records of the whole trace, and
 * may change them, summarise them, or add records of its own. Passes know no input format and no
 * output format.
 *
 * A pass is a struct that begins with a Pass. Its constructor gives it what it needs, and its class
 * says at which of two stages it works. Any hook but `free` may be NULL.
 *
 * To add records, a pass keeps an Emitter on a RunWriter of its own, and may declare types and
 * tracks in the schema as a reader does. It can add them to the very sorter that it is reading.
 * They become visible when that sorter has been finished and the schema frozen again. */
#ifndef PASS_PASS_H
#define PASS_PASS_H

#include "model/record.h"
#include "parallel/sequencer.h"
#include "sort/sorter.h"

typedef struct Pass Pass;

typedef struct {
    /* Before sorting, where a pass can drop records before they cost any time or space. */

    /* Gets each block of each shard, on the shard's thread: see BlockFilter. */
    void (*filter_block)(Pass *pass, RunWriter *block);
    /* Called on the main thread of every process, when all shards have ended. */
    void (*end_reading)(Pass *pass);

    /* After sorting. The threads take different batches, and each runs its batch through all
     * passes. A pass may replace the pointers in a batch, but not change the records themselves. */

    /* Called for many batches at once. Its result goes to `visit_in_order`. */
    void *(*visit)(Pass *pass, Batch *batch);
    /* Called for one batch at a time, in time order. It is serial, so keep it short. */
    void (*visit_in_order)(Pass *pass, Batch *batch, void *visited);
    /* When MPI processes share the batches, this is called between them. It gives the stack depth
     * or the counter level that the batches of the other processes have left on a track. */
    void (*resume_track)(Pass *pass, uint32_t track, uint64_t number);
    /* Called on the main thread, after the last batch. */
    void (*finish)(Pass *pass);

    void (*free)(Pass *pass);
} PassClass;

struct Pass {
    const PassClass *class;
    Sequencer sequencer; /* for `visit_in_order` */
};

static inline Pass pass_of_class(const PassClass *class)
{
    return (Pass){.class = class, .sequencer = SEQUENCER_INIT};
}

void pass_free(Pass *pass);

/* Has the blocks of `records` go through the pass's `filter_block`, until another filter is set. */
void pass_set_filter(Pass *pass, Sorter *records);

/* A chain is an array of passes, which it owns. Adding NULL does nothing. */
GPtrArray *pass_chain_new(void);
void pass_chain_add(GPtrArray *chain, Pass *pass);

/* Runs all records through the chain, and finishes its passes. Use a chain only once. Under MPI
 * this is collective, and only the root process gets batches. */
void pass_chain_run(GPtrArray *chain, Sorter *records, BatchFlags flags);

/* The parts of pass_chain_run(), for a caller that reads the sorter itself. The first is a
 * BatchVisitor. */
void pass_chain_visit(void *chain, SortedBatch *sorted);
void pass_chain_resume_track(void *chain, uint32_t track, uint64_t number);
void pass_chain_finish(GPtrArray *chain);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pass, pass_free)

#endif
