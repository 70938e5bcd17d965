/* What an ovni trace is made of, from its paths, its metadata and a scan of its streams. Threads
 * belong to processes, and these to a loom: the processes of one node that share some CPUs. */
#ifndef READ_OVNI_SYSTEM_H
#define READ_OVNI_SYSTEM_H

#include "driver/conversion.h"
#include "read/ovni/obs.h"

enum { NO_RANK = -1, NO_CPU = -1 };

typedef struct {
    char *name;
    GPtrArray *processes;
    GArray *cpus;       /* by index: the number that the node gives each, as an int */
    const Input *input; /* one of its streams, for messages */
    bool lossy;         /* it lacks events, so threads may disagree */
    bool has_offset;    /* the table of clock offsets has its host */
    unsigned owner;     /* the process of the team that reads its streams */
    int64_t first, last;
    int64_t shift; /* added to its clocks, it gives the time in the outputs */
} Loom;

typedef enum { METADATA_MISSING, METADATA_CORRUPT, METADATA_READ } MetadataState;

typedef struct {
    Loom *loom;
    int pid, app, rank, rank_count;
    GPtrArray *files;
    char *directory;        /* of its trace: the absolute path above its loom's directory, or "" */
    MetadataState metadata; /* of its metadata.json, before 1.11 */
    int version;            /* of that file, or 0 */
    bool finished;          /* all of its streams are */
    int64_t first, last;
} Process;

typedef struct {
    Obs obs;
    Era era;
    Process *process;
    int tid;
    MetadataState metadata;
    bool finished;
} ThreadFile;

typedef struct {
    char *title; /* NULL if no thread defines or uses it */
    bool defined, stacked;
    GHashTable *labels; /* int64_t to name */
} Mark;

typedef struct {
    T2pConversion *conversion;
    Era era;
    bool era_known; /* if not, `era` is the latest */
    Rules *rules;
    GPtrArray *files; /* in no useful order */
    GPtrArray *looms; /* these, their processes and their files are in ovniemu's order of rows */
    GHashTable *known_looms, *known_processes;
    char *library;   /* the version of libovni, or NULL */
    unsigned models; /* a bit for each that is asked for or, after the scan, in use */
    bool models_unstated;
    const Input *no_breakdown, *doubtful_breakdown; /* streams that say so, or that say nothing */
    Mark marks[MARK_TYPES];
    GPtrArray *counters; /* names */
    bool damaged;        /* one of its streams is */
    Stalls flushes;
    int64_t duration;
} System;

/* NULL after a failure, or if conversion_set_origin() says to stop. */
System *system_new(T2pConversion *conversion, const GPtrArray *inputs);
void system_free(System *system);

/* Finds the process, or adds it and its loom. */
Process *system_process(System *system, const char *loom, int pid, const Input *input);

/* Gives the file its era, thread and process, and adds what else its metadata says to the system.
 * Returns false if the stream is no thread's. */
bool metadata_load(System *system, ThreadFile *file);

/* After the scan: leaves out each stream's first or last event if its clock is corrupt. */
void loom_check_edges(const Loom *loom);

bool input_is_metadata(const Input *input);

/* Reports metadata whose stream is not among the inputs. */
void members_check_streams(const GPtrArray *inputs, Diagnostics *diag);

/* After the scan: reports streams that lack their metadata or their end, and sets which files and
 * processes are finished and which looms are lossy. */
void members_check_files(const System *system);

/* Both fail if the streams are of different runs. The second needs the scan and the offsets. */
void system_check_layouts(const System *system);
void system_check_runs(const System *system);

/* Sets the shift of each loom from the table of clock offsets. */
void system_apply_offsets(System *system);

/* Shifts the looms without a row in that table if their clocks are far from the others. */
void system_align(System *system);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(System, system_free)

#endif
