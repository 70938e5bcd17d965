#include "read/shark/events.h"

#include "read/shark/tasks.h"

enum { NESTING_MAX = 64, MUTEXES_MAX = 1 << 16, FAMILY_MASK = 0x0f, FAMILY_USER = 9 };

typedef struct {
    Emitter *emitter;
    SharkVocabulary vocabulary;
    SharkTasks tasks;
    Track *states, *events; /* the CPU's */
    int64_t time;
    SharkTask *running; /* or NULL if unknown */
    unsigned depth;     /* of interrupts */
    uint8_t previous;   /* the code of the last record, timers' bookkeeping apart */
    SharkTask *poster;  /* who lost the CPU to a task that waited for a semaphore, just now */
    Map owners;         /* of mutexes, by address */
} Kernel;

/* A point event on the row of `task`, or else on the CPU's. A negative `second` is unknown. */
static inline void mark(Kernel *kernel, SharkTask *task, const SharkRecord *record, int64_t second)
{
    const SharkMark *shown = shark_mark(&kernel->vocabulary, shark_code(record), task != NULL);
    Track *track = task ? schema_lazy_track(kernel->emitter->schema, &task->events[shown->group],
                                            task->row, kernel->vocabulary.groups[shown->group])
                        : kernel->events;
    if (!shown->layout || second < 0) {
        emitter_event(kernel->emitter, track, kernel->time, shown->value, NULL);
        return;
    }
    FieldValue values[] = {{.number = record->par1}, {.number = second}};
    emitter_event(kernel->emitter, track, kernel->time, shown->value,
                  &(Fields){.layout = shown->layout, .values = values + 2 - shown->layout->count});
}

static inline void show_running(Kernel *kernel)
{
    if (kernel->depth > 0)
        return;
    if (G_LIKELY(kernel->running))
        emitter_set(kernel->emitter, kernel->states, kernel->time, kernel->running->on_cpu);
    else
        emitter_clear(kernel->emitter, kernel->states, kernel->time);
}

static void run(Kernel *kernel, SharkTask *task)
{
    if (task && (task != kernel->running || task->state != SHARK_RUNNING)) {
        if (kernel->running)
            shark_task_leave(&kernel->tasks, kernel->running, kernel->time);
        kernel->running = task;
        shark_task_run(&kernel->tasks, task, kernel->time);
    }
    show_running(kernel);
}

static void leave_interrupt(Kernel *kernel)
{
    if (kernel->depth > 0 && --kernel->depth > 0)
        emitter_pop(kernel->emitter, kernel->states, kernel->time);
}

/* The tracer drops the record with which it moves to the next chunk. */
static void end_lost_interrupts(Kernel *kernel)
{
    diag_add(kernel->emitter->schema->diag, DIAG_WARNING, kernel->emitter->location,
             "the end of an interrupt is missing; it is shown as ending here");
    while (kernel->depth > 0)
        leave_interrupt(kernel);
    show_running(kernel);
}

static void enter_interrupt(Kernel *kernel, ValueId value)
{
    bool timer_again = value == kernel->vocabulary.timer && kernel->states->top == value;
    if (G_UNLIKELY(timer_again || kernel->depth == NESTING_MAX))
        end_lost_interrupts(kernel);
    if (kernel->depth++ > 0)
        emitter_push(kernel->emitter, kernel->states, kernel->time, value);
    else
        emitter_set(kernel->emitter, kernel->states, kernel->time, value);
}

static void forget(Kernel *kernel)
{
    shark_tasks_forget(&kernel->tasks, kernel->time);
    emitter_clear(kernel->emitter, kernel->states, kernel->time);
    map_clear(&kernel->owners, NULL);
    kernel->running = kernel->poster = NULL;
    kernel->depth = 0;
    kernel->previous = SHARK_EMPTY;
}

/* Neither a grant nor a wait has a record: a request that waits is followed by the scheduler. */
static void block_requester(Kernel *kernel, bool inherits)
{
    SharkTask *task = kernel->running;
    if (kernel->previous == SHARK_WAIT)
        shark_task_enter(&kernel->tasks, task, SHARK_ON_SEMAPHORE, kernel->time);
    else if (kernel->previous == SHARK_LOCK &&
             (inherits || map_get(&kernel->owners, task->object) != task))
        shark_task_enter(&kernel->tasks, task, SHARK_ON_MUTEX, kernel->time);
}

/* Whether the record before the scheduler's tells why it runs. */
static bool scheduler_has_reason(const Kernel *kernel)
{
    static const uint8_t reasons[] = {SHARK_ACTIVATE, SHARK_RELEASE, SHARK_END_CYCLE, SHARK_OVERRUN,
                                      SHARK_IRQ_END,  SHARK_LOCK,    SHARK_UNLOCK,    SHARK_WAIT};
    return memchr(reasons, kernel->previous, sizeof reasons) != NULL;
}

/* A chunk starts with the scheduler, and the last one gives no reason for that. The record that was
 * lost between them is then taken for an end of cycle, lest the next job pass for this one. */
static void end_lost_job(Kernel *kernel)
{
    if (kernel->depth == 0 && kernel->running && !scheduler_has_reason(kernel))
        shark_task_end_job(&kernel->tasks, kernel->running, kernel->time);
}

/* The running task has called the scheduler, which chose another. If no record tells why, the task
 * may have blocked on something that is not logged, or it may have woken the other. */
static void switch_from_task(Kernel *kernel, bool inherits)
{
    block_requester(kernel, inherits);
    kernel->running->may_be_blocked = !scheduler_has_reason(kernel) && !kernel->poster;
}

/* `task` is to run in place of `chosen`, if that waits for a mutex. */
static void schedule(Kernel *kernel, SharkTask *task, SharkTask *chosen)
{
    bool inherits = chosen && chosen != task;
    kernel->tasks.turn++;
    kernel->poster = task->state == SHARK_ON_SEMAPHORE ? kernel->running : NULL;
    if (kernel->depth == 0 && kernel->running && kernel->running != task)
        switch_from_task(kernel, inherits);
    if (inherits)
        shark_task_enter(&kernel->tasks, chosen, SHARK_ON_MUTEX, kernel->time);
    if (kernel->depth == 0)
        run(kernel, task);
    if (task->idle)
        shark_tasks_none_ready(&kernel->tasks);
}

static void lock(Kernel *kernel, SharkTask *task, uint32_t mutex)
{
    task->object = mutex;
    if (!map_get(&kernel->owners, mutex) && kernel->owners.count < MUTEXES_MAX)
        map_add(&kernel->owners, mutex, task);
}

/* If a task waits, the mutex stays taken, though by whom only the scheduler will tell. */
static void unlock(Kernel *kernel, uint32_t mutex)
{
    unsigned waiting = kernel->tasks.in_state[SHARK_ON_MUTEX];
    shark_tasks_wake(&kernel->tasks, SHARK_ON_MUTEX, mutex, kernel->time);
    if (waiting == kernel->tasks.in_state[SHARK_ON_MUTEX])
        map_remove(&kernel->owners, mutex);
}

/* The kernel logs a post after the scheduler has run, under the name of whoever is to run next. */
static void post(Kernel *kernel, SharkTask *task, const SharkRecord *record)
{
    SharkTask *poster = kernel->previous == SHARK_SCHEDULE ? kernel->poster : NULL;
    if (!poster)
        shark_tasks_wake(&kernel->tasks, SHARK_ON_SEMAPHORE, record->par2, kernel->time);
    mark(kernel, kernel->depth > 0 ? NULL : poster ? poster : task, record, record->par2);
}

/* task_create, or an id that shows that one was missed. */
static void identify(Kernel *kernel, const SharkRecord *record)
{
    bool created = shark_code(record) == SHARK_CREATE;
    int64_t pid = record->type & SHARK_FAST ? NO_PID : (int64_t)record->par2;
    if (!created && (pid == NO_PID || shark_task(&kernel->tasks, record->par1)->pid == pid))
        return;
    SharkTask *task = shark_task_create(&kernel->tasks, record->par1, pid, kernel->time);
    if (task == kernel->running)
        run(kernel, task);
    else if (created)
        shark_task_enter(&kernel->tasks, task, SHARK_WAITING, kernel->time);
}

/* The records about a task that are shown as point events on its row. */
static void handle_task(Kernel *kernel, SharkTask *task, const SharkRecord *record)
{
    SharkTasks *tasks = &kernel->tasks;
    int64_t second = record->par2;
    switch (shark_code(record)) {
    case SHARK_ACTIVATE:
    case SHARK_RELEASE:
        shark_task_release(tasks, task, shark_code(record) == SHARK_RELEASE, kernel->time);
        break;
    case SHARK_END_CYCLE:
        if (G_UNLIKELY(kernel->depth > 0))
            end_lost_interrupts(kernel);
        second = shark_task_end_job(tasks, task, kernel->time);
        break;
    case SHARK_MISS:
        shark_task_miss(tasks, task, kernel->time);
        break;
    case SHARK_END:
        task->ended = true;
        if (task != kernel->running)
            shark_task_enter(tasks, task, SHARK_UNKNOWN, kernel->time);
        break;
    case SHARK_LOCK:
        lock(kernel, task, record->par2);
        break;
    case SHARK_UNLOCK:
        unlock(kernel, record->par2);
        break;
    case SHARK_WAIT:
        task->object = record->par2;
        break;
    case SHARK_POST:
        post(kernel, task, record);
        return;
    case SHARK_INHERIT:
        if (record->par1 == record->par2)
            return;
        break;
    default:
        break;
    }
    mark(kernel, task, record, second);
}

/* The records that are about no task, or fail to name one. */
static void handle_other(Kernel *kernel, const SharkRecord *record)
{
    uint8_t code = shark_code(record);
    const SharkMeaning *meaning = &shark_meanings[code];
    if (!meaning->name || meaning->of_task)
        diag_add(kernel->emitter->schema->diag, DIAG_WARNING, kernel->emitter->location,
                 "record code 0x%02x: %s; it is shown as a point event on the CPU", code,
                 meaning->name ? "it names no context" : "it has no known meaning");
    bool by_application =
        meaning->name &&
        (code == SHARK_IPOINT || ((code & FAMILY_MASK) == FAMILY_USER && code < SHARK_FILTER));
    mark(kernel, by_application && kernel->depth == 0 ? kernel->running : NULL, record,
         code == SHARK_IPOINT ? record->par1 : record->par2);
}

static inline void handle(Kernel *kernel, const SharkRecord *record)
{
    SharkTasks *tasks = &kernel->tasks;
    uint8_t code = shark_code(record);
    switch (code) {
    case SHARK_TIMER_START:
        enter_interrupt(kernel, kernel->vocabulary.timer);
        return;
    case SHARK_IRQ_START:
        enter_interrupt(kernel, shark_irq_value(&kernel->vocabulary, record->par1));
        return;
    case SHARK_TIMER_END:
    case SHARK_IRQ_END:
        leave_interrupt(kernel);
        run(kernel, code == SHARK_TIMER_END ? shark_task(tasks, record->par1) : NULL);
        return;
    case SHARK_START:
        run(kernel, shark_task(tasks, record->par1));
        break;
    case SHARK_FILTER_TASKS:
        tasks->blind = record->par1 != 0;
        shark_tasks_forget(tasks, kernel->time);
        run(kernel, kernel->running);
        break;
    default:
        break;
    }
    if (!shark_meanings[code].of_task || !shark_is_context(record->par1))
        handle_other(kernel, record);
    else if (code == SHARK_SCHEDULE)
        schedule(kernel, shark_task(tasks, record->par1), shark_task(tasks, record->par2));
    else if (code == SHARK_SWITCH)
        run(kernel, shark_task(tasks, record->par1));
    else if (code == SHARK_CREATE || code == SHARK_ID)
        identify(kernel, record);
    else
        handle_task(kernel, shark_task(tasks, record->par1), record);
}

Container *shark_declare_system(Schema *schema)
{
    SharkVocabulary vocabulary;
    shark_vocabulary_init(&vocabulary, schema);
    return schema_container(
        schema, &(Container){.type = vocabulary.system, .alias = "kSystem", .name = "S.Ha.R.K."});
}

unsigned shark_task_count(const Container *system)
{
    return system->children->len - 1; /* all but the CPU */
}

static Kernel *kernel_new(const ReadContext *context, const SharkSurvey *survey, Container *system,
                          Emitter *emitter)
{
    Schema *schema = context->schema;
    Kernel *kernel = g_new0(Kernel, 1);
    SharkVocabulary *vocabulary = &kernel->vocabulary;
    shark_vocabulary_init(vocabulary, schema);
    Container *cpu = schema_container(
        schema,
        &(Container){
            .type = vocabulary->cpu, .parent = system, .alias = "k0", .name = "CPU", .cpu = 1});
    kernel->emitter = emitter;
    kernel->states = schema_track(schema, cpu, vocabulary->cpu_state);
    kernel->events = schema_track(schema, cpu, vocabulary->groups[GROUP_CPU]);
    shark_tasks_init(&kernel->tasks, emitter, survey, vocabulary, system);
    kernel->tasks.emits_jobs = context->wants_tasks;
    kernel->tasks.job_scope = context->first_task_scope;
    return kernel;
}

int64_t shark_interpret(const ReadContext *context, const SharkSurvey *survey, Container *system,
                        SharkCursor *cursor, Emitter *emitter)
{
    g_autofree Kernel *kernel = kernel_new(context, survey, system, emitter);
    emitter->location = &cursor->location;
    while (shark_next(cursor)) {
        uint8_t code = shark_code(&cursor->record);
        if (G_UNLIKELY(cursor->after_gap ||
                       (code == SHARK_START && kernel->previous == SHARK_STOP)))
            forget(kernel);
        cursor->after_gap = false;
        kernel->time = cursor->time;
        if (code == SHARK_TIMER_POST || code == SHARK_TIMER_DELETE)
            continue;
        if (G_UNLIKELY(cursor->location.offset == 0 && code == SHARK_SCHEDULE))
            end_lost_job(kernel);
        handle(kernel, &cursor->record);
        kernel->previous = code;
    }
    forget(kernel);
    shark_tasks_clear(&kernel->tasks);
    emitter->location = NULL;
    return kernel->time;
}
