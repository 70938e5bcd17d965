#include "read/shark/tasks.h"

#include <inttypes.h>

enum { TASKS_MAX = 250000 };

static void task_free(void *data)
{
    SharkTask *task = data;
    g_free(task->releases);
    g_free(task);
}

void shark_tasks_init(SharkTasks *tasks, Emitter *emitter, const SharkPrescan *prescan,
                      SharkTypes *types, Container *system)
{
    *tasks = (SharkTasks){.emitter = emitter,
                          .prescan = prescan,
                          .types = types,
                          .system = system,
                          .all = g_ptr_array_new_with_free_func(task_free),
                          .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .schedulings = 1};
}

void shark_tasks_clear(SharkTasks *tasks)
{
    g_ptr_array_unref(tasks->all);
    g_hash_table_unref(tasks->names);
}

static char *task_name(SharkTasks *tasks, const SharkTask *task)
{
    char *name = task->idle ? g_strdup_printf("idle (ctx %u)", task->context)
                 : task->pid == NO_PID
                     ? g_strdup_printf("ctx %u", task->context)
                     : g_strdup_printf("task %" PRId64 " (ctx %u)", task->pid, task->context);
    guint use = GPOINTER_TO_UINT(g_hash_table_lookup(tasks->names, name)) + 1;
    char *unique = use == 1 ? g_strdup(name) : g_strdup_printf("%s #%u", name, use);
    g_hash_table_insert(tasks->names, name, GUINT_TO_POINTER(use));
    return unique;
}

SharkTask *shark_task_create(SharkTasks *tasks, uint32_t context, int64_t pid, int64_t time)
{
    Schema *schema = tasks->emitter->schema;
    SharkTask **slot = &tasks->by_slot[context / SHARK_CONTEXT_STEP];
    if (*slot) {
        shark_task_enter(tasks, *slot, SHARK_UNKNOWN, time);
    } else {
        *slot = g_new(SharkTask, 1);
        (*slot)->releases = g_new(int64_t, JOBS_KEPT);
        g_ptr_array_add(tasks->all, *slot);
    }
    if (++tasks->rows > TASKS_MAX)
        diag_fail(schema->diag, T2P_ERROR_FAILED, "%s: the trace has more than %d tasks, the limit",
                  tasks->emitter->location->path, TASKS_MAX);
    SharkTask *task = *slot;
    *task = (SharkTask){.context = context,
                        .pid = pid,
                        .idle = context == SHARK_IDLE_CONTEXT && !tasks->prescan->idle_works,
                        .releases = task->releases};
    g_autofree char *name = task_name(tasks, task);
    g_autofree char *alias = g_strdup_printf("k%u", tasks->rows);
    int64_t order = task->idle ? INT64_MAX : context;
    task->row = schema_container(schema, &(Container){.type = tasks->types->task,
                                                      .parent = tasks->system,
                                                      .alias = alias,
                                                      .name = name,
                                                      .order = order,
                                                      .cpu = 1,
                                                      .tid = context,
                                                      .has_tid = true,
                                                      .is_worker = !task->idle});
    task->states = schema_track(schema, task->row, tasks->types->task_state);
    task->on_cpu =
        shark_task_value(tasks->types, name, pid == NO_PID ? context : (uint32_t)pid, task->idle);
    return task;
}

SharkTask *shark_task_adopt(SharkTasks *tasks, uint32_t context)
{
    const SharkIdentity *identity = &tasks->prescan->identities[context / SHARK_CONTEXT_STEP];
    return shark_task_create(tasks, context, identity->predates ? (int64_t)identity->pid : NO_PID,
                             0);
}

static inline void emit_state(SharkTasks *tasks, SharkTask *task)
{
    SharkState shown = task->state;
    bool late = task->done < task->late;
    if (shown == SHARK_RUNNING)
        shown = task->idle ? SHARK_IDLING : late ? SHARK_RUNNING_LATE : shown;
    else if (shown == SHARK_READY && task->may_be_blocked && !task->idle)
        shown = late ? SHARK_UNSURE_LATE : SHARK_UNSURE;
    else if (shown == SHARK_READY && late)
        shown = SHARK_READY_LATE;
    if (G_UNLIKELY(shown == SHARK_UNKNOWN))
        emitter_clear(tasks->emitter, task->states, task->since);
    else
        emitter_set(tasks->emitter, task->states, task->since, tasks->types->states[shown]);
}

/* Whether the task's state has not been emitted yet. Many ways to block leave no record, so a ready
 * state is emitted only when it ends and is known to be true. */
static inline bool is_deferred(const SharkTask *task)
{
    return task->state == SHARK_READY && !task->idle;
}

/* The release time of the oldest job that has not ended, or NO_TIME if that is unknown. */
static int64_t oldest_release(const SharkTask *task)
{
    return task->released - task->done <= JOBS_KEPT ? task->releases[task->done % JOBS_KEPT]
                                                    : NO_TIME;
}

/* A job is submitted and ready at its release. That is emitted only when the job first runs,
 * because the kernel may yet skip the job or release it anew. */
static void submit_job(SharkTasks *tasks, SharkTask *task)
{
    task->job = task_id(tasks->job_scope, tasks->jobs++);
    task->ordinal = task->done + 1;
    int64_t release = oldest_release(task);
    if (release == NO_TIME)
        return;
    emitter_task(tasks->emitter, tasks->system, release, task->job, TASK_SUBMITTED, 0);
    emitter_task(tasks->emitter, tasks->system, release, task->job, TASK_READY, 0);
}

/* Emits the end and the start that a change of the task's state or jobs implies. A job runs until
 * its task leaves the CPU or goes on to the next job. */
static void emit_job_steps(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    bool runs = task->state == SHARK_RUNNING && !task->idle;
    bool is_new = runs && task->done < task->released && task->ordinal != task->done + 1;
    if (task->job_runs && (!runs || is_new))
        emitter_task(tasks->emitter, task->row, time, task->job, TASK_ENDED, 0);
    if (is_new)
        submit_job(tasks, task);
    if (is_new || (runs && !task->job_runs))
        emitter_task(tasks->emitter, task->row, time, task->job, TASK_STARTED, task->on_cpu);
    task->job_runs = runs;
}

static inline void update_job(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    if (G_UNLIKELY(tasks->emits_jobs))
        emit_job_steps(tasks, task, time);
}

static inline void change(SharkTasks *tasks, SharkTask *task, SharkState state, int64_t time)
{
    tasks->in_state[task->state] -= !task->idle;
    tasks->in_state[state] += !task->idle;
    task->state = state;
    task->may_be_blocked &= state == SHARK_READY;
    task->since = time;
    if (!is_deferred(task))
        emit_state(tasks, task);
    update_job(tasks, task, time);
}

void shark_task_enter(SharkTasks *tasks, SharkTask *task, SharkState state, int64_t time)
{
    if (is_deferred(task))
        emit_state(tasks, task);
    change(tasks, task, state, time);
}

static void add_job(SharkTask *task, int64_t release)
{
    task->releases[task->released++ % JOBS_KEPT] = release;
}

void shark_task_run(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    if (task->done == task->released)
        add_job(task, NO_TIME);
    task->started = true;
    task->activated = false;
    shark_task_enter(tasks, task, SHARK_RUNNING, time);
}

void shark_task_leave(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    SharkState state = task->done < task->released ? SHARK_READY : SHARK_WAITING;
    if (task->state == SHARK_RUNNING)
        change(tasks, task, task->ended || tasks->jobs_hidden ? SHARK_UNKNOWN : state, time);
}

/* EDF and RM log the first job of a task both as an activation and as a release, in either order.
 * If the task has an offset, the release comes later and is the true one. */
void shark_task_release(SharkTasks *tasks, SharkTask *task, bool by_timer, int64_t time)
{
    if (task->ended || (!by_timer && task->released_at_scheduling == tasks->schedulings))
        return;
    if (by_timer && task->activated) {
        task->released--;
        if (is_deferred(task) && task->done == task->released)
            change(tasks, task, SHARK_WAITING, task->since);
    }
    add_job(task, time);
    task->activated = !by_timer;
    if (by_timer)
        task->released_at_scheduling = tasks->schedulings;
    if (task->state == SHARK_WAITING || task->state == SHARK_UNKNOWN)
        change(tasks, task, SHARK_READY, time);
    update_job(tasks, task, time);
}

/* The kernel checks only the deadline of the latest job. If that is missed, all earlier pending
 * jobs are late too. */
void shark_task_miss(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    if (task->done == task->released)
        add_job(task, NO_TIME);
    if (is_deferred(task))
        emit_state(tasks, task);
    task->late = task->released;
    change(tasks, task, task->state, time);
}

int64_t shark_task_end_job(SharkTasks *tasks, SharkTask *task, int64_t time)
{
    uint64_t pending = task->released - task->done;
    task->started = task->activated = false;
    if (pending == 0)
        return NO_TIME;
    int64_t release = oldest_release(task);
    /* The late jobs are over, and the task continues with one that is on time. */
    if (++task->done == task->late && pending > 1 && task->state == SHARK_RUNNING)
        change(tasks, task, SHARK_RUNNING, time);
    update_job(tasks, task, time);
    return release == NO_TIME ? NO_TIME : time - release;
}

void shark_tasks_wake(SharkTasks *tasks, SharkState state, uint32_t object, int64_t time)
{
    SharkTask *first = NULL;
    for (guint i = 0; i < tasks->all->len && tasks->in_state[state] > 0; i++) {
        SharkTask *task = tasks->all->pdata[i];
        if (task->state != state || task->object != object)
            continue;
        if (state == SHARK_ON_MUTEX)
            change(tasks, task, SHARK_READY, time);
        else if (!first || task->since < first->since)
            first = task;
    }
    if (first)
        change(tasks, first, SHARK_READY, time);
}

static void drop_jobs(SharkTask *task)
{
    task->done = task->released;
    task->started = task->activated = false;
}

/* A job that has not started by now is one that the kernel skipped. */
void shark_tasks_none_ready(SharkTasks *tasks)
{
    for (guint i = 0; i < tasks->all->len && tasks->in_state[SHARK_READY] > 0; i++) {
        SharkTask *task = tasks->all->pdata[i];
        if (!is_deferred(task))
            continue;
        if (!task->started)
            drop_jobs(task);
        change(tasks, task, task->started ? SHARK_SUSPENDED : SHARK_WAITING, task->since);
    }
}

void shark_tasks_forget(SharkTasks *tasks, int64_t time)
{
    for (guint i = 0; i < tasks->all->len; i++) {
        shark_task_enter(tasks, tasks->all->pdata[i], SHARK_UNKNOWN, time);
        drop_jobs(tasks->all->pdata[i]);
    }
}
