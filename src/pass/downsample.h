/* Thinning, for --min-duration and --max-size: leaves out the detail that is finer than a given
 * resolution, so that a viewer can load the trace.
 *
 * A state that lasts at least the resolution is kept, with its start and its fields, at any depth.
 * Shorter states, with all that is nested in them, are gathered into buckets about as long as the
 * resolution. Each bucket is shown as the state that took most of it. A remainder too short for a
 * bucket lengthens the state before it. Counters and channels are treated like states, except that
 * amounts are summed.
 *
 * In each bucket, a track keeps the first event of each name, and a container keeps the first link
 * to each other container, up to eight of either. Task records are dropped. */
#ifndef PASS_DOWNSAMPLE_H
#define PASS_DOWNSAMPLE_H

#include "model/schema.h"
#include "pass/pass.h"

/* The pass leaves its batches as they are, and adds the thinned trace to `thinned`. */
Pass *downsample_new(Schema *schema, int64_t resolution, Sorter *thinned);

#endif
