/* What the interpreter notes for each side file. Times are those of the trace, in nanoseconds. */
#ifndef READ_STARPU_SIDE_ENTRIES_H
#define READ_STARPU_SIDE_ENTRIES_H

#include "read/starpu/messages.h"

/* trace.rec. Without `who` it is an event of the program, and `what` is its text. */
typedef struct {
    int64_t time;
    const Text *what; /* see state_heading() */
    const Text *who;
} StateChange;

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
} DagKind;

typedef struct {
    DagKind kind;
    uint32_t colour;
    uint64_t a, b;
    const Text *text;
    uint64_t tag;
} DagEntry;

/* data.rec. StarPU logs at most five coordinates. */
enum { DIMENSIONS_MAX = 5 };

typedef struct {
    uint64_t handle, serial, size, parent;
    int64_t max_size, tag;
    const Text *name, *description;
    uint64_t coordinates[DIMENSIONS_MAX];
    uint32_t dimensions;
    int32_t home, owner;
} Datum;

/* comms.rec */
typedef struct {
    Message send, receive;
    int64_t start;
    const Text *sender, *receiver; /* prefixes */
} MessageEntry;

/* sched_tasks.rec */
typedef struct {
    int64_t time;
    uint64_t job;
    int32_t priority;
    bool pushed;
} QueueEntry;

/* papi.rec */
typedef struct {
    uint64_t job;
    int64_t value;
    uint32_t code;
} PapiEntry;

/* activity.data */
typedef enum {
    ACTIVITY_NAME,
    ACTIVITY_PERIOD_ENDED, /* numbers: its length, the time in tasks, the time asleep */
    ACTIVITY_READY,        /* this and the next two: the new value */
    ACTIVITY_SUBMITTED,
    ACTIVITY_PROFILING
} ActivityKind;

typedef struct {
    ActivityKind kind;
    int32_t worker;
    int64_t time;
    union {
        const Text *name;
        int64_t numbers[3];
    };
} ActivityEntry;

/* distrib.data */
typedef struct {
    const Text *name;
    uint64_t size;
    int64_t length;
    uint32_t footprint;
    int32_t worker;
} DistributionEntry;

/* trace.html */
typedef enum {
    PAGE_WORKER,     /* numbers: its tasks, its time in them, the length of the run */
    PAGE_COMPONENT,  /* its number */
    PAGE_CONNECTION, /* parent, child */
    PAGE_MOVE        /* from, to, time */
} PageKind;

typedef struct {
    PageKind kind;
    const Text *name;
    int64_t numbers[3];
} PageEntry;

/* tasks.rec is put together from facts, which the sorter groups by job. Each is a record with a
 * number and data. Later facts override earlier ones, or add to a list. */
typedef enum {
    FACT_MENTION,
    FACT_SUBMIT,         /* the time; SubmitFact */
    FACT_READY,          /* the time */
    FACT_NAME,           /* NameFact */
    FACT_MODEL,          /* NameFact */
    FACT_PLACE,          /* the line; NameFact */
    FACT_EXCLUDE,        /* whether it is */
    FACT_DEPENDENCY,     /* the predecessor; NameFact of the label */
    FACT_END_DEPENDENCY, /* the predecessor */
    FACT_RECURSIVE,      /* whether it is; ParentFact */
    FACT_LEVEL,          /* the level; ParentFact */
    FACT_WONT_USE,       /* the time; WontUseFact. This is no task, but has a job number */
    /* These have their size in bytes as their number. A run starts the other two afresh. */
    FACT_RUN,
    FACT_BUFFERS,
    FACT_PARAMETERS
} FactKind;

typedef struct {
    uint64_t order;
    int64_t priority;
    int64_t iterations[2];
} SubmitFact;

typedef struct {
    const Text *text;
} NameFact;

typedef struct {
    uint64_t parent;
} ParentFact;

typedef struct {
    uint64_t handle, order;
} WontUseFact;

typedef struct {
    int64_t start, end;
    uint64_t footprint, kiloflops, tag;
    int32_t worker, node;
    bool has_details;
} RunFact;

typedef struct {
    uint64_t handle, size, mode;
    int64_t numa;
} Buffer;

#endif
