/* --min-duration: leaves out the detail that is finer than some time, the grain.
 *
 * A state that lasts for the grain or longer is kept with its start and its fields, at any depth.
 * Shorter ones, with all that is nested in them, are gathered into stretches of a grain, each shown
 * as the state that took most of it. What is left before the next long state lengthens the state
 * before it. Counters and channels are treated like states, but amounts are summed.
 *
 * Within a grain, a track keeps the first event of each name, and a container the first link to
 * each other one, up to eight of either. */
#ifndef PASS_DOWNSAMPLE_H
#define PASS_DOWNSAMPLE_H

#include "model/schema.h"
#include "sort/sorter.h"

/* Reads `records`, which it leaves as they are, into a new lane of `downsampled`. */
void downsample(Schema *schema, Sorter *records, int64_t resolution, Sorter *downsampled);

#endif
