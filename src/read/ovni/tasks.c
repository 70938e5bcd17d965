/* Tasks, their types and their bodies. No event says that a task will never run again, so each
 * task keeps one 32-bit word until the loom has been interpreted. */
#include "read/ovni/slots.h"

/* A task's word has these flags, and above them one more than the index of its type. A word of 0
 * means that the task does not exist. */
enum { BUSY = 1, DONE = 2, PARALLEL = 4, TYPE_SHIFT = 3, PAGE_WORDS = 16 };

/* What the current task event applies to. */
typedef struct {
    OvniInterpreter *interpreter;
    OvniThread *thread;
    OvniModelId model;
    const OvniTaskModel *task_model;
    OvniTaskTable *tasks;
} OvniTaskContext;

void tasks_clear(OvniTaskTable *tasks)
{
    g_clear_pointer(&tasks->types, g_ptr_array_unref);
    map_clear(&tasks->type_positions, NULL);
    map_clear(&tasks->pages, NULL);
    arena_clear(&tasks->arena);
}

/* The word of a body or, if `body` is 0, of the task. Runtimes number tasks consecutively, so
 * neighbours share a page. */
static inline uint32_t *task_word(OvniTaskTable *tasks, uint32_t task, uint32_t body)
{
    uint64_t key = (uint64_t)body << 32 | task / PAGE_WORDS;
    uint32_t *page = map_get(&tasks->pages, key);
    if (G_UNLIKELY(!page)) {
        page = arena_allocate(&tasks->arena, PAGE_WORDS * sizeof *page);
        map_add(&tasks->pages, key, page);
    }
    return &page[task % PAGE_WORDS];
}

static uint32_t type_add(const OvniTaskContext *c, uint64_t id, const char *label)
{
    OvniTaskTable *tasks = c->tasks;
    if (!tasks->types)
        tasks->types = g_ptr_array_new();
    g_ptr_array_add(tasks->types,
                    (void *)ovni_types_task_type(c->interpreter->types, c->model, label));
    map_set(&tasks->type_positions, id, GUINT_TO_POINTER(tasks->types->len));
    return tasks->types->len;
}

static uint32_t type_position(const OvniTaskContext *c, uint64_t id)
{
    return GPOINTER_TO_UINT(map_get(&c->tasks->type_positions, id));
}

static const OvniTaskType *type_at(const OvniTaskContext *c, uint32_t position)
{
    return c->tasks->types->pdata[position - 1];
}

static void type_create(const OvniTaskContext *c, OvniPayload payload)
{
    uint32_t id = payload_word(payload, 0);
    g_autofree char *label = g_strndup((const char *)payload.bytes + 4, payload.size - 4);
    g_autofree char *unlabelled = g_strdup_printf("(unlabeled task type %u)", id);
    if (type_position(c, id))
        WARN_LOOM_RULE(c->interpreter, "task type %u exists already, and gets the new label", id);
    type_add(c, id, *label ? label : unlabelled);
}

static uint32_t type_find(const OvniTaskContext *c, uint32_t id)
{
    if (type_position(c, id))
        return type_position(c, id);
    if (c->thread->file->version > OVNI_VERSION_2021)
        WARN_LOOM_RULE(c->interpreter, "task type %u was never created", id);
    g_autofree char *label = g_strdup_printf("(task type %u)", id);
    return type_add(c, id, label);
}

/* Emits the record of model/task.h for a body that starts or stops running on the thread. */
static void record_step(OvniInterpreter *interpreter, const OvniThread *thread, OvniModelId model,
                        const OvniTaskBody *body, TaskStep step)
{
    if (interpreter->wants_tasks)
        emitter_task(interpreter->emitter, thread->container, interpreter->now,
                     task_id(thread->tasks[model].scope, body->task), step,
                     step == TASK_STARTED ? body->type->display.thread : 0);
}

static void task_create(const OvniTaskContext *c, uint32_t id, uint32_t type, bool parallel)
{
    uint32_t *word = task_word(c->tasks, id, 0);
    if (*word)
        WARN_LOOM_RULE(c->interpreter, "task %u exists already", id);
    *word = type_find(c, type) << TYPE_SHIFT | (parallel ? PARALLEL : 0);
    if (c->interpreter->wants_tasks)
        emitter_task(c->interpreter->emitter, c->thread->container->parent, c->interpreter->now,
                     task_id(c->tasks->scope, id), TASK_SUBMITTED, 0);
}

static uint32_t task_find(const OvniTaskContext *c, uint32_t id, uint32_t body)
{
    uint32_t *word = task_word(c->tasks, id, 0);
    if (G_UNLIKELY(!*word)) {
        WARN_LOOM_RULE(c->interpreter, "task %u was never created", id);
        uint32_t position = type_position(c, UINT64_MAX);
        position = position ? position : type_add(c, UINT64_MAX, "(unknown task type)");
        *word = position << TYPE_SHIFT | (body ? PARALLEL : 0);
    }
    if (G_UNLIKELY(!(*word & PARALLEL) != !body))
        WARN_RULE(c->interpreter, "parallel tasks alone have a body id, which task %u gets wrong",
                  id);
    return *word;
}

static OvniTaskBody *body_on_top(const OvniTaskContext *c)
{
    GArray *bodies = c->thread->bodies[c->model];
    return bodies && bodies->len ? &g_array_index(bodies, OvniTaskBody, bodies->len - 1) : NULL;
}

static void show(const OvniTaskContext *c, OvniChannelId channel, int64_t value)
{
    if (channel && (value || c->thread->slots[channel].top))
        slot_write(c->interpreter, c->thread, channel, value);
}

static void show_running_body(const OvniTaskContext *c)
{
    const OvniTaskBody *body = body_on_top(c);
    const OvniProcess *process = c->thread->file->process;
    bool running = body && !body->paused;
    show(c, c->task_model->body, running ? MAX(body->body, 1) : 0);
    show(c, c->task_model->task, running ? body->task : 0);
    show(c, c->task_model->type, running ? body->type->number : 0);
    show(c, c->task_model->app, running ? process->app : 0);
    show(c, c->task_model->rank, running ? (int64_t)process->rank + 1 : 0);
}

static void body_enter(const OvniTaskContext *c, const OvniTaskBody *body)
{
    if (c->task_model->in_body) {
        slot_push(c->interpreter, c->thread, c->task_model->subsystem, c->task_model->in_body,
                  body->type->display);
        return;
    }
    slot_push(c->interpreter, c->thread, c->task_model->task, body->task, (OvniDisplayValues){0});
    slot_push(c->interpreter, c->thread, c->task_model->type, body->type->number,
              body->type->display);
}

static void body_leave(const OvniTaskContext *c, const OvniTaskBody *body)
{
    if (c->task_model->in_body) {
        slot_pop(c->interpreter, c->thread, c->task_model->subsystem, c->task_model->in_body);
        return;
    }
    slot_pop(c->interpreter, c->thread, c->task_model->task, body->task);
    slot_pop(c->interpreter, c->thread, c->task_model->type, body->type->number);
}

/* Before nOS-V gave bodies an id, it could run a task inside another without pausing the outer. */
static void body_run(const OvniTaskContext *c, uint32_t task, uint32_t id, bool has_id)
{
    uint32_t kind = task_find(c, task, id);
    uint32_t *word = task_word(c->tasks, task, id);
    const OvniTaskBody *top = body_on_top(c);
    if (*word & BUSY)
        WARN_LOOM_RULE(c->interpreter, "task %u has started already", task);
    else if (*word & DONE && (id || !c->task_model->runs_again))
        WARN_RULE(c->interpreter, "task %u has ended, and cannot run again", task);
    if (top && !top->paused && !c->task_model->nests_unpaused && has_id)
        WARN_RULE(c->interpreter, "task %u starts while task %u still runs", task, top->task);
    *word |= BUSY;
    GArray **bodies = &c->thread->bodies[c->model];
    if (!*bodies)
        *bodies = g_array_new(FALSE, FALSE, sizeof(OvniTaskBody));
    g_array_append_vals(
        *bodies, &(OvniTaskBody){.task = task, .body = id, .type = type_at(c, kind >> TYPE_SHIFT)},
        1);
    body_enter(c, body_on_top(c));
    record_step(c->interpreter, c->thread, c->model, body_on_top(c), TASK_STARTED);
}

/* Up to ovni 1.0, a task left its subsystem when it paused. Later versions stay in it, so the
 * timeline adds a state for the pause. Neither applies if another subsystem is above the task. */
static void body_pause(const OvniTaskContext *c, OvniTaskBody *body)
{
    OvniThread *thread = c->thread;
    body->paused = true;
    record_step(c->interpreter, c->thread, c->model, body, TASK_ENDED);
    if (thread->slots[c->task_model->subsystem].top != c->task_model->in_body)
        return;
    body->left = thread->file->version <= OVNI_VERSION_1_0;
    body->marked = !body->left && thread->layer_count > 0 &&
                   thread->layers[thread->layer_count - 1].channel == c->task_model->subsystem;
    if (body->left)
        body_leave(c, body);
    if (body->marked)
        timeline_push(c->interpreter, thread, c->task_model->task,
                      c->interpreter->types->paused_task);
}

static void body_resume(const OvniTaskContext *c, OvniTaskBody *body)
{
    if (body->left)
        body_enter(c, body);
    if (body->marked)
        timeline_pop(c->interpreter, c->thread, c->task_model->task);
    body->paused = body->left = body->marked = false;
}

static void body_end_top(const OvniTaskContext *c)
{
    OvniTaskBody *body = body_on_top(c);
    if (!body->paused)
        record_step(c->interpreter, c->thread, c->model, body, TASK_ENDED);
    body_resume(c, body);
    uint32_t *word = task_word(c->tasks, body->task, body->body);
    *word = (*word & ~(uint32_t)BUSY) | DONE;
    body_leave(c, body);
    GArray *bodies = c->thread->bodies[c->model];
    g_array_set_size(bodies, bodies->len - 1);
}

/* Ends the bodies above the wanted one, and returns it; or NULL if the thread does not run it. */
static OvniTaskBody *body_uncover(const OvniTaskContext *c, uint32_t task, uint32_t id)
{
    const GArray *bodies = c->thread->bodies[c->model];
    for (guint depth = bodies ? bodies->len : 0; depth > 0; depth--) {
        OvniTaskBody *body = &g_array_index(bodies, OvniTaskBody, depth - 1);
        if (body->task != task || body->body != id)
            continue;
        if (depth < bodies->len)
            WARN_RULE(c->interpreter, "task %u is not innermost; those within it are ended", task);
        while (bodies->len > depth)
            body_end_top(c);
        return body;
    }
    WARN_RULE(c->interpreter, "task %u has not started on this thread; the event is left out",
              task);
    return NULL;
}

static void body_change(const OvniTaskContext *c, OvniAction action, uint32_t task, uint32_t id)
{
    OvniTaskBody *body = body_uncover(c, task, id);
    if (!body)
        return;
    bool fits = body->paused == (action == ACTION_RESUME);
    if (!fits)
        WARN_RULE(c->interpreter, "task %u is %s", task, body->paused ? "paused" : "not paused");
    if (action == ACTION_PAUSE && id)
        WARN_RULE(c->interpreter, "task %u is parallel, and may not pause", task);
    if (action == ACTION_RESUME && fits)
        record_step(c->interpreter, c->thread, c->model, body, TASK_STARTED);
    if (action == ACTION_END)
        body_end_top(c);
    else if (action == ACTION_RESUME)
        body_resume(c, body);
    else if (fits)
        body_pause(c, body);
}

void tasks_end_bodies(OvniInterpreter *interpreter, OvniThread *thread)
{
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        const OvniTaskContext *c = &(OvniTaskContext){.interpreter = interpreter,
                                                      .thread = thread,
                                                      .model = model,
                                                      .task_model = &ovni_task_models[model],
                                                      .tasks = &thread->tasks[model]};
        while (body_on_top(c))
            body_end_top(c);
        if (c->task_model->in_body)
            show_running_body(c);
    }
}

void tasks_record_stop(OvniInterpreter *interpreter, const OvniThread *thread)
{
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        const GArray *bodies = thread->bodies[model];
        for (guint depth = bodies ? bodies->len : 0; depth > 0; depth--) {
            const OvniTaskBody *body = &g_array_index(bodies, OvniTaskBody, depth - 1);
            if (!body->paused)
                record_step(interpreter, thread, model, body, TASK_ENDED);
        }
    }
}

void task_apply(OvniInterpreter *interpreter, OvniThread *thread, const OvniRule *rule,
                OvniPayload payload)
{
    const OvniTaskContext *c = &(OvniTaskContext){.interpreter = interpreter,
                                                  .thread = thread,
                                                  .model = rule->model,
                                                  .task_model = &ovni_task_models[rule->model],
                                                  .tasks = &thread->tasks[rule->model]};
    uint32_t id = payload_word(payload, 0);
    if (rule->action == ACTION_TYPE) {
        type_create(c, payload);
    } else if (rule->action == ACTION_CREATE) {
        task_create(c, id, payload_word(payload, 1), rule->argument);
    } else if (rule->action == ACTION_SHARE) {
        const OvniTaskType *type = type_at(c, type_find(c, id));
        if (rule->argument == ACTION_PUSH)
            slot_push(interpreter, thread, c->task_model->type, type->number, type->display);
        else
            slot_pop(interpreter, thread, c->task_model->type, type->number);
    } else {
        uint32_t body = c->task_model->body ? payload_word(payload, 1) : 0;
        if (rule->action == ACTION_RUN)
            body_run(c, id, body, payload.size >= 8);
        else
            body_change(c, rule->action, id, body);
        if (c->task_model->in_body)
            show_running_body(c);
    }
}
