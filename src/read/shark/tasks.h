/* The tasks of a S.Ha.R.K. recording: their rows, their jobs, and the states that these imply. The
 * interpreter owns the SharkTasks, which owns each SharkTask; only its thread uses them. */
#ifndef READ_SHARK_TASKS_H
#define READ_SHARK_TASKS_H

#include "model/emitter.h"
#include "read/shark/prescan.h"
#include "read/shark/types.h"

enum { JOBS_KEPT = 1024, NO_TIME = -1, NO_PID = -1 };

typedef struct {
    Container *row;
    Track *states, *events[GROUP_CPU];
    ValueId on_cpu;
    uint32_t context;
    int64_t pid;
    bool idle, ended;

    SharkState state;
    int64_t since;
    bool may_be_blocked; /* it seems ready, but may have blocked in a call that has no record */
    uint32_t object;     /* the mutex or semaphore that it last asked for */

    /* Jobs are counted as they are released and as they end. */
    uint64_t released, done;
    uint64_t late;  /* the jobs before this one have missed their deadlines */
    bool started;   /* the oldest job has run */
    bool activated; /* the latest release was an activation, whose job has not run */
    uint64_t released_at_scheduling; /* the `schedulings` when a timer last released a job */
    int64_t *releases; /* a ring of JOBS_KEPT times, reused by the context's next task */

    /* For the records of model/task.h, in which each job is a task: */
    TaskId job;       /* the latest job that has had the CPU */
    uint64_t ordinal; /* which of this task's jobs that is, counting from 1; or 0 */
    bool job_runs;    /* it has a start without an end */
} SharkTask;

typedef struct {
    Emitter *emitter;
    const SharkPrescan *prescan;
    SharkTypes *types;
    Container *system;
    SharkTask *by_slot[SHARK_SLOTS]; /* the latest task of each context */
    GPtrArray *all;                  /* owns the tasks in `by_slot` */
    GHashTable *names;               /* from a name to the number of tasks that have had it */
    unsigned rows;
    unsigned in_state[SHARK_STATE_COUNT]; /* leaves out the idle task */
    bool jobs_hidden;                     /* the tracer hides the records about jobs */
    uint64_t schedulings;                 /* counts the runs of the scheduler, from 1 */
    bool emits_jobs;                      /* as the records of model/task.h */
    uint32_t job_scope;
    uint64_t jobs; /* the number of TaskIds in use */
} SharkTasks;

void shark_tasks_init(SharkTasks *tasks, Emitter *emitter, const SharkPrescan *prescan,
                      SharkTypes *types, Container *system);
void shark_tasks_clear(SharkTasks *tasks);

/* Gives a context a new task and row. If the context had a task, that ends, and its SharkTask is
 * reused. */
SharkTask *shark_task_create(SharkTasks *tasks, uint32_t context, int64_t pid, int64_t time);

/* Creates the task of a context that was in use before the recording began. */
SharkTask *shark_task_adopt(SharkTasks *tasks, uint32_t context);

void shark_task_enter(SharkTasks *tasks, SharkTask *task, SharkState state, int64_t time);

/* The task gets the CPU, or loses it for no reason that is known. */
void shark_task_run(SharkTasks *tasks, SharkTask *task, int64_t time);
void shark_task_leave(SharkTasks *tasks, SharkTask *task, int64_t time);

void shark_task_release(SharkTasks *tasks, SharkTask *task, bool by_timer, int64_t time);
void shark_task_miss(SharkTasks *tasks, SharkTask *task, int64_t time);

/* Returns the job's response time, or NO_TIME if its release is unknown. */
int64_t shark_task_end_job(SharkTasks *tasks, SharkTask *task, int64_t time);

/* Makes ready all tasks that wait for the mutex `object`, or the task that has waited longest for
 * the semaphore `object`. `state` tells which of the two it is. */
void shark_tasks_wake(SharkTasks *tasks, SharkState state, uint32_t object, int64_t time);

/* Call it when the scheduler has chosen the idle task, which shows that the tasks that seemed ready
 * were not. */
void shark_tasks_none_ready(SharkTasks *tasks);

/* Ends all states and jobs, as when records are lost. */
void shark_tasks_forget(SharkTasks *tasks, int64_t time);

/* Returns the task of a context, and creates it if needed. Returns NULL if the number is not a
 * valid context. */
static inline SharkTask *shark_task(SharkTasks *tasks, uint32_t context)
{
    if (G_UNLIKELY(!shark_is_context(context)))
        return NULL;
    SharkTask *task = tasks->by_slot[context / SHARK_CONTEXT_STEP];
    return G_LIKELY(task) ? task : shark_task_adopt(tasks, context);
}

#endif
