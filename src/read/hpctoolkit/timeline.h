/* Turns the samples of each line into a stack of states on the row of its thread.
 *
 * The main thread creates the timeline, which borrows the prescan. Its shards may then be read in
 * parallel, each by one thread. */
#ifndef READ_HPCTOOLKIT_TIMELINE_H
#define READ_HPCTOOLKIT_TIMELINE_H

#include "read/hpctoolkit/prescan.h"
#include "read/reader.h"

typedef struct HpcTimeline HpcTimeline;

/* Adds the containers to the schema, and the shards to `shards`. There must be at least one
 * line. */
HpcTimeline *hpc_timeline_new(const HpcPrescan *prescan, ShardList *shards);
void hpc_timeline_free(HpcTimeline *timeline);

/* Returns the time of the shard's last sample. */
int64_t hpc_timeline_read(const HpcTimeline *timeline, Shard *shard);

#endif
