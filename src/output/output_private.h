/* What output.c, which opens and writes the files, shares with commit.c, which renames them, and
 * with shared_output.c, which lets several processes write them. */
#ifndef OUTPUT_OUTPUT_PRIVATE_H
#define OUTPUT_OUTPUT_PRIVATE_H

#include "output/output.h"
#include "output/temp_file.h"
#include "parallel/sequencer.h"
#include "util/lock.h"

struct Output {
    Outputs *outputs;
    char *path;   /* as shown in messages */
    char *target; /* absolute, with symbolic links resolved */
    const Signature *signature;
    bool direct; /* a pipe or a device; of `file`, only the descriptor is used */
    bool compressed;
    bool replaces;  /* the target existed when it was last checked */
    bool exchanged; /* the temporary name now holds the older file */
    TempFile file;
    Sequencer sequencer;

    /* With MPI: */
    GString *header; /* held back until it is known whether the file is shared; then NULL */
    bool shared;     /* all ranks know the temporary file, and write it only through MPI-IO */
    void *handle;    /* MPI-IO's, or NULL */
    GString *batch;  /* after outputs_join(): this process's pieces of this round */
    GString *placed; /* those of the previous round, until they are written at `offset` */
    int64_t offset;
};

struct Outputs {
    pthread_mutex_t mutex; /* against outputs_abandon() */
    Diagnostics *diag;
    const char *directory;
    FileTree *inputs;
    GPtrArray *files;
    GHashTable *targets;
    ProtectedFiles *protected_files;
    GPtrArray *directories; /* to create, resolved */
    GPtrArray *obsolete;    /* to delete */
    const Transport *transport;
    Comm *comm; /* set by outputs_join() */
};

void output_fail(const Output *output, int code);

/* Removes the files that have not been committed. */
void outputs_remove_temp_files(const Outputs *outputs);

/* Whether the output may replace what is now at its target. Reports a failure if not. */
bool output_check_target(Output *output);

/* Writes the header that was held back, if there is one. */
void output_flush_header(Output *output);

/* Appends to a shared file. Only rank 0 calls it, while no other rank has data left to write. */
bool shared_output_append(Output *output, const char *bytes, size_t size);

#endif
