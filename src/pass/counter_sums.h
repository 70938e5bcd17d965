/* Turns the changes of counters into levels. It comes first in every chain of passes.
 *
 * A sum such as a bandwidth is known only when each of its parts has ended, so readers emit the
 * parts as RECORD_ADD, in any order, and this pass adds them up once they are sorted. Levels are
 * integers, so they return to exactly 0. A counter takes levels or changes, but not both.
 *
 * Of several levels of a counter at one instant, all but the last become RECORD_NONE. */
#ifndef PASS_COUNTER_SUMS_H
#define PASS_COUNTER_SUMS_H

#include "model/schema.h"
#include "pass/pass.h"

/* NULL if the trace has no counters. */
Pass *counter_sums_new(const Schema *schema);

#endif
