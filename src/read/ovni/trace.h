/* The structure of an ovni trace, from its paths, its metadata and a prescan of its streams.
 * Threads belong to processes, and processes to a loom: the processes of one node that share
 * some CPUs.
 *
 * The OvniTrace owns all its looms, processes and files. These functions are for the main
 * thread, and shards only read the trace. */
#ifndef READ_OVNI_TRACE_H
#define READ_OVNI_TRACE_H

#include "read/context.h"
#include "read/ovni/stream.h"

enum { NO_RANK = -1, NO_CPU = -1 };

typedef struct {
    char *name;
    GPtrArray *processes;
    GArray *cpus;       /* by index: the number that the node gives each, as an int */
    const Input *input; /* one of its streams, for messages */
    bool lossy;         /* it lacks events, so its threads may contradict each other */
    bool has_offset;    /* the table of clock offsets has its host */
    unsigned group;     /* its WorkItem.group, so that one MPI process scans and interprets it */
    uint64_t events;
    Stalls flushes;
    int64_t first, last;
    int64_t shift; /* added to its clocks, it gives the time in the outputs */
} OvniLoom;

typedef enum { METADATA_MISSING, METADATA_CORRUPT, METADATA_READ } OvniMetadataState;

typedef struct {
    OvniLoom *loom;
    int pid, app, rank, rank_count;
    GPtrArray *files;
    char *directory; /* of its trace: the absolute path above its loom's directory, or "" */
    OvniMetadataState metadata; /* of its metadata.json, before 1.11 */
    int metadata_version;       /* of that file, or 0 */
    bool finished;              /* all of its streams were closed */
    int64_t first, last;
} OvniProcess;

typedef struct {
    OvniStream stream;
    OvniVersion version;
    OvniProcess *process;
    int tid;
    OvniMetadataState metadata;
    bool finished;
} OvniThreadFile;

typedef struct {
    char *title; /* NULL if no thread defines or uses it */
    bool defined, stacked;
    GHashTable *labels; /* int64_t to name */
} OvniMark;

typedef struct {
    ReadContext *context;
    OvniVersion version;
    bool version_known; /* if not, `version` is the latest */
    OvniRules *rules;
    GPtrArray *files; /* in no useful order */
    GPtrArray *looms; /* these, their processes and files are in ovniemu's order of rows */
    GHashTable *known_looms, *known_processes;
    char *library;   /* the version of libovni, or NULL */
    unsigned models; /* a bit for each that is required or, after the prescan, in use */
    bool models_unstated;
    const Input *no_breakdown; /* a stream whose nOS-V did not record the events for a breakdown */
    const Input *doubtful_breakdown; /* a stream whose metadata does not say whether it did */
    OvniMark marks[MARK_TYPES];
    GPtrArray *counters; /* names */
    bool damaged;        /* one of its streams is damaged */
    bool has_flushes;
    int64_t first_time; /* of the earliest event, after the clock offsets */
    int64_t duration;   /* set by system_set_origin() */
} OvniTrace;

/* Returns NULL after a failure. */
OvniTrace *ovni_trace_new(ReadContext *context, const GPtrArray *inputs);
void ovni_trace_free(OvniTrace *trace);

/* Shifts all looms so that `origin` becomes time 0. Call it once. */
void ovni_trace_set_origin(OvniTrace *trace, int64_t origin);

/* Finds the process, or adds it and its loom. */
OvniProcess *ovni_trace_process(OvniTrace *trace, const char *loom, int pid, const Input *input);

/* Sets the file's version, thread and process, and adds the rest of its metadata to the trace.
 * Returns false if the stream does not belong to a thread. */
bool metadata_load(OvniTrace *trace, OvniThreadFile *file);

/* After the prescan: leaves out each stream's first or last event if its clock is corrupt. */
void loom_check_edges(const OvniLoom *loom);

bool input_is_metadata(const Input *input);

/* Reports metadata whose stream is not among the inputs. */
void ovni_check_missing_streams(const GPtrArray *inputs, Diagnostics *diag);

/* After the prescan: reports streams that lack their metadata or their end, and sets which files
 * and processes are finished and which looms are lossy. */
void ovni_check_missing_parts(const OvniTrace *trace);

/* Both fail if the streams are of different runs. The second needs the prescan and the offsets. */
void ovni_trace_check_layouts(const OvniTrace *trace);
void ovni_trace_check_runs(const OvniTrace *trace);

/* Sets the shift of each loom from the table of clock offsets. */
void ovni_trace_apply_offsets(OvniTrace *trace);

/* Shifts the looms without a row in that table if their clocks are far from the others. */
void ovni_trace_align(OvniTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvniTrace, ovni_trace_free)

#endif
