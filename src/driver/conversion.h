/* What the parts of one conversion share. */
#ifndef DRIVER_CONVERSION_H
#define DRIVER_CONVERSION_H

#include "driver/dry_run.h"
#include "input/source.h"
#include "model/schema.h"
#include "model/window.h"
#include "output/output.h"
#include "sort/sorter.h"

typedef struct Stage Stage;

struct T2pConversion {
    const T2pOptions *options;
    const char *tmpdir;
    Diagnostics *diag;
    ThreadPool *thread_pool;
    Comm *comm;
    SpillStore *store;
    FileTree *files;
    Outputs *outputs;
    Schema *schema;
    Sorter *records; /* each shard has a lane */
    bool channels;   /* an output shows tracks of TYPE_CHANNEL; if none does, readers skip them */
    bool mixed;      /* the inputs are of several formats */

    /* Not for readers: */
    const Transport *transport; /* if set before the run, its processes make the team */
    Comm all, alone;            /* `comm` is one of these: every process, or this one by itself */
    Stage *stage;
    Outputs *second_table; /* lets --stats share standard output with --info */
    DryRun *dry_run;
    enum { ORIGIN_OWN, ORIGIN_PROBED, ORIGIN_SHARED } origin_is;
    int64_t origin; /* the earliest that a reader has told */
};

/* A reader calls this once, before it adds anything to the schema, the records or the dump.
 * `origin` comes in as the recorded time of its first event in nanoseconds, and goes out as the
 * recorded time that is to be 0. If the result is false, the reader returns at once. */
bool conversion_set_origin(T2pConversion *conversion, int64_t *origin);

/* What the options may keep. A reader need not look at them, but saves time if it passes over the
 * rest, as long as each track is right within the window and the schema gets the whole duration. */
Window conversion_window(const T2pConversion *conversion);
bool conversion_keeps(const T2pConversion *conversion, const Container *container);

/* For when no input is StarPU's: it is a failure if side files are asked for. */
void conversion_refuse_side_files(T2pConversion *conversion, const Input *input);

#endif
