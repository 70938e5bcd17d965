/* What the parts of hpctoolkit-make share. */
#ifndef HPCTOOLKIT_MAKE_H
#define HPCTOOLKIT_MAKE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { FIRST_GPU_TID = 500, IDLE_CONTEXT = 1 };

/* A function called along one path. Call N has two contexts: 2N where it calls others, and 2N + 1
 * where it is sampled. Call 0 is the root, whose sampled context stands for idleness. */
typedef struct {
    const char *name;
    uint32_t number;
    uint32_t parent;
    uint32_t function; /* counted from 1 */
    GPtrArray *callees;
} HpcMakeCall;

typedef struct {
    uint64_t time; /* nanoseconds since 1970 */
    uint32_t context;
} HpcMakeSample;

typedef struct {
    int rank; /* -1 without MPI */
    unsigned tid, host, pid;
    GArray *samples;
} HpcMakeLine;

typedef struct {
    const char *format, *directory;
    gboolean microseconds, no_flags, data_centric, ancestors, logical, structs, early;
    const char *job;
    GPtrArray *calls, *functions, *lines;
} HpcMakeRun;

/* Each appends `size` bytes. */
void put_big(GString *out, uint64_t number, size_t size);
void put_little(GString *out, uint64_t number, size_t size);

/* The times of the first and last samples of `count` lines, as they are recorded; or zeros. */
void time_range(const HpcMakeRun *run, HpcMakeLine *const *lines, guint count, uint64_t range[2]);

/* Writes and frees `content`. */
void save(const HpcMakeRun *run, const char *name, GString *content);

void make_version_4(const HpcMakeRun *run);
void make_old_database(const HpcMakeRun *run);
void make_measurements(const HpcMakeRun *run);

#endif
