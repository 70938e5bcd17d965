/* The tracer's own stalls: the times when it stopped the program to flush its buffer to disk.
 * A reader draws each stall on a track of its own, and tallies it here for --info. */
#ifndef READ_COMMON_STALLS_H
#define READ_COMMON_STALLS_H

#include "util/diagnostics.h"

/* Plain data that starts as zeros. Each shard fills its own, and SERIALIZE() can send one to
 * other MPI processes. Times are in nanoseconds. */
typedef struct {
    uint64_t count;
    int64_t total, longest;
} Stalls;

/* Counts one stall. Only a stall whose start and end were both recorded has a duration. */
void stalls_add(Stalls *stalls, int64_t duration);

void stalls_merge(Stalls *into, const Stalls *from);

/* What the stalls of a whole trace are judged against. */
typedef struct {
    Location location;  /* the input that the notice names */
    int64_t duration;   /* of the run */
    unsigned buffers;   /* how many buffers the tracer flushes independently, at least 1 */
    const char *advice; /* how to record without stalls, as a clause in lower case */
} StalledRun;

/* Adds the line "Tracer flushes" to --info if there was a stall, and a notice if the stalls distort
 * the run: they last 10 ms or more in all, and either the longest or the mean total of a buffer is
 * 1% of the run or more. Stalls are no fault of the input, so --strict still passes. Call it once
 * for each format, from the main thread, after the shards have run. */
void stalls_report(const Stalls *stalls, const StalledRun *run, Diagnostics *diag);

#endif
