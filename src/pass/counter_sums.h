/* Turns the changes of counters into levels. Sums such as a bandwidth are known only when each of
 * their parts has ended, so readers note the parts in any order, and they are added up once sorted.
 * Levels are integers, and so come back to exactly 0. A counter takes levels or changes, not both.
 */
#ifndef PASS_COUNTER_SUMS_H
#define PASS_COUNTER_SUMS_H

#include "model/schema.h"
#include "sort/sorter.h"

typedef struct CounterSums CounterSums;

CounterSums *counter_sums_new(const Schema *schema);
void counter_sums_free(CounterSums *counter_sums);

/* Makes each RECORD_ADD a RECORD_LEVEL, and withdraws the levels that another follows at the same
 * instant. Waits for the slices before this one, all of which must come here. Returns the
 * records that it has put into the slice, for the caller to free once done with that. */
G_GNUC_WARN_UNUSED_RESULT Record *counter_sums_resolve(CounterSums *counter_sums, Batch *batch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CounterSums, counter_sums_free)

#endif
