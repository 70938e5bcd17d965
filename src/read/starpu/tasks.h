/* What the interpreter remembers of every task, since later events may refer to any of them. That
 * takes 20 bytes for each task; everything else goes straight to the side table of tasks.rec. Each
 * interpreter owns its table, and uses it from one thread. */
#ifndef READ_STARPU_TASKS_H
#define READ_STARPU_TASKS_H

#include "read/starpu/interpreter.h"

typedef struct {
    uint32_t submit_order;
    int32_t priority;
    uint32_t iterations; /* see task_iterations() */
    uint32_t name;       /* an index into the rank's names, or 0 */
    uint32_t colour : 24;
    uint32_t known : 1; /* an event has mentioned it, so tasks.rec has a record for it */
    uint32_t internal : 1;
    uint32_t acquisition : 1;
    uint32_t excluded : 1;
    uint32_t ready : 1;    /* it has become ready, and has not ended since */
    uint32_t in_graph : 1; /* a shown task depends on it */
} StarpuTask;

StarpuTaskTable *tasks_new(void);
void tasks_free(StarpuTaskTable *tasks);

StarpuTask *task_get(StarpuInterpreter *interpreter, uint64_t job);

/* NULL if no earlier event was about this job. */
StarpuTask *task_find(const StarpuInterpreter *interpreter, uint64_t job);

/* The iteration and the sub-iteration; -1 is none. */
const int64_t *task_iterations(const StarpuInterpreter *interpreter, const StarpuTask *task);

void task_set_name(StarpuInterpreter *interpreter, uint64_t job, StarpuTask *task,
                   const Text *name);

/* The colour of the task's state. */
uint32_t task_colour(const StarpuInterpreter *interpreter, const StarpuTask *task,
                     const Text *name);

#endif
