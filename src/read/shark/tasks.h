/* The tasks of a S.Ha.R.K. recording: their rows, their jobs, and the states that these imply. */
#ifndef READ_SHARK_TASKS_H
#define READ_SHARK_TASKS_H

#include "model/emitter.h"
#include "read/shark/survey.h"
#include "read/shark/vocabulary.h"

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
    bool may_be_blocked; /* it is SHARK_READY, but left the CPU by a call that has no record */
    uint32_t object;     /* the mutex or semaphore that it last asked for */

    /* Jobs are counted as they are released and as they end. */
    uint64_t released, done;
    uint64_t late;     /* the jobs before this one have missed their deadlines */
    bool started;      /* the oldest job has run */
    bool activated;    /* the latest release was an activation, whose job has not run */
    uint64_t timer_in; /* the turn of the scheduler in which a timer last released a job */
    int64_t *releases; /* a ring of JOBS_KEPT times, which stays with the context */

    /* For the records of model/task.h, in which each job is a task: */
    TaskId job;       /* the latest job that has had the CPU */
    uint64_t ordinal; /* which of this task's jobs that is, counting from 1; or 0 */
    bool job_runs;    /* it has a start without an end */
} SharkTask;

typedef struct {
    Emitter *emitter;
    const SharkSurvey *survey;
    SharkVocabulary *vocabulary;
    Container *system;
    SharkTask *by_slot[SHARK_SLOTS]; /* the latest task of each context */
    GPtrArray *all;                  /* the same */
    GHashTable *names;               /* how many tasks have had each */
    unsigned rows;
    unsigned in_state[SHARK_STATE_COUNT]; /* leaves out the idle task */
    bool blind;                           /* the tracer hides the records about jobs */
    uint64_t turn;                        /* counts the runs of the scheduler, from 1 */
    bool emits_jobs;                      /* as the records of model/task.h */
    uint32_t job_scope;
    uint64_t jobs; /* the number of TaskIds in use */
} SharkTasks;

void shark_tasks_init(SharkTasks *tasks, Emitter *emitter, const SharkSurvey *survey,
                      SharkVocabulary *vocabulary, Container *system);
void shark_tasks_clear(SharkTasks *tasks);

/* Gives a context a new task and row. A task that it had ends, and the pointer stays the same. */
SharkTask *shark_task_create(SharkTasks *tasks, uint32_t context, int64_t pid, int64_t time);

/* For a context that was in use before the recording began. */
SharkTask *shark_task_adopt(SharkTasks *tasks, uint32_t context);

void shark_task_enter(SharkTasks *tasks, SharkTask *task, SharkState state, int64_t time);

/* The task gets the CPU, or loses it for no reason that is known. */
void shark_task_run(SharkTasks *tasks, SharkTask *task, int64_t time);
void shark_task_leave(SharkTasks *tasks, SharkTask *task, int64_t time);

void shark_task_release(SharkTasks *tasks, SharkTask *task, bool by_timer, int64_t time);
void shark_task_miss(SharkTasks *tasks, SharkTask *task, int64_t time);

/* Returns the job's response time, or NO_TIME if its release is unknown. */
int64_t shark_task_end_job(SharkTasks *tasks, SharkTask *task, int64_t time);

/* Makes ready all who wait for a mutex, or the first who waits for a semaphore. */
void shark_tasks_wake(SharkTasks *tasks, SharkState state, uint32_t object, int64_t time);

/* The scheduler has chosen the idle task, so those that seemed ready were not. */
void shark_tasks_none_ready(SharkTasks *tasks);

/* Ends all states and jobs, as when records are lost. */
void shark_tasks_forget(SharkTasks *tasks, int64_t time);

/* NULL if `context` is none. */
static inline SharkTask *shark_task(SharkTasks *tasks, uint32_t context)
{
    if (G_UNLIKELY(!shark_is_context(context)))
        return NULL;
    SharkTask *task = tasks->by_slot[context / SHARK_CONTEXT_STEP];
    return G_LIKELY(task) ? task : shark_task_adopt(tasks, context);
}

#endif
