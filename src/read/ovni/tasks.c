/* Tasks, their types and their bodies. Nothing tells that a task is gone for good, so each keeps
 * one word for as long as the replay lasts. */
#include "read/ovni/slots.h"

/* A task's word holds these, below one more than the index of its type. 0 is no task. */
enum { BUSY = 1, DONE = 2, PARALLEL = 4, TYPE_SHIFT = 3, PAGE_WORDS = 16 };

/* The event in hand. */
typedef struct {
    Replay *replay;
    Thread *thread;
    ModelId model;
    const Tasking *tasking;
    Tasks *tasks;
} Context;

void tasks_clear(Tasks *tasks)
{
    g_clear_pointer(&tasks->types, g_ptr_array_unref);
    map_clear(&tasks->type_places, NULL);
    map_clear(&tasks->pages, NULL);
    arena_clear(&tasks->arena);
}

/* With `body` 0, the word of the task itself. Ids are counted up, so neighbours share a page. */
static inline uint32_t *task_word(Tasks *tasks, uint32_t task, uint32_t body)
{
    uint64_t key = (uint64_t)body << 32 | task / PAGE_WORDS;
    uint32_t *page = map_get(&tasks->pages, key);
    if (G_UNLIKELY(!page)) {
        page = arena_allocate(&tasks->arena, PAGE_WORDS * sizeof *page);
        map_add(&tasks->pages, key, page);
    }
    return &page[task % PAGE_WORDS];
}

static uint32_t type_add(const Context *c, uint64_t id, const char *label)
{
    Tasks *tasks = c->tasks;
    if (!tasks->types)
        tasks->types = g_ptr_array_new();
    g_ptr_array_add(tasks->types,
                    (void *)catalogue_task_type(c->replay->catalogue, c->model, label));
    map_set(&tasks->type_places, id, GUINT_TO_POINTER(tasks->types->len));
    return tasks->types->len;
}

static uint32_t type_place(const Context *c, uint64_t id)
{
    return GPOINTER_TO_UINT(map_get(&c->tasks->type_places, id));
}

static const TaskType *type_at(const Context *c, uint32_t place)
{
    return c->tasks->types->pdata[place - 1];
}

static void type_create(const Context *c, Payload payload)
{
    uint32_t id = payload_word(payload, 0);
    g_autofree char *label = g_strndup((const char *)payload.bytes + 4, payload.size - 4);
    g_autofree char *unlabelled = g_strdup_printf("(unlabeled task type %u)", id);
    if (type_place(c, id))
        JOINT_BREACH(c->replay, "task type %u exists already, and gets the new label", id);
    type_add(c, id, *label ? label : unlabelled);
}

static uint32_t type_find(const Context *c, uint32_t id)
{
    if (type_place(c, id))
        return type_place(c, id);
    if (c->thread->file->era > ERA_2021)
        JOINT_BREACH(c->replay, "task type %u was never created", id);
    g_autofree char *label = g_strdup_printf("(task type %u)", id);
    return type_add(c, id, label);
}

static void task_create(const Context *c, uint32_t id, uint32_t type, bool parallel)
{
    uint32_t *word = task_word(c->tasks, id, 0);
    if (*word)
        JOINT_BREACH(c->replay, "task %u exists already", id);
    *word = type_find(c, type) << TYPE_SHIFT | (parallel ? PARALLEL : 0);
}

static uint32_t task_find(const Context *c, uint32_t id, uint32_t body)
{
    uint32_t *word = task_word(c->tasks, id, 0);
    if (G_UNLIKELY(!*word)) {
        JOINT_BREACH(c->replay, "task %u was never created", id);
        uint32_t place = type_place(c, UINT64_MAX);
        place = place ? place : type_add(c, UINT64_MAX, "(unknown task type)");
        *word = place << TYPE_SHIFT | (body ? PARALLEL : 0);
    }
    if (G_UNLIKELY(!(*word & PARALLEL) != !body))
        BREACH(c->replay, "parallel tasks alone have a body id, which task %u gets wrong", id);
    return *word;
}

static Body *body_on_top(const Context *c)
{
    GArray *bodies = c->thread->bodies[c->model];
    return bodies && bodies->len ? &g_array_index(bodies, Body, bodies->len - 1) : NULL;
}

static void show(const Context *c, ChannelId channel, int64_t value)
{
    if (channel && (value || c->thread->slots[channel].top))
        slot_write(c->replay, c->thread, channel, value);
}

static void show_running_body(const Context *c)
{
    const Body *body = body_on_top(c);
    const Process *process = c->thread->file->process;
    bool running = body && !body->paused;
    show(c, c->tasking->body, running ? MAX(body->body, 1) : 0);
    show(c, c->tasking->task, running ? body->task : 0);
    show(c, c->tasking->type, running ? body->type->number : 0);
    show(c, c->tasking->app, running ? process->app : 0);
    show(c, c->tasking->rank, running ? (int64_t)process->rank + 1 : 0);
}

static void body_enter(const Context *c, const Body *body)
{
    if (c->tasking->in_body) {
        slot_push(c->replay, c->thread, c->tasking->subsystem, c->tasking->in_body,
                  body->type->look);
        return;
    }
    slot_push(c->replay, c->thread, c->tasking->task, body->task, (Look){0});
    slot_push(c->replay, c->thread, c->tasking->type, body->type->number, body->type->look);
}

static void body_leave(const Context *c, const Body *body)
{
    if (c->tasking->in_body) {
        slot_pop(c->replay, c->thread, c->tasking->subsystem, c->tasking->in_body);
        return;
    }
    slot_pop(c->replay, c->thread, c->tasking->task, body->task);
    slot_pop(c->replay, c->thread, c->tasking->type, body->type->number);
}

/* Until nOS-V gave bodies an id, it ran a task within another without pausing that. */
static void body_run(const Context *c, uint32_t task, uint32_t id, bool has_id)
{
    uint32_t kind = task_find(c, task, id);
    uint32_t *word = task_word(c->tasks, task, id);
    const Body *top = body_on_top(c);
    if (*word & BUSY)
        JOINT_BREACH(c->replay, "task %u has started already", task);
    else if (*word & DONE && (id || !c->tasking->runs_again))
        BREACH(c->replay, "task %u has ended, and cannot run again", task);
    if (top && !top->paused && !c->tasking->nests_unpaused && has_id)
        BREACH(c->replay, "task %u starts while task %u still runs", task, top->task);
    *word |= BUSY;
    GArray **bodies = &c->thread->bodies[c->model];
    if (!*bodies)
        *bodies = g_array_new(FALSE, FALSE, sizeof(Body));
    g_array_append_vals(
        *bodies, &(Body){.task = task, .body = id, .type = type_at(c, kind >> TYPE_SHIFT)}, 1);
    body_enter(c, body_on_top(c));
}

/* In the first release a paused task left its subsystem. Since then, the timeline needs a state for
 * the pause. Neither applies if something else covers the task. */
static void body_pause(const Context *c, Body *body)
{
    Thread *thread = c->thread;
    body->paused = true;
    if (thread->slots[c->tasking->subsystem].top != c->tasking->in_body)
        return;
    body->left = thread->file->era <= ERA_1_0;
    body->marked = !body->left && thread->layer_count > 0 &&
                   thread->layers[thread->layer_count - 1].channel == c->tasking->subsystem;
    if (body->left)
        body_leave(c, body);
    if (body->marked)
        timeline_push(c->replay, thread, c->tasking->task, c->replay->catalogue->paused_task);
}

static void body_resume(const Context *c, Body *body)
{
    if (body->left)
        body_enter(c, body);
    if (body->marked)
        timeline_pop(c->replay, c->thread, c->tasking->task);
    body->paused = body->left = body->marked = false;
}

static void body_end_top(const Context *c)
{
    Body *body = body_on_top(c);
    body_resume(c, body);
    uint32_t *word = task_word(c->tasks, body->task, body->body);
    *word = (*word & ~(uint32_t)BUSY) | DONE;
    body_leave(c, body);
    GArray *bodies = c->thread->bodies[c->model];
    g_array_set_size(bodies, bodies->len - 1);
}

/* Ends the bodies that cover the wanted one. NULL if the thread does not run that. */
static Body *body_uncover(const Context *c, uint32_t task, uint32_t id)
{
    const GArray *bodies = c->thread->bodies[c->model];
    for (guint depth = bodies ? bodies->len : 0; depth > 0; depth--) {
        Body *body = &g_array_index(bodies, Body, depth - 1);
        if (body->task != task || body->body != id)
            continue;
        if (depth < bodies->len)
            BREACH(c->replay, "task %u is not innermost; those within it are ended", task);
        while (bodies->len > depth)
            body_end_top(c);
        return body;
    }
    BREACH(c->replay, "task %u has not started on this thread; the event is left out", task);
    return NULL;
}

static void body_change(const Context *c, Action action, uint32_t task, uint32_t id)
{
    Body *body = body_uncover(c, task, id);
    if (!body)
        return;
    bool fits = body->paused == (action == ACTION_RESUME);
    if (!fits)
        BREACH(c->replay, "task %u is %s", task, body->paused ? "paused" : "not paused");
    if (action == ACTION_PAUSE && id)
        BREACH(c->replay, "task %u is parallel, and may not pause", task);
    if (action == ACTION_END)
        body_end_top(c);
    else if (action == ACTION_RESUME)
        body_resume(c, body);
    else if (fits)
        body_pause(c, body);
}

void tasks_end_bodies(Replay *replay, Thread *thread)
{
    for (ModelId model = 0; model < TASK_MODELS; model++) {
        const Context *c = &(Context){.replay = replay,
                                      .thread = thread,
                                      .model = model,
                                      .tasking = &taskings[model],
                                      .tasks = &thread->tasks[model]};
        while (body_on_top(c))
            body_end_top(c);
        if (c->tasking->in_body)
            show_running_body(c);
    }
}

void task_apply(Replay *replay, Thread *thread, const Rule *rule, Payload payload)
{
    const Context *c = &(Context){.replay = replay,
                                  .thread = thread,
                                  .model = rule->model,
                                  .tasking = &taskings[rule->model],
                                  .tasks = &thread->tasks[rule->model]};
    uint32_t id = payload_word(payload, 0);
    if (rule->action == ACTION_TYPE) {
        type_create(c, payload);
    } else if (rule->action == ACTION_CREATE) {
        task_create(c, id, payload_word(payload, 1), rule->argument);
    } else if (rule->action == ACTION_SHARE) {
        const TaskType *type = type_at(c, type_find(c, id));
        if (rule->argument == ACTION_PUSH)
            slot_push(replay, thread, c->tasking->type, type->number, type->look);
        else
            slot_pop(replay, thread, c->tasking->type, type->number);
    } else {
        uint32_t body = c->tasking->body ? payload_word(payload, 1) : 0;
        if (rule->action == ACTION_RUN)
            body_run(c, id, body, payload.size >= 8);
        else
            body_change(c, rule->action, id, body);
        if (c->tasking->in_body)
            show_running_body(c);
    }
}
