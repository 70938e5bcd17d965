/* Finds what must be known before any record can be interpreted: whether the files are StarPU's, of
 * which version and which ranks, and how their clocks relate. A single file is read only until its
 * layouts are known. Several files are read to their ends, where the last barrier is.
 *
 * The main thread makes the StarpuPrescan, which owns the recordings. The shards only read it,
 * except that each adds to the `names` of its own recording. */
#ifndef READ_STARPU_PRESCAN_H
#define READ_STARPU_PRESCAN_H

#include "read/context.h"
#include "read/starpu/events.h"
#include "util/text_pool.h"

/* One input file, and what the prescan has found in it. */
typedef struct {
    FxtFile file;
    unsigned input_index; /* its shard in the prescan */
    unsigned shard;
    const char *fault; /* why it has no records, or NULL */
    bool damaged;
    StarpuLayouts layouts;
    bool has_rank, has_key;
    int world_size;
    uint64_t key; /* the same in all ranks of a run */
    int64_t barriers[2];
    unsigned barrier_count;
    bool windowed; /* recording was switched on or off */
    TextPool *names;
} StarpuRecording;

typedef struct {
    GPtrArray *recordings; /* by rank */
    GPtrArray *files;      /* the FxtFile of each of these */
    int64_t first_time;    /* the earliest of all, once the clocks are aligned */
    bool is_starpu;
    bool one_clock; /* their times can be compared exactly */
    StarpuEventFormats formats;
} StarpuPrescan;

/* Returns NULL after a failure. With `every_layout`, a single file is read to its end too. */
StarpuPrescan *starpu_prescan_new(ReadContext *context, const GPtrArray *inputs, bool every_layout);
void starpu_prescan_free(StarpuPrescan *prescan);

/* same_run.c: fails if the recordings are of different runs, or of a version that cannot be read.
 * Returns their merged layouts. */
StarpuLayouts recordings_check_one_run(const GPtrArray *recordings, Diagnostics *diag);

/* Whether the two files were recorded on one host, without a restart in between. */
bool recordings_share_boot(const StarpuRecording *a, const StarpuRecording *b);

/* When the rank left the barrier, as recorded. */
int64_t barrier_time(const StarpuEventFormats *formats, const FxtEvent *event);

/* Sets each recording's clock, and `first_time`. `messages` has a log in recorded time for each of
 * the `input_count` inputs. */
void starpu_align_clocks(StarpuPrescan *prescan, const ReadContext *context, Sorter *messages,
                         size_t input_count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StarpuPrescan, starpu_prescan_free)

#endif
