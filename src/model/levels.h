/* Turns the changes of counters into levels. Sums such as a bandwidth are known only when each of
 * their parts has ended, so readers note the parts in any order, and they are added up once sorted.
 * Levels are integers, and so come back to exactly 0. A counter takes levels or changes, not both.
 */
#ifndef MODEL_LEVELS_H
#define MODEL_LEVELS_H

#include "model/schema.h"
#include "order/sorter.h"

typedef struct Levels Levels;

Levels *levels_new(const Schema *schema);
void levels_free(Levels *levels);

/* Makes each RECORD_ADD a RECORD_LEVEL, and withdraws the levels that another follows at the same
 * instant. Waits for the slices before this one, all of which must come here. Returns the
 * records that it has put into the slice, for the caller to free once done with that. */
G_GNUC_WARN_UNUSED_RESULT Record *levels_resolve(Levels *levels, Slice *slice);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_free)

#endif
