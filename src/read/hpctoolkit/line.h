/* A line, which HPCToolkit calls a trace line, is the samples of one thread or GPU stream. A run is
 * the lines of one database, or of one directory of measurements.
 *
 * The prescan fills in both, and a run owns its lines and its tree. Shards only read them. */
#ifndef READ_HPCTOOLKIT_LINE_H
#define READ_HPCTOOLKIT_LINE_H

#include "read/hpctoolkit/files.h"
#include "read/hpctoolkit/tree.h"

/* The parts of a line's identity, in the order by which rows are sorted. A CPU thread has no GPU
 * parts, and so comes before the streams of its process. */
typedef enum {
    HPC_RANK,
    HPC_HOST,
    HPC_PID,
    HPC_GPU_DEVICE,
    HPC_GPU_CONTEXT,
    HPC_GPU_STREAM,
    HPC_THREAD,
    HPC_PARTS
} HpcPart;

enum { HPC_ABSENT = -1, HPC_RECORD_SIZE = 12, HPC_MAX_RECORD_SIZE = 16 };

#define HPC_SECOND ((uint64_t)1000000000) /* in nanoseconds */

/* An inclusive range of recorded times, in the unit of the run. */
typedef struct {
    uint64_t earliest, latest;
} HpcSpan;

typedef struct {
    const HpcDirectory *directory;
    HpcKind kind; /* of the files with its samples: HPC_TRACE_DB, HPC_MERGED or HPC_TRACE */
    GPtrArray *lines;
    const char *damage;    /* of the file that its first lines come from, or NULL */
    bool version_4;        /* little-endian, in nanoseconds, and sorted */
    HpcTree *tree;         /* of a database, or NULL */
    GPtrArray *structures; /* of measurements: see structure.h */
    HpcSpan stated;        /* by trace.db or experiment.xml; zeros if it is not */
    uint64_t unit;         /* in nanoseconds */
} HpcRun;

/* What the profile of a measured thread says of its trace. */
typedef struct {
    HpcSpan stated; /* zeros if it is not */
    uint64_t job;   /* a hash of the batch job's id, or 0 */
    bool sorted;    /* the samples were written in time order; also set without a profile */
} HpcTraceHeader;

/* What the first batch of a line's samples shows. */
typedef struct {
    int64_t first;    /* the time of the first sample, in nanoseconds; INT64_MAX without any */
    uint32_t checked; /* samples that were looked up in the run's tree */
    uint32_t foreign; /* those of them that were not found */
} HpcFirstBatch;

typedef struct {
    const HpcRun *run;
    const Source *source;
    uint64_t start, end; /* of its records */
    unsigned record_size;
    uint64_t time_mask;
    const Source *profile; /* of measurements, or NULL */
    int64_t parts[HPC_PARTS];
    uint64_t generation; /* tells apart measured processes that have the same pid */
    bool truncated;      /* the file ends within a record, which has been reported */
    HpcTraceHeader header;
    HpcFirstBatch first_batch;
    HpcSpan span; /* a time outside it is corrupt */
    int64_t last; /* the time of its last sample, in nanoseconds; 0 if that is unknown */
    /* The names of its containers, set by hpc_rows_arrange(): */
    char *node, *process, *name;
} HpcLine;

/* Adds a line to the run. All parts of its identity are HPC_ABSENT. */
HpcLine *hpc_line_add(HpcRun *run, const Source *source, uint64_t start, uint64_t end);
void hpc_line_free(void *data);

/* Runs `work` once for each line of the run, through read_prescan(), and so is collective under
 * MPI. It fills in the items and their count. */
void hpc_lines_prescan(const HpcRun *run, ReadContext *context, Work work);

/* Sets the part that one element of HPCToolkit's identifier tuple gives. */
void hpc_line_identify(HpcLine *line, uint64_t kind, uint64_t logical, uint64_t physical);

/* Compares the parts of two lines that come before the part `end`. */
int hpc_line_compare(const HpcLine *a, const HpcLine *b, HpcPart end);

static inline bool hpc_line_has_samples(const HpcLine *line)
{
    return line->first_batch.first < INT64_MAX;
}

static inline bool hpc_span_holds(HpcSpan span, uint64_t time)
{
    return time >= span.earliest && time <= span.latest;
}

static inline uint64_t hpc_line_size(const HpcLine *line)
{
    return line->end - line->start;
}

#endif
