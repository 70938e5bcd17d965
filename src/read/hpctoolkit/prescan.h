/* The prescan finds everything that must be known before the samples are read: the runs, their
 * lines, their call paths and the time of the first sample.
 *
 * The main thread makes it, and it owns all of these. Shards only read it. */
#ifndef READ_HPCTOOLKIT_PRESCAN_H
#define READ_HPCTOOLKIT_PRESCAN_H

#include "read/hpctoolkit/line.h"

typedef struct {
    ReadContext *context;
    GPtrArray *directories;
    GPtrArray *runs, *empty; /* HpcRuns with samples, and without */
    int64_t origin;          /* the earliest sample or INT64_MAX, until list_shards sets it */
    /* Set by hpc_prescan_name_lines(): */
    GPtrArray *structures;
    GPtrArray *lines; /* of all runs, in the order of their rows */
} HpcPrescan;

/* Finds the lines and the origin. Input without samples is refused, unless this is a --dump and the
 * input has profiles or metrics. The caller checks diag_failed(), and always frees the result. */
HpcPrescan *hpc_prescan_new(ReadContext *context, const GPtrArray *inputs);
void hpc_prescan_free(HpcPrescan *prescan);

/* Names the lines, and reads the structure files that they share. */
void hpc_prescan_name_lines(HpcPrescan *prescan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HpcPrescan, hpc_prescan_free)

#endif
