/* A line is the samples of one thread or GPU stream. A run is the lines of one folder. */
#ifndef READ_HPCTOOLKIT_LINE_H
#define READ_HPCTOOLKIT_LINE_H

#include "read/hpctoolkit/files.h"
#include "read/hpctoolkit/tree.h"

/* What tells lines apart, in the order of rows. Threads lack the parts of a GPU, so come first. */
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

enum { HPC_ABSENT = -1, HPC_RECORD_SIZE = 12 };

/* Times as they are recorded, both included. */
typedef struct {
    uint64_t earliest, latest;
} HpcSpan;

typedef struct {
    const HpcFolder *folder;
    GPtrArray *lines;
    const char *damage;    /* of the file that its first lines come from, or NULL */
    bool version_4;        /* little-endian, in nanoseconds, and sorted */
    HpcTree *tree;         /* of a database, or NULL */
    GPtrArray *structures; /* of measurements: see structure.h */
    HpcSpan stated;        /* by the header of trace.db */
    HpcSpan span;          /* a time outside it is corrupt */
    uint64_t unit;         /* in nanoseconds */
} HpcRun;

typedef struct {
    const HpcRun *run;
    const Source *source;
    uint64_t start, end; /* of its records */
    unsigned record_size;
    uint64_t time_mask;
    const Source *profile; /* of measurements, or NULL */
    int64_t parts[HPC_PARTS];
    int64_t first; /* the time of its first sample, in nanoseconds; INT64_MAX without any */
    /* See rows.h: */
    char *node, *process, *name;
} HpcLine;

/* A line whose parts are all absent. */
HpcLine *hpc_line_add(HpcRun *run, const Source *source, uint64_t start, uint64_t end);
void hpc_line_free(void *data);

/* Sets the part that an element of an identifier tuple gives. */
void hpc_line_identify(HpcLine *line, uint64_t kind, uint64_t logical, uint64_t physical);

static inline uint64_t hpc_line_size(const HpcLine *line)
{
    return line->end - line->start;
}

#endif
