/* Reads the samples of a line in time order, a batch at a time. One thread uses an HpcSamples.
 *
 * Corrupt samples are left out. If several consecutive samples are lost, the length of the sample
 * before them is unknown, so that sample gets HPC_LOST_CONTEXT. */
#ifndef READ_HPCTOOLKIT_SAMPLES_H
#define READ_HPCTOOLKIT_SAMPLES_H

#include <string.h>

#include "read/hpctoolkit/line.h"
#include "util/endian.h"

typedef struct {
    int64_t time; /* nanoseconds since the origin */
    uint32_t context;
    uint32_t metric; /* of a data-centric trace */
} HpcSample;

typedef struct {
    const HpcSample *next, *end; /* the batch */
    const HpcLine *line;
    int64_t origin;
    bool quiet;        /* report neither damage nor progress */
    Location location; /* of the records that were read last */
    uint64_t at;
    uint64_t records; /* the number read so far, including corrupt ones */
    HpcSample *window;
    size_t count;   /* in the window: the batch, and those held back in case earlier ones follow */
    int64_t latest; /* of the batches so far */
    uint64_t lost;  /* records left out since the last good one */
    bool damaged;   /* some damage has been found */
} HpcSamples;

/* Whether the byte order of the run's records is the opposite of this machine's. */
static inline bool hpc_run_is_swapped(const HpcRun *run)
{
    return needs_swap(!run->version_4);
}

/* Sets the `first_batch` of each line, whose `span` must be known. Collective under MPI. */
void hpc_samples_prescan(HpcRun *run, ReadContext *context);

void hpc_samples_open(HpcSamples *samples, const HpcLine *line, int64_t origin);
void hpc_samples_close(HpcSamples *samples);

/* Moves to the next batch, which is never empty. Returns false at the end of the line. */
bool hpc_samples_read(HpcSamples *samples);

#endif
