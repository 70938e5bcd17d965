/* The contract of an output format. src/write/csv/csv.c is a short example.
 *
 * A writer turns the frozen schema and batches of sorted records into files. It knows no input
 * format. The driver calls `open` before any input is read, so that a bad path fails at once. It
 * then calls `begin`, `write` for each batch, `end` and `free`. A writer reports errors to the
 * diagnostics; after one in `begin`, it gets no batches. Everything but `write` runs on the main
 * thread. */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "model/raw_streams.h"
#include "model/schema.h"
#include "model/side_tables.h"
#include "model/stack.h"
#include "output/output.h"
#include "util/format_option.h"

/* What the driver lends to a writer. What it points to outlives the writer. */
typedef struct {
    const T2pOptions *options;
    Diagnostics *diag;
    Outputs *outputs;
    ThreadPool *thread_pool; /* these two are for a Sorter or a DeferredWriter */
    SpillStore *store;
    RawStreams *raw;
    GPtrArray *side_tables; /* `open` adds the SideTables that it wants a reader to fill */
} WriteContext;

typedef enum {
    NEEDS_CHANNELS = 1 << 0,    /* RECORD_CHANNEL */
    NEEDS_TASKS = 1 << 1,       /* RECORD_TASK */
    NEEDS_DEPTHS = 1 << 2,      /* Batch.depths */
    NEEDS_RAW_EVENTS = 1 << 3,  /* RECORD_RAW, in place of all other records */
    NEEDS_ALL_RECORDS = 1 << 4, /* it reports figures, so nothing may be thinned for it */
    NEEDS_ALL_BATCHES =
        1 << 5, /* it keeps state across batches, so MPI processes cannot share it */
    NEEDS_MAIN_THREAD = 1 << 6, /* `write` must run there, one batch after the other */
    NEEDS_ONE_PROCESS = 1 << 7  /* even the reading cannot be shared by MPI processes */
} WriterNeeds;

typedef struct {
    const char *name;   /* for -f; NULL if only `requested` can ask for it */
    const char *suffix; /* NULL if no suffix asks for it */
    /* Whether an option such as --stats asks for it. Its path is then "-". May be NULL. */
    bool (*requested)(const T2pOptions *options);
    const FormatOption *options; /* may be NULL */

    WriterNeeds needs;  /* it must skip the records that other writers need and it does not */
    const char *viewer; /* the program that loads the whole file, for the warning about its size */
    bool lists_records; /* its size grows with the number of records */
    bool is_directory;  /* its path names a directory */
    bool is_extra;      /* it goes beside the default output, rather than replacing it */

    /* Returns the writer's state, or NULL after a failure. */
    void *(*open)(const WriteContext *context, const char *path);

    /* Writes what comes before the records, and renders the text that repeats. */
    void (*begin)(void *self, const Schema *schema);

    /* Called from many threads at once. It must give output_write() one piece for every batch, even
     * after a failure, because later pieces wait for it. NULL if it needs no records. */
    void (*write)(const void *self, const Batch *batch);

    void (*end)(void *self); /* may be NULL */
    void (*free)(void *self);
} Writer;

static inline bool writer_is_requested(const Writer *writer, const T2pOptions *options)
{
    return writer->requested && writer->requested(options);
}

#endif
