/* Reads the samples of a line in time order, a batch at a time. Corrupt samples are left out.
 * Where several in a row are lost, so is the length of the sample before them, which then gets
 * HPC_LOST_CONTEXT. */
#ifndef READ_HPCTOOLKIT_SAMPLES_H
#define READ_HPCTOOLKIT_SAMPLES_H

#include <string.h>

#include "read/hpctoolkit/line.h"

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
    HpcSample *window;
    size_t count;   /* in the window: the batch, and those held back in case earlier ones follow */
    int64_t latest; /* of the batches so far */
    uint64_t lost;  /* records left out since the last good one */
    bool damaged;   /* some damage has been found */
} HpcSamples;

static inline uint64_t hpc_record_time(const uint8_t *record, bool little_endian)
{
    uint64_t time;
    memcpy(&time, record, sizeof time);
    return little_endian ? GUINT64_FROM_LE(time) : GUINT64_FROM_BE(time);
}

/* Sets the `probe` of each line, whose `span` must be known. Collective. */
void hpc_samples_probe(HpcRun *run, T2pConversion *conversion);

void hpc_samples_open(HpcSamples *samples, const HpcLine *line, int64_t origin);
void hpc_samples_close(HpcSamples *samples);

/* Moves to the next batch, which is not empty. False at the end. */
bool hpc_samples_read(HpcSamples *samples);

#endif
