/* The state of one conversion, which the files of this directory share. Readers, passes and writers
 * never see it: each gets only the parts that it needs. */
#ifndef DRIVER_CONVERSION_H
#define DRIVER_CONVERSION_H

#include "driver/dry_run.h"
#include "model/raw_streams.h"
#include "model/schema.h"
#include "output/output.h"
#include "sort/sorter.h"

struct T2pConversion {
    T2pOptions options; /* a shallow copy of the caller's, with `format_options` applied */
    const char *tmpdir;
    const char *trace_name; /* what messages about the whole trace call it */
    Diagnostics *diag;
    ThreadPool *thread_pool;
    SpillStore *store;
    FileTree *files;
    Outputs *outputs;
    DryRun *dry_run;

    /* The trace: */
    Schema *schema;
    Sorter *records;
    RawStreams *raw;
    GPtrArray *side_tables; /* the writers own them */

    const Transport *transport; /* if it is set before the run, its processes share the work */
    Comm all, alone;            /* every process; and this one by itself */
    Comm *comm;                 /* the one of those two that does this conversion */

    /* A cancellation comes either before the commit, and leaves no output, or after it, and changes
     * nothing. */
    pthread_mutex_t commit_mutex;
    bool committed;
    atomic_bool started;
    const T2pOptions *given; /* the caller's options, which may change until the run starts */
};

#endif
