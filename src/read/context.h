/* What the driver lends to a reader. Each format has a context of its own. */
#ifndef READ_CONTEXT_H
#define READ_CONTEXT_H

#include "dist/work.h"
#include "input/source.h"
#include "model/emitter.h"
#include "model/raw_streams.h"
#include "model/row_filter.h"
#include "model/side_tables.h"
#include "model/window.h"

typedef struct {
    const T2pOptions *options;
    Diagnostics *diag;
    Schema *schema;
    FileTree *files;         /* for source_open(), and for finding the files beside an input */
    ThreadPool *thread_pool; /* for reading ahead */
    SpillStore *store;       /* for a Sorter of the reader's own */

    /* What the outputs want. A reader saves time by leaving out the rest. */
    bool wants_channels;          /* tracks of TYPE_CHANNEL */
    bool wants_tasks;             /* the records of model/task.h */
    RawStreams *raw;              /* NULL unless this is a --dump */
    const GPtrArray *side_tables; /* see model/side_tables.h */

    bool mixed;                /* there are also inputs of other formats */
    uint32_t first_task_scope; /* the reader's own TaskId scopes count from here */
    WorkScheduler scheduler;   /* private to read_prescan() and read/common */
} ReadContext;

enum { TASK_SCOPES_PER_READER = TASK_SCOPES_MAX / 16 };

/* For `open`, if it must scan large inputs before it can tell the origin or list the shards. The
 * items run in parallel, and under MPI each runs in only one process, so `work->serialize` must
 * copy whatever the others need. They must not add to the schema. A reader that scans in a plain
 * loop or with parallel_for() needs none of this; under MPI, every process then does all of it. */
static inline void read_prescan(ReadContext *context, const Work *work)
{
    work_run(&context->scheduler, work);
}

/* What the options keep. A reader may ignore this, but saves time if it skips the rest, as long as
 * each track is right within the window and the shard returns its true end. --strict vouches for
 * the whole input, so it keeps everything. */
static inline Window read_window(const ReadContext *context)
{
    return context->options->strict ? WINDOW_ALL : window_early(context->options);
}

static inline bool read_keeps_row(const ReadContext *context, const Container *container)
{
    return context->options->strict || row_filter_keeps(context->options, container);
}

#endif
