/* Accumulates the figures for --stats. A state counts once each time it is entered. Its duration is
 * the time that it spends on top of its stack, which excludes nested states.
 *
 * Any thread may call tallies_add(). The other functions are for the main thread. */
#ifndef WRITE_TABLES_TALLIES_H
#define WRITE_TABLES_TALLIES_H

#include "write/tables/table.h"
#include "write/writer.h"

/* The figures for one state or event on one track. */
typedef struct {
    const Track *track;
    const Value *value;       /* NULL for events without names */
    const Field *field;       /* for events: the field that is measured, or NULL */
    uint64_t count, measured; /* occurrences, and the samples in `min`, `max` and `total` */
    int64_t min, max;
    int64_t time; /* a state's running total, because adding to a TableSum is slow */
    TableSum total;
} StatsTally;

typedef struct StatsTallies StatsTallies;

/* The schema must outlive the result. */
StatsTallies *tallies_new(const Schema *schema);
void tallies_free(StatsTallies *tallies);

/* Adds a batch, after waiting until all earlier batches have been added. No batch may be
 * skipped. */
void tallies_add(StatsTallies *tallies, const Batch *batch);

/* Ends the open states, and returns all tallies in no particular order. Call it once. The caller
 * frees the array, but `tallies` still owns the elements. */
GPtrArray *tallies_finish(StatsTallies *tallies);

void tally_merge(StatsTally *into, const StatsTally *from);

#endif
