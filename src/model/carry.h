/* Counters' levels and stacks' depths run on from slice to slice. When a team shares the slices,
 * this tells each process what they are where its own begin. */
#ifndef MODEL_CARRY_H
#define MODEL_CARRY_H

#include "base/team.h"
#include "model/schema.h"
#include "order/sorter.h"

typedef struct Carry Carry;

Carry *carry_new(const Schema *schema, Team *team);
void carry_free(Carry *carry);

/* All call this with their slices of a round, if any. It sets `carried` in the first. */
void carry_round(Carry *carry, Slice *const *slices, size_t count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Carry, carry_free)

#endif
