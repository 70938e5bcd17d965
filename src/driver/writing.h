/* The outputs that the options ask for, each with its writer. */
#ifndef DRIVER_WRITING_H
#define DRIVER_WRITING_H

#include "driver/conversion.h"

typedef struct Sinks Sinks;

/* Opens them all. Failures go to the report. */
Sinks *sinks_open(T2pConversion *conversion);
void sinks_free(Sinks *sinks);

bool sinks_need_records(const Sinks *sinks);

/* Whether --min-duration or --max-size is given, and there is an output to which they apply. */
bool sinks_want_thinning(const Sinks *sinks);

/* Needs the schema frozen and the records finished, and uses them up. If `downsampled` is not NULL,
 * only the exact writers get `records`, and the others get `downsampled`. */
void sinks_write(Sinks *sinks, Sorter *records, Sorter *downsampled);

/* Leaves the outputs and the records alone, and tells how large the largest file would be before
 * compression. A size above `limit` may be an estimate. */
uint64_t sinks_measure(Sinks *sinks, Sorter *records, uint64_t limit);

/* Once the outputs are committed: warns of those that are too large for their viewers. */
void sinks_check_sizes(const Sinks *sinks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sinks, sinks_free)

#endif
