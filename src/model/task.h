/* The task graph: when each task was submitted, became ready and ran, and what it depends on.
 *
 * The states on a row show tasks by name only. These records give them identities, so that an
 * analysis can follow dependencies or count the tasks that were ready. A reader emits the steps
 * that its format records, with emitter_task(), and only if ReadContext.wants_tasks is set.
 *
 * A node that never runs stands for anything else through which tasks depend on each other, such as
 * a StarPU tag or a message. A task that is paused or runs on several workers has several
 * starts. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "model/record.h"

/* A scope and a number in it. A scope is a range of numbers that the runtime counts through, such
 * as the jobs of one rank. Analyses keep tasks in arrays, so the numbers should be dense. */
typedef uint64_t TaskId;

enum { TASK_NUMBER_BITS = 40, TASK_SCOPES_MAX = 1 << 23 };

static inline TaskId task_id(uint32_t scope, uint64_t number)
{
    return (uint64_t)scope << TASK_NUMBER_BITS | number % ((uint64_t)1 << TASK_NUMBER_BITS);
}

static inline uint32_t task_scope(TaskId task)
{
    return (uint32_t)(task >> TASK_NUMBER_BITS);
}

static inline uint64_t task_number(TaskId task)
{
    return task % ((uint64_t)1 << TASK_NUMBER_BITS);
}

typedef enum {
    TASK_SUBMITTED,
    TASK_READY,   /* its dependencies are met, and the scheduler may run it */
    TASK_STARTED, /* the record's `value` is the ValueId of the state that shows it */
    TASK_ENDED,   /* or paused */
    TASK_DEPENDS  /* it cannot start before `predecessor` has ended */
} TaskStep;

/* The data of a RECORD_TASK. Only TASK_DEPENDS has the second word. */
typedef struct {
    uint32_t step;      /* a TaskStep */
    uint32_t container; /* the id of the worker for a start or an end, and else of the process */
    TaskId predecessor;
} TaskData;

static inline TaskData record_task(const Record *record)
{
    TaskData task = {0};
    memcpy(&task, record->data, sizeof(uint64_t));
    task.predecessor = record->words > 1 ? record->data[1] : 0;
    return task;
}

#endif
