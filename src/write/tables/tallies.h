/* Sums up the records for --stats. A state counts once each time that it is entered, with the time
 * that it then spends on top of its stack. */
#ifndef WRITE_TABLES_TALLIES_H
#define WRITE_TABLES_TALLIES_H

#include "write/tables/table.h"
#include "write/writer.h"

/* Of one state or event on one track. */
typedef struct {
    const Track *track;
    const Value *value; /* NULL for events without names */
    const Field *field; /* of events: the one that is measured, or NULL */
    uint64_t count, measured;
    int64_t min, max;
    int64_t time; /* a state's total while it grows, since adding to a Sum is slow */
    Sum total;
} Tally;

typedef struct Tallies Tallies;

Tallies *tallies_new(const Schema *schema);
void tallies_free(Tallies *tallies);

/* Waits for the slices before this one, all of which must come here. */
void tallies_add(Tallies *tallies, const Batch *batch);

/* Every Tally, in no useful order. The caller frees the array alone. */
GPtrArray *tallies_finish(Tallies *tallies);

void tally_merge(Tally *into, const Tally *from);

#endif
