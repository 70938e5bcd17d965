/* What must be known before any record can be interpreted: whether the files are StarPU's, of which
 * version and which ranks, and how their clocks relate. One file is read only until its layouts
 * show. Several are read to their ends, where the last barrier is. */
#ifndef READ_STARPU_SURVEY_H
#define READ_STARPU_SURVEY_H

#include "read/context.h"
#include "read/starpu/events.h"
#include "util/text_pool.h"

typedef struct {
    FxtFile file;
    unsigned input_index; /* its shard in the prescan */
    unsigned shard;
    const char *fault; /* why it has no records, or NULL */
    bool damaged;
    Layouts layouts;
    bool has_rank, has_key;
    int world_size;
    uint64_t key; /* the same in all ranks of a run */
    int64_t barriers[2];
    unsigned barrier_count;
    bool windowed; /* recording was switched on or off */
    TextPool *names;
} Recording;

typedef struct {
    GPtrArray *recordings; /* by rank */
    GPtrArray *files;      /* the FxtFile of each of these */
    int64_t first_time;    /* the earliest of all, once the clocks are aligned */
    bool is_starpu;
    bool one_clock; /* their times can be compared exactly */
    Dialect dialect;
} Survey;

/* Returns NULL after a failure. With `every_layout`, one file is read to its end too. */
Survey *survey_new(ReadContext *context, const GPtrArray *inputs, bool every_layout);
void survey_free(Survey *survey);

/* runs.c: fails if the recordings are of different runs, or of a version that cannot be read.
 * Returns what they show together. */
Layouts recordings_check_one_run(const GPtrArray *recordings, Diagnostics *diag);

/* Whether two were recorded on one machine, without a restart in between. */
bool recordings_share_boot(const Recording *a, const Recording *b);

/* When the rank left the barrier, as recorded. */
int64_t barrier_time(const Dialect *dialect, const FxtEvent *event);

/* Sets each recording's clock, and `first_time`. `messages` has a log in recorded time for each of
 * the `input_count` inputs. */
void survey_align(Survey *survey, const ReadContext *context, Sorter *messages, size_t input_count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

#endif
