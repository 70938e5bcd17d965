/* The side tables (see model/side_tables.h) behind the files that starpu_fxt_tool writes beside its
 * trace, such as tasks.rec and dag.dot. The StarPU reader fills them with the entries below, and
 * write/starpu_files turns these into text on other threads.
 *
 * Times are those of the trace, in nanoseconds. The reader owns the Texts and the contexts that the
 * entries refer to, and does not change them once an entry is added. */
#ifndef MODEL_STARPU_TABLES_H
#define MODEL_STARPU_TABLES_H

#include "model/side_tables.h"
#include "util/format_option.h"
#include "util/text_pool.h"

/* The members of a FormatOption for one of starpu_fxt_tool's flags. */
#define STARPU_SWITCH(flag, field, text) \
    .spelling = {.name = (flag), .help = (text), .group = "starpu"}, .kind = OPTION_SWITCH, \
    .member = OPTION_MEMBER(starpu.field)

/* The release whose starpu_fxt_tool the outputs follow. */
typedef enum { STARPU_1_3, STARPU_1_4, STARPU_MASTER, STARPU_VERSIONS } StarpuVersion;

typedef enum {
    /* These tables have `entries`, and the context of each part is a StarpuSideContext. */
    SIDE_STATES,
    SIDE_DAG,
    SIDE_DATA,
    SIDE_MESSAGES,
    SIDE_QUEUE,
    SIDE_PAPI,
    SIDE_ACTIVITY,
    SIDE_DISTRIBUTION,
    SIDE_PAGE,
    SIDE_ENTRY_TABLES,
    /* These have `records`. For the first, see StarpuUpdateKind; its `context` is a GPtrArray of
     * the StarpuSideContext of each shard. In the second, a record's key is an event code, and its
     * number is how often one shard met that code. */
    SIDE_TASKS = SIDE_ENTRY_TABLES,
    SIDE_COUNTS,
    SIDE_FILES
} StarpuSideFile;

/* The name of each table, which is also that of its file. */
extern const char *const starpu_table_names[SIDE_FILES];

/* What all the entries of one shard have in common. */
typedef struct {
    const Text *prefix; /* goes before job numbers and names, to tell the ranks apart */
    int rank;           /* -1 if there is only one file */
    StarpuVersion version;
    const T2pStarpuOptions *options;
} StarpuSideContext;

enum { NO_JOB = -1, NO_NUMA = -1, NUMA_ROOM = 200 };

/* Writes a bitmap of NUMA nodes as a list, or a negative number as it is, in NUMA_ROOM bytes. */
char *put_numa(char *p, int64_t nodes);

/* "PointToPoint", "Collective" or "Unknown", for the type that StarPU records with a send. */
const char *message_type_name(uint32_t type);

/* trace.rec has a record for every change of state, so its repeated parts are rendered once. The
 * heading is the start of a record; `name` and `category` may be NULL. The owner is its middle. */
const Text *state_heading(TextPool *pool, const char *event, const char *name,
                          const char *category);
const Text *state_owner(TextPool *pool, int worker, int64_t thread);

/* trace.rec. Without `owner` it is an event of the program, and `what` is its text. */
typedef struct {
    int64_t time;
    const Text *what; /* see state_heading() */
    const Text *owner;
} StarpuStateChange;

/* dag.dot */
typedef enum {
    DAG_OPEN, /* cluster a */
    DAG_CLOSE,
    DAG_ITERATION,         /* a, sub-iteration b: opens the cluster of the next entry */
    DAG_TASK,              /* job a, named `text` */
    DAG_TASK_IN_ITERATION, /* the same, and closes that cluster */
    DAG_PLACE,             /* job a, at line b of `text` */
    DAG_DEPENDENCY,        /* of job b on job a, labelled `text` */
    DAG_END_DEPENDENCY,    /* of job a on job b */
    DAG_RECURSIVE,         /* job a, whose parent is b; `colour` is whether it is recursive */
    DAG_TAG,               /* tag a, of job b */
    DAG_TAG_DEPENDENCY,    /* of tag b on tag a */
    DAG_TAG_DONE,          /* tag a */
    DAG_WORKER,            /* number a, named `text` */
    DAG_BEFORE_MESSAGE,    /* job a of the rank with prefix `text`; message b, with `tag` */
    DAG_AFTER_MESSAGE
} StarpuDagKind;

typedef struct {
    StarpuDagKind kind;
    uint32_t colour;
    uint64_t a, b;
    const Text *text;
    uint64_t tag;
} StarpuDagEntry;

/* data.rec. StarPU logs at most five coordinates. */
enum { DIMENSIONS_MAX = 5 };

typedef struct {
    uint64_t handle, serial, size, parent;
    int64_t max_size, tag;
    const Text *name, *description;
    uint64_t coordinates[DIMENSIONS_MAX];
    uint32_t dimensions;
    int32_t home, owner;
} StarpuDatum;

/* comms.rec */
typedef struct {
    int64_t time, job, numa; /* the job is the one before a send, or the one after a receive */
    uint64_t handle;
    const Text *prefix;
    int32_t rank;
} StarpuMessageEntryEnd;

typedef struct {
    StarpuMessageEntryEnd send, receive;
    int64_t tag;
    uint64_t size;
    int32_t priority;
    uint32_t type;
} StarpuMessageEntry;

/* sched_tasks.rec */
typedef struct {
    int64_t time;
    uint64_t job;
    int32_t priority;
    bool pushed;
} StarpuQueueEntry;

/* papi.rec */
typedef struct {
    uint64_t job;
    int64_t value;
    uint32_t code;
} StarpuPapiEntry;

/* activity.data */
typedef enum {
    ACTIVITY_NAME,
    ACTIVITY_PERIOD_ENDED, /* numbers: its length, the time in tasks, the time asleep */
    ACTIVITY_READY,        /* this and the next two: the new value */
    ACTIVITY_SUBMITTED,
    ACTIVITY_PROFILING
} StarpuActivityKind;

typedef struct {
    StarpuActivityKind kind;
    int32_t worker;
    int64_t time;
    union {
        const Text *name;
        int64_t numbers[3];
    };
} StarpuActivityEntry;

/* distrib.data */
typedef struct {
    const Text *name;
    uint64_t size;
    int64_t length;
    uint32_t footprint;
    int32_t worker;
} StarpuDistributionEntry;

/* trace.html */
typedef enum {
    PAGE_WORKER,     /* numbers: its tasks, its time in them, the length of the run */
    PAGE_COMPONENT,  /* its number */
    PAGE_CONNECTION, /* parent, child */
    PAGE_MOVE        /* from, to, time */
} StarpuPageKind;

typedef struct {
    StarpuPageKind kind;
    const Text *name;
    int64_t numbers[3];
} StarpuPageEntry;

/* tasks.rec is put together from updates, which the sorter groups by job. Each is a RECORD_RAW
 * whose key is the shard and then JOB_BITS of the job, whose track is the shard, and whose value is
 * its kind. The comments below say what its number and its data are. Later updates override earlier
 * ones, or add to a list. */
enum { JOB_BITS = 40 };

typedef enum {
    UPDATE_MENTION,
    UPDATE_SUBMIT,         /* the time; StarpuSubmitUpdate */
    UPDATE_READY,          /* the time */
    UPDATE_NAME,           /* StarpuNameUpdate */
    UPDATE_MODEL,          /* StarpuNameUpdate */
    UPDATE_PLACE,          /* the line; StarpuNameUpdate */
    UPDATE_EXCLUDE,        /* whether it is */
    UPDATE_DEPENDENCY,     /* the predecessor; StarpuNameUpdate of the label */
    UPDATE_END_DEPENDENCY, /* the predecessor */
    UPDATE_RECURSIVE,      /* whether it is; StarpuParentUpdate */
    UPDATE_LEVEL,          /* the level; StarpuParentUpdate */
    UPDATE_WONT_USE, /* the time; StarpuWontUseUpdate. This is no task, but has a job number */
    /* These have their size in bytes as their number. A UPDATE_RUN discards the earlier updates of
       the other two kinds. */
    UPDATE_RUN,
    UPDATE_BUFFERS,
    UPDATE_PARAMETERS
} StarpuUpdateKind;

typedef struct {
    uint64_t order;
    int64_t priority;
    int64_t iterations[2];
} StarpuSubmitUpdate;

typedef struct {
    const Text *text;
} StarpuNameUpdate;

typedef struct {
    uint64_t parent;
} StarpuParentUpdate;

typedef struct {
    uint64_t handle, order;
} StarpuWontUseUpdate;

typedef struct {
    int64_t start, end;
    uint64_t footprint, kiloflops, tag;
    int32_t worker, node;
    bool has_details;
} StarpuRunUpdate;

typedef struct {
    uint64_t handle, size, mode;
    int64_t numa;
} StarpuBuffer;

#endif
