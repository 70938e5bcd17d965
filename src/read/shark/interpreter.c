#include "read/shark/interpreter.h"

#include "read/shark/tasks.h"

enum { NESTING_MAX = 64, MUTEXES_MAX = 1 << 16, FAMILY_MASK = 0x0f, FAMILY_USER = 9 };

typedef struct {
    Emitter *emitter;
    SharkTypes types;
    SharkTasks tasks;
    Track *states, *events; /* the CPU's */
    int64_t time;
    SharkTask *running; /* or NULL if unknown */
    unsigned depth;     /* of interrupts */
    uint8_t previous;   /* the code of the last record, except timer_post and timer_delete */
    SharkTask *poster;  /* the task that has just lost the CPU to one that waited on a semaphore */
    Map owners;         /* of mutexes, by address */
} SharkInterpreter;

/* Emits a point event on the row of `task`, or on the CPU's if that is NULL. `second` is the value
 * of the last field, or is negative if that is unknown. */
static inline void emit_event(SharkInterpreter *interpreter, SharkTask *task,
                              const SharkRecord *record, int64_t second)
{
    const SharkEvent *event = shark_event(&interpreter->types, shark_code(record), task != NULL);
    Track *track =
        task ? schema_lazy_track(interpreter->emitter->schema, &task->events[event->group],
                                 task->row, interpreter->types.groups[event->group])
             : interpreter->events;
    if (!event->layout || second < 0) {
        emitter_event(interpreter->emitter, track, interpreter->time, event->value, NULL);
        return;
    }
    FieldValue values[] = {{.number = record->par1}, {.number = second}};
    emitter_event(interpreter->emitter, track, interpreter->time, event->value,
                  &(Fields){.layout = event->layout, .values = values + 2 - event->layout->count});
}

static inline void show_running(SharkInterpreter *interpreter)
{
    if (interpreter->depth > 0)
        return;
    if (G_LIKELY(interpreter->running))
        emitter_set(interpreter->emitter, interpreter->states, interpreter->time,
                    interpreter->running->on_cpu);
    else
        emitter_clear(interpreter->emitter, interpreter->states, interpreter->time);
}

static void run(SharkInterpreter *interpreter, SharkTask *task)
{
    if (task && (task != interpreter->running || task->state != SHARK_RUNNING)) {
        if (interpreter->running)
            shark_task_leave(&interpreter->tasks, interpreter->running, interpreter->time);
        interpreter->running = task;
        shark_task_run(&interpreter->tasks, task, interpreter->time);
    }
    show_running(interpreter);
}

static void leave_interrupt(SharkInterpreter *interpreter)
{
    if (interpreter->depth > 0 && --interpreter->depth > 0)
        emitter_pop(interpreter->emitter, interpreter->states, interpreter->time);
}

/* The tracer drops the record with which it moves to the next chunk. */
static void end_lost_interrupts(SharkInterpreter *interpreter)
{
    diag_add(interpreter->emitter->schema->diag, DIAG_WARNING, interpreter->emitter->location,
             "the end of an interrupt is missing; it is shown as ending here");
    while (interpreter->depth > 0)
        leave_interrupt(interpreter);
    show_running(interpreter);
}

static void enter_interrupt(SharkInterpreter *interpreter, ValueId value)
{
    bool timer_again = value == interpreter->types.timer && interpreter->states->top == value;
    if (G_UNLIKELY(timer_again || interpreter->depth == NESTING_MAX))
        end_lost_interrupts(interpreter);
    if (interpreter->depth++ > 0)
        emitter_push(interpreter->emitter, interpreter->states, interpreter->time, value);
    else
        emitter_set(interpreter->emitter, interpreter->states, interpreter->time, value);
}

static void reset_state(SharkInterpreter *interpreter)
{
    shark_tasks_forget(&interpreter->tasks, interpreter->time);
    emitter_clear(interpreter->emitter, interpreter->states, interpreter->time);
    map_clear(&interpreter->owners, NULL);
    interpreter->running = interpreter->poster = NULL;
    interpreter->depth = 0;
    interpreter->previous = SHARK_EMPTY;
}

/* The kernel logs the request for a mutex or semaphore, but not its outcome. A request that is
 * directly followed by a switch to another task has blocked. */
static void block_requester(SharkInterpreter *interpreter, bool inherits)
{
    SharkTask *task = interpreter->running;
    if (interpreter->previous == SHARK_WAIT)
        shark_task_enter(&interpreter->tasks, task, SHARK_ON_SEMAPHORE, interpreter->time);
    else if (interpreter->previous == SHARK_LOCK &&
             (inherits || map_get(&interpreter->owners, task->object) != task))
        shark_task_enter(&interpreter->tasks, task, SHARK_ON_MUTEX, interpreter->time);
}

/* Whether the record before the scheduler's tells why it runs. */
static bool scheduler_has_reason(const SharkInterpreter *interpreter)
{
    static const uint8_t reasons[] = {SHARK_ACTIVATE, SHARK_RELEASE, SHARK_END_CYCLE, SHARK_OVERRUN,
                                      SHARK_IRQ_END,  SHARK_LOCK,    SHARK_UNLOCK,    SHARK_WAIT};
    return memchr(reasons, interpreter->previous, sizeof reasons) != NULL;
}

/* Handles a chunk that starts with a record of the scheduler. If the previous chunk gives no reason
 * for it, the record that the tracer dropped between them is taken to be an end of cycle. Otherwise
 * the next job would be counted as part of this one. */
static void end_lost_job(SharkInterpreter *interpreter)
{
    if (interpreter->depth == 0 && interpreter->running && !scheduler_has_reason(interpreter))
        shark_task_end_job(&interpreter->tasks, interpreter->running, interpreter->time);
}

/* The running task has called the scheduler, which chose another. If no record tells why, the task
 * may have blocked on something that is not logged, or it may have woken the other. */
static void switch_from_task(SharkInterpreter *interpreter, bool inherits)
{
    block_requester(interpreter, inherits);
    interpreter->running->may_be_blocked =
        !scheduler_has_reason(interpreter) && !interpreter->poster;
}

/* The scheduler runs `task`. If it chose a different task, then `chosen` waits for a mutex and
 * `task` has inherited its priority. */
static void schedule(SharkInterpreter *interpreter, SharkTask *task, SharkTask *chosen)
{
    bool inherits = chosen && chosen != task;
    interpreter->tasks.schedulings++;
    interpreter->poster = task->state == SHARK_ON_SEMAPHORE ? interpreter->running : NULL;
    if (interpreter->depth == 0 && interpreter->running && interpreter->running != task)
        switch_from_task(interpreter, inherits);
    if (inherits)
        shark_task_enter(&interpreter->tasks, chosen, SHARK_ON_MUTEX, interpreter->time);
    if (interpreter->depth == 0)
        run(interpreter, task);
    if (task->idle)
        shark_tasks_none_ready(&interpreter->tasks);
}

static void lock(SharkInterpreter *interpreter, SharkTask *task, uint32_t mutex)
{
    task->object = mutex;
    if (!map_get(&interpreter->owners, mutex) && interpreter->owners.count < MUTEXES_MAX)
        map_add(&interpreter->owners, mutex, task);
}

/* If a task waits for the mutex, it stays locked. The scheduler's next records show which task gets
 * it. */
static void unlock(SharkInterpreter *interpreter, uint32_t mutex)
{
    unsigned waiting = interpreter->tasks.in_state[SHARK_ON_MUTEX];
    shark_tasks_wake(&interpreter->tasks, SHARK_ON_MUTEX, mutex, interpreter->time);
    if (waiting == interpreter->tasks.in_state[SHARK_ON_MUTEX])
        map_remove(&interpreter->owners, mutex);
}

/* The kernel logs a post after the scheduler has run, with the context of the task that runs next
 * rather than that of the task that posted. */
static void post(SharkInterpreter *interpreter, SharkTask *task, const SharkRecord *record)
{
    SharkTask *poster = interpreter->previous == SHARK_SCHEDULE ? interpreter->poster : NULL;
    if (!poster)
        shark_tasks_wake(&interpreter->tasks, SHARK_ON_SEMAPHORE, record->par2, interpreter->time);
    emit_event(interpreter,
               interpreter->depth > 0 ? NULL
               : poster               ? poster
                                      : task,
               record, record->par2);
}

/* Creates a task for a task_create record, or for an id record whose pid shows that a task_create
 * was lost. */
static void identify(SharkInterpreter *interpreter, const SharkRecord *record)
{
    bool created = shark_code(record) == SHARK_CREATE;
    int64_t pid = record->type & SHARK_FAST ? NO_PID : (int64_t)record->par2;
    if (!created && (pid == NO_PID || shark_task(&interpreter->tasks, record->par1)->pid == pid))
        return;
    SharkTask *task = shark_task_create(&interpreter->tasks, record->par1, pid, interpreter->time);
    if (task == interpreter->running)
        run(interpreter, task);
    else if (created)
        shark_task_enter(&interpreter->tasks, task, SHARK_WAITING, interpreter->time);
}

/* Handles the records about a task that are shown as point events on its row. */
static void handle_task(SharkInterpreter *interpreter, SharkTask *task, const SharkRecord *record)
{
    SharkTasks *tasks = &interpreter->tasks;
    int64_t second = record->par2;
    switch (shark_code(record)) {
    case SHARK_ACTIVATE:
    case SHARK_RELEASE:
        shark_task_release(tasks, task, shark_code(record) == SHARK_RELEASE, interpreter->time);
        break;
    case SHARK_END_CYCLE:
        if (G_UNLIKELY(interpreter->depth > 0))
            end_lost_interrupts(interpreter);
        second = shark_task_end_job(tasks, task, interpreter->time);
        break;
    case SHARK_MISS:
        shark_task_miss(tasks, task, interpreter->time);
        break;
    case SHARK_END:
        task->ended = true;
        if (task != interpreter->running)
            shark_task_enter(tasks, task, SHARK_UNKNOWN, interpreter->time);
        break;
    case SHARK_LOCK:
        lock(interpreter, task, record->par2);
        break;
    case SHARK_UNLOCK:
        unlock(interpreter, record->par2);
        break;
    case SHARK_WAIT:
        task->object = record->par2;
        break;
    case SHARK_POST:
        post(interpreter, task, record);
        return;
    case SHARK_INHERIT:
        if (record->par1 == record->par2)
            return;
        break;
    default:
        break;
    }
    emit_event(interpreter, task, record, second);
}

/* Handles the records that are not about a task, or that lack a valid context. */
static void handle_other(SharkInterpreter *interpreter, const SharkRecord *record)
{
    uint8_t code = shark_code(record);
    const SharkCodeInfo *info = &shark_codes[code];
    if (!info->name || info->of_task)
        diag_add(interpreter->emitter->schema->diag, DIAG_WARNING, interpreter->emitter->location,
                 "record code 0x%02x: %s; it is shown as a point event on the CPU", code,
                 info->name ? "it names no context" : "it has no known meaning");
    bool by_application =
        info->name &&
        (code == SHARK_IPOINT || ((code & FAMILY_MASK) == FAMILY_USER && code < SHARK_FILTER));
    emit_event(interpreter, by_application && interpreter->depth == 0 ? interpreter->running : NULL,
               record, code == SHARK_IPOINT ? record->par1 : record->par2);
}

static inline void handle(SharkInterpreter *interpreter, const SharkRecord *record)
{
    SharkTasks *tasks = &interpreter->tasks;
    uint8_t code = shark_code(record);
    switch (code) {
    case SHARK_TIMER_START:
        enter_interrupt(interpreter, interpreter->types.timer);
        return;
    case SHARK_IRQ_START:
        enter_interrupt(interpreter, shark_irq_value(&interpreter->types, record->par1));
        return;
    case SHARK_TIMER_END:
    case SHARK_IRQ_END:
        leave_interrupt(interpreter);
        run(interpreter, code == SHARK_TIMER_END ? shark_task(tasks, record->par1) : NULL);
        return;
    case SHARK_START:
        run(interpreter, shark_task(tasks, record->par1));
        break;
    case SHARK_FILTER_TASKS:
        tasks->jobs_hidden = record->par1 != 0;
        shark_tasks_forget(tasks, interpreter->time);
        run(interpreter, interpreter->running);
        break;
    default:
        break;
    }
    if (!shark_codes[code].of_task || !shark_is_context(record->par1))
        handle_other(interpreter, record);
    else if (code == SHARK_SCHEDULE)
        schedule(interpreter, shark_task(tasks, record->par1), shark_task(tasks, record->par2));
    else if (code == SHARK_SWITCH)
        run(interpreter, shark_task(tasks, record->par1));
    else if (code == SHARK_CREATE || code == SHARK_ID)
        identify(interpreter, record);
    else
        handle_task(interpreter, shark_task(tasks, record->par1), record);
}

Container *shark_declare_system(Schema *schema)
{
    SharkTypes types;
    shark_types_init(&types, schema);
    return schema_container(
        schema, &(Container){.type = types.system, .alias = "kSystem", .name = "S.Ha.R.K."});
}

unsigned shark_task_count(const Container *system)
{
    return system->children->len - 1; /* all but the CPU */
}

static SharkInterpreter *interpreter_new(const ReadContext *context, const SharkPrescan *prescan,
                                         Container *system, Emitter *emitter)
{
    Schema *schema = context->schema;
    SharkInterpreter *interpreter = g_new0(SharkInterpreter, 1);
    SharkTypes *types = &interpreter->types;
    shark_types_init(types, schema);
    Container *cpu = schema_container(
        schema,
        &(Container){.type = types->cpu, .parent = system, .alias = "k0", .name = "CPU", .cpu = 1});
    interpreter->emitter = emitter;
    interpreter->states = schema_track(schema, cpu, types->cpu_state);
    interpreter->events = schema_track(schema, cpu, types->groups[GROUP_CPU]);
    shark_tasks_init(&interpreter->tasks, emitter, prescan, types, system);
    interpreter->tasks.emits_jobs = context->wants_tasks;
    interpreter->tasks.job_scope = context->first_task_scope;
    return interpreter;
}

int64_t shark_interpret(const ReadContext *context, const SharkPrescan *prescan, Container *system,
                        SharkCursor *cursor, Emitter *emitter)
{
    g_autofree SharkInterpreter *interpreter = interpreter_new(context, prescan, system, emitter);
    emitter->location = &cursor->location;
    while (shark_next(cursor)) {
        uint8_t code = shark_code(&cursor->record);
        if (G_UNLIKELY(cursor->after_gap ||
                       (code == SHARK_START && interpreter->previous == SHARK_STOP)))
            reset_state(interpreter);
        cursor->after_gap = false;
        interpreter->time = cursor->time;
        if (code == SHARK_TIMER_POST || code == SHARK_TIMER_DELETE)
            continue;
        if (G_UNLIKELY(cursor->location.offset == 0 && code == SHARK_SCHEDULE))
            end_lost_job(interpreter);
        handle(interpreter, &cursor->record);
        interpreter->previous = code;
    }
    reset_state(interpreter);
    shark_tasks_clear(&interpreter->tasks);
    emitter->location = NULL;
    return interpreter->time;
}
