/* Identifies HPCToolkit's files, groups them by directory, and finds the companions of those that
 * the user named, such as the profile of a trace.
 *
 * The main thread builds the directories, which own their files. Any thread may then read them. */
#ifndef READ_HPCTOOLKIT_FILES_H
#define READ_HPCTOOLKIT_FILES_H

#include "read/context.h"

/* Ends a message about two files that do not belong together. */
#define HPC_DIFFERENT_RUNS \
    ", so they are files of different runs; keep each run in a directory of its own"

typedef enum {
    HPC_NONE,
    HPC_PROFILE,    /* .hpcrun */
    HPC_TRACE,      /* .hpctrace */
    HPC_STRUCTURE,  /* .hpcstruct */
    HPC_EXPERIMENT, /* experiment.xml */
    HPC_MERGED,     /* experiment.mt */
    HPC_METRICS,    /* .metric-db */
    HPC_META_DB,
    HPC_PROFILE_DB,
    HPC_TRACE_DB,
    HPC_CCT_DB,
    HPC_INTERIM_DB, /* of the development versions before 4 */
    HPC_KINDS
} HpcKind;

typedef struct HpcFile HpcFile;
struct HpcFile {
    Source source;
    HpcKind kind;
    const HpcFile *profile; /* of a trace, or NULL */
    bool has_trace_file;    /* of a profile: there is a file of that name, even an unreadable one */
};

typedef struct {
    char *path; /* absolute */
    /* The HpcFiles of each kind. If a database has several of a kind that should be unique, the
     * first is used. */
    GPtrArray *files[HPC_KINDS];
} HpcDirectory;

HpcKind hpc_kind(const uint8_t *head, size_t length);

/* Returns a new array of HpcDirectories. With `trace_profiles`, naming a profile also selects the
 * trace of its thread. */
GPtrArray *hpc_directories_find(ReadContext *context, const GPtrArray *inputs, bool trace_profiles);

/* Returns the first file of that kind, or NULL if the directory has none. */
static inline const Source *hpc_directory_source(const HpcDirectory *directory, HpcKind kind)
{
    const GPtrArray *files = directory->files[kind];
    return files->len ? &((const HpcFile *)files->pdata[0])->source : NULL;
}

#endif
