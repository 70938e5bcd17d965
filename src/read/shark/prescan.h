/* The prescan is a first pass over the files of a recording. It finds which records are valid,
 * their order in time, and what must be known of a task before its row is created.
 *
 * The main thread makes it, and it owns the sources and the segments. The shard only reads it. */
#ifndef READ_SHARK_PRESCAN_H
#define READ_SHARK_PRESCAN_H

#include "read/context.h"
#include "read/shark/segments.h"

/* The earliest record that gives the pid of a context. */
typedef struct {
    uint64_t cycles;
    uint32_t pid;
    bool found;
    bool predates; /* the task was not created by that record */
} SharkIdentity;

typedef struct {
    Source *sources;
    GSequence *segments;
    uint64_t count;
    uint64_t longest_pause; /* in cycles, within a segment and while the tracer was on */
    bool stops;             /* there is a trace_stop */
    SharkIdentity identities[SHARK_SLOTS];
    bool idle_works; /* the usual idle context does work, so it is not the idle task */
} SharkPrescan;

/* Returns NULL after a failure. Otherwise the prescan has at least one record. */
SharkPrescan *shark_prescan_new(ReadContext *context, const GPtrArray *inputs);
void shark_prescan_free(SharkPrescan *prescan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharkPrescan, shark_prescan_free)

#endif
