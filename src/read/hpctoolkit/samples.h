/* Reads the samples of a line in time order, a batch at a time. Corrupt times are left out. */
#ifndef READ_HPCTOOLKIT_SAMPLES_H
#define READ_HPCTOOLKIT_SAMPLES_H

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
    bool quiet;  /* report neither damage nor progress */
    Place place; /* of the records that were read last */
    uint64_t at;
    HpcSample *window;
    size_t count;   /* in the window: the batch, and those held back in case earlier ones follow */
    int64_t latest; /* of the batches so far */
} HpcSamples;

/* Sets the unit and the span of a run, and the first time of its lines. */
void hpc_samples_survey(HpcRun *run, T2pConversion *conversion);

void hpc_samples_open(HpcSamples *samples, const HpcLine *line, int64_t origin);
void hpc_samples_close(HpcSamples *samples);

/* Moves to the next batch, which is not empty. False at the end. */
bool hpc_samples_read(HpcSamples *samples);

#endif
