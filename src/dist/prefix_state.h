/* A counter's level and a stack's depth carry over from one batch to the next. When MPI processes
 * share the batches, each needs those numbers as they stand where its own batches begin. This part
 * computes them in each round, as a parallel prefix sum. */
#ifndef DIST_PREFIX_STATE_H
#define DIST_PREFIX_STATE_H

#include "model/schema.h"
#include "parallel/comm.h"
#include "sort/sorter.h"

typedef struct PrefixState PrefixState;

typedef void (*ResumeTrack)(void *data, uint32_t track, uint64_t number);

PrefixState *prefix_state_new(const Schema *schema, Comm *comm);
void prefix_state_free(PrefixState *state);

/* Collective. `batches` are this process's for the round, and may be none. Calls `resume` with the
 * starting number of each track that they touch. */
void prefix_state_round(PrefixState *state, SortedBatch *const *batches, size_t count,
                        ResumeTrack resume, void *data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PrefixState, prefix_state_free)

#endif
