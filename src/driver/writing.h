/* The outputs that the options ask for. A sink is one output with its open writer. This part takes
 * the writers through the steps of write/writer.h, as the last pass over the sorted records. */
#ifndef DRIVER_WRITING_H
#define DRIVER_WRITING_H

#include "driver/conversion.h"
#include "write/writer.h"

typedef struct Sinks Sinks;

/* Opens them all. After a failure, the result holds those that were opened before it. */
Sinks *sinks_open(T2pConversion *conversion);
void sinks_free(Sinks *sinks);

/* The needs of all writers together. */
WriterNeeds sinks_needs(const Sinks *sinks);
bool sinks_need_records(const Sinks *sinks);

/* Whether --min-duration or --max-size is given, and there is an output to which they apply. */
bool sinks_want_thinning(const Sinks *sinks);

/* The functions below are collective. They need the schema frozen and the records finished. */

/* Uses up the records. If `thinned` is not NULL, only the writers that have NEEDS_ALL_RECORDS get
 * `records`, and the others get `thinned`. */
void sinks_write(Sinks *sinks, Sorter *records, Sorter *thinned);

/* Leaves the outputs and the records alone, and tells how large the largest file would be before
 * compression. A size above `limit` may be an estimate. */
uint64_t sinks_measure(Sinks *sinks, Sorter *records, uint64_t limit);

/* Once the outputs are committed: warns of those that are too large for their viewers. */
void sinks_check_sizes(const Sinks *sinks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sinks, sinks_free)

#endif
