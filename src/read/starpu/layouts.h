/* Detects the layouts of StarPU's records. No record names the version, and StarPU's master changed
 * its probes one at a time, so each probe's layout is detected from its own first record. The
 * history is listed in docs/starpu.md. The structs are plain data, and the functions keep no
 * state. */
#ifndef READ_STARPU_LAYOUTS_H
#define READ_STARPU_LAYOUTS_H

#include "model/starpu_tables.h"
#include "read/fxt/cursor.h"

/* The probes whose words have moved or changed their meaning since 1.3.0. */
typedef enum {
    PROBE_BODY,
    PROBE_NAME,
    PROBE_REGISTER,
    PROBE_KIND,
    PROBE_PREFETCH,
    PROBE_BARRIER,
    PROBE_SEND,
    PROBE_RECEIVE,
    PROBE_COUNT
} StarpuProbe;

/* Each probe's layouts, oldest first. */
typedef enum {
    LAYOUT_UNKNOWN,
    BODY_WITH_NAME,
    BODY_PLAIN,
    BODY_WITH_TID,
    NAME_WITH_FLAGS,
    NAME_PLAIN,
    NAME_WITH_TID,
    REGISTER_PLAIN,
    REGISTER_WITH_MAX_SIZE,
    REGISTER_WITH_PARENT,
    KIND_CPU_IS_0X101,
    KIND_CPU_IS_0X100,
    PREFETCH_THREE_KINDS,
    PREFETCH_FOUR_KINDS,
    BARRIER_PLAIN,
    BARRIER_WITH_TIME,
    SEND_PLAIN,
    SEND_HANDLE_LAST,
    SEND_TID_LAST,
    SEND_WITH_TYPE,
    SEND_WITH_NUMA,
    SEND_WITH_TWO_JOBS,
    RECEIVE_PLAIN,
    RECEIVE_WITH_HANDLE,
    RECEIVE_WITH_NUMA,
    RECEIVE_WITH_TWO_JOBS,
    LAYOUT_COUNT
} StarpuProbeLayout;

/* What the records of a file have shown so far. Plain data that starts as zeros. */
typedef struct {
    StarpuProbeLayout of[PROBE_COUNT];
    bool is_starpu;
    bool has_1_1_worker, has_later_worker; /* records of a worker's start */
    bool has_1_2_record, has_later_record; /* records that 1.3 lengthened or renumbered */
    uint64_t mpi_tid;                      /* the thread that last started MPI or a send */
} StarpuLayouts;

/* Returns whether the event showed a layout that was unknown. */
bool layouts_observe(StarpuLayouts *layouts, const FxtEvent *event);

/* Whether the records that every run with tasks has were seen, so that a single file need not be
 * scanned any further. */
bool layouts_suffice(const StarpuLayouts *layouts);

/* Adds what `from` knows. Returns false if the two disagree, as those of different builds do. */
bool layouts_merge(StarpuLayouts *into, const StarpuLayouts *from);

/* The name of the version if it is older than 1.3, and otherwise NULL. */
const char *layouts_unsupported_version(const StarpuLayouts *layouts);

/* The layouts by which a run is read. */
typedef struct {
    StarpuProbeLayout of[PROBE_COUNT];
    StarpuVersion version;
    const char *name;
    bool prefetch_is_ambiguous; /* the other probes do not date the build closely enough */
} StarpuRevision;

/* A probe that was not seen gets the layout that it had when the others had theirs. */
StarpuRevision layouts_resolve(const StarpuLayouts *layouts);

#endif
