/* Counters' levels and stacks' depths run on from slice to slice. When a team shares the slices,
 * this tells each process what they are where its own begin. */
#ifndef DIST_PREFIX_STATE_H
#define DIST_PREFIX_STATE_H

#include "model/schema.h"
#include "parallel/comm.h"
#include "sort/sorter.h"

typedef struct PrefixState PrefixState;

PrefixState *prefix_state_new(const Schema *schema, Comm *comm);
void prefix_state_free(PrefixState *prefix_state);

/* All call this with their slices of a round, if any. It sets `carried` in the first. */
void prefix_state_round(PrefixState *prefix_state, Batch *const *batches, size_t count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PrefixState, prefix_state_free)

#endif
