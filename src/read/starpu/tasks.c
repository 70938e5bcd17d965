/* The life of tasks up to their execution, and the graph between them. */
#include "read/starpu/tasks.h"

#include "model/colour.h"
#include "read/starpu/graph.h"

/* StarpuJobUpdates numbers are dense, so they are kept in pages. */
enum { PAGE_TASKS = 32 };
enum { TYPE_INTERNAL = 1, TYPE_ACQUISITION = 2 };
enum { PLAIN_TASK_COLOUR = 0x009966, NO_WORKER_COLOUR = 0xaaaaaa };

typedef struct {
    int64_t numbers[2];
} StarpuIterations;

struct StarpuTaskTable {
    Map pages;
    GArray
        *iterations; /* an element is added whenever a submission changes the iteration numbers */
};

StarpuTaskTable *tasks_new(void)
{
    StarpuTaskTable *tasks = g_new0(StarpuTaskTable, 1);
    tasks->iterations = g_array_new(FALSE, FALSE, sizeof(StarpuIterations));
    g_array_append_vals(tasks->iterations, &(StarpuIterations){.numbers = {-1, -1}}, 1);
    return tasks;
}

void tasks_free(StarpuTaskTable *tasks)
{
    map_clear(&tasks->pages, g_free);
    g_array_unref(tasks->iterations);
    g_free(tasks);
}

StarpuTask *task_get(StarpuInterpreter *interpreter, uint64_t job)
{
    StarpuTask *page = map_get(&interpreter->tasks->pages, job / PAGE_TASKS);
    if (G_UNLIKELY(!page)) {
        page = g_new0(StarpuTask, PAGE_TASKS);
        map_add(&interpreter->tasks->pages, job / PAGE_TASKS, page);
    }
    return &page[job % PAGE_TASKS];
}

StarpuTask *task_find(const StarpuInterpreter *interpreter, uint64_t job)
{
    StarpuTask *page = map_get(&interpreter->tasks->pages, job / PAGE_TASKS);
    return page && page[job % PAGE_TASKS].known ? &page[job % PAGE_TASKS] : NULL;
}

const int64_t *task_iterations(const StarpuInterpreter *interpreter, const StarpuTask *task)
{
    return g_array_index(interpreter->tasks->iterations, StarpuIterations, task->iterations)
        .numbers;
}

void task_set_name(StarpuInterpreter *interpreter, uint64_t job, StarpuTask *task, const Text *name)
{
    if (task->name != name->index)
        SIDE_UPDATE(interpreter->side, UPDATE_NAME, job, 0, StarpuNameUpdate, .text = name);
    task->name = name->index;
    task->known = true;
}

static bool colours_by_name(const StarpuInterpreter *interpreter)
{
    return interpreter->options->per_task_colour || !interpreter->options->stand_in;
}

uint32_t task_colour(const StarpuInterpreter *interpreter, const StarpuTask *task, const Text *name)
{
    if (task->colour)
        return task->colour;
    return colours_by_name(interpreter) ? colour_of_name(name->bytes) : PLAIN_TASK_COLOUR;
}

static void task_set_type(StarpuTask *task, uint64_t type)
{
    task->internal = (type & TYPE_INTERNAL) != 0;
    task->acquisition = (type & TYPE_ACQUISITION) != 0;
    task->known = true;
}

static bool task_is_shown(const StarpuInterpreter *interpreter, const StarpuTask *task)
{
    return task->in_graph || ((!task->internal || interpreter->options->internal) &&
                              (!task->acquisition || !interpreter->options->no_acquire));
}

/* The shard's part of dag.dot, or NULL if the task has no node there. */
static DeferredPart *graph_of(const StarpuInterpreter *interpreter, const StarpuTask *task)
{
    return !task->excluded && task_is_shown(interpreter, task) ? interpreter->side->parts[SIDE_DAG]
                                                               : NULL;
}

void on_task_submit(StarpuInterpreter *interpreter)
{
    uint64_t job = event_word(interpreter, 0);
    StarpuTask *task = task_get(interpreter, job);
    GArray *list = interpreter->tasks->iterations;
    StarpuIterations iterations = {
        .numbers = {event_long(interpreter, 1), event_long(interpreter, 2)}};
    if (memcmp(&g_array_index(list, StarpuIterations, list->len - 1), &iterations,
               sizeof iterations) != 0)
        g_array_append_val(list, iterations);
    task->iterations = list->len - 1;
    task->submit_order = (uint32_t)event_word(interpreter, 3);
    task->priority = event_int(interpreter, 4);
    task->ready = false;
    task->name = 0; /* a task that is submitted again may have been renamed */
    task_set_type(task, event_word(interpreter, 5));
    if (interpreter->wants_tasks)
        graph_add_submission(interpreter, job);
    SIDE_UPDATE(interpreter->side, UPDATE_SUBMIT, job, interpreter->now, StarpuSubmitUpdate,
                .order = event_word(interpreter, 3), .priority = task->priority,
                .iterations = {iterations.numbers[0], iterations.numbers[1]});
}

/* A node of dag.dot is coloured by the task's name if states are, and otherwise by the worker that
 * logged the event. */
static uint32_t node_colour(StarpuInterpreter *interpreter, const Text *name, unsigned tid_index)
{
    if (colours_by_name(interpreter) && !interpreter->options->show_workers)
        return colour_of_name(name->bytes);
    const StarpuThread *thread = map_get(&interpreter->threads, event_word(interpreter, tid_index));
    return thread && thread->role == ROLE_DRIVER ? thread->worker->colour : NO_WORKER_COLOUR;
}

static void task_exclude(StarpuInterpreter *interpreter, uint64_t job, bool excluded)
{
    StarpuTask *task = task_get(interpreter, job);
    task->excluded = excluded;
    task->known = true;
    side_update(interpreter->side, UPDATE_EXCLUDE, job, excluded, 0);
}

static const Text *logged_name(StarpuInterpreter *interpreter)
{
    const StarpuEventFormats *formats = interpreter->trace->formats;
    if (formats->name_has_name != ABSENT && !event_word(interpreter, formats->name_has_name))
        return unknown_name(interpreter);
    const Text *name = event_name(interpreter);
    /* For a task without a name, 1.3 logs the address of the string "unknown" instead of its text.
     * An address has bytes that cleaning must escape. */
    bool address = formats->revision.version == STARPU_1_3 &&
                   interpreter->cursor.event.count == 2 && strstr(name->bytes, "\\x");
    return address ? unknown_name(interpreter) : name;
}

void on_task_name(StarpuInterpreter *interpreter)
{
    uint64_t job = event_word(interpreter, 0);
    StarpuTask *task = task_get(interpreter, job);
    const Text *name = logged_name(interpreter);
    if (interpreter->trace->formats->name_excluded != ABSENT)
        task_exclude(interpreter, job,
                     event_word(interpreter, interpreter->trace->formats->name_excluded));
    if (task->name)
        name = text_pool_at(interpreter->names, task->name);
    task_set_name(interpreter, job, task, name);

    DeferredPart *graph = graph_of(interpreter, task);
    if (!graph)
        return;
    const int64_t *iterations = task_iterations(interpreter, task);
    bool clustered = interpreter->options->iter_clusters && iterations[0] != -1;
    uint32_t colour = task->colour && !interpreter->options->show_workers
                          ? task->colour
                          : node_colour(interpreter, name, interpreter->def->tid);
    if (clustered)
        DEFER_ENTRY(graph, StarpuDagEntry, .kind = DAG_ITERATION, .a = (uint64_t)iterations[0],
                    .b = (uint64_t)iterations[1]);
    DEFER_ENTRY(graph, StarpuDagEntry, .kind = clustered ? DAG_TASK_IN_ITERATION : DAG_TASK,
                .colour = colour, .a = job, .text = name);
}

void on_task_colour(StarpuInterpreter *interpreter)
{
    task_get(interpreter, event_word(interpreter, 0))->colour =
        event_word(interpreter, 1) & 0xffffff;
}

void on_task_line(StarpuInterpreter *interpreter)
{
    if (!interpreter->side->updates && !interpreter->side->parts[SIDE_DAG])
        return;
    uint64_t job = event_word(interpreter, 0);
    const Text *file = event_name(interpreter);
    SIDE_UPDATE(interpreter->side, UPDATE_PLACE, job, event_int(interpreter, 1), StarpuNameUpdate,
                .text = file);
    DeferredPart *graph = graph_of(interpreter, task_get(interpreter, job));
    DEFER_ENTRY(graph, StarpuDagEntry, .kind = DAG_PLACE, .a = job,
                .b = (uint64_t)event_int(interpreter, 1), .text = file);
}

void on_model_name(StarpuInterpreter *interpreter)
{
    SIDE_UPDATE(interpreter->side, UPDATE_MODEL, event_word(interpreter, 0), 0, StarpuNameUpdate,
                .text = event_name(interpreter));
}

void on_task_exclude(StarpuInterpreter *interpreter)
{
    task_exclude(interpreter, event_word(interpreter, 0), event_word(interpreter, 1));
}

void on_dependency(StarpuInterpreter *interpreter)
{
    if (interpreter->wants_tasks)
        graph_add_dependency(interpreter, event_word(interpreter, 0), event_word(interpreter, 1));
    StarpuSide *side = interpreter->side;
    if (!side->updates && !side->parts[SIDE_DAG])
        return;
    uint64_t before = event_word(interpreter, 0);
    uint64_t job = event_word(interpreter, 1);
    const Text *label = event_name(interpreter);
    StarpuTask *task = task_get(interpreter, job);
    StarpuTask *predecessor = task_get(interpreter, before);
    task_set_type(task, event_word(interpreter, 2));
    SIDE_UPDATE(side, UPDATE_DEPENDENCY, job, (int64_t)before, StarpuNameUpdate, .text = label);
    if (!predecessor->known)
        side_update(side, UPDATE_MENTION, before, 0, 0);
    predecessor->known = true;
    if (!task_is_shown(interpreter, task) || !task_is_shown(interpreter, predecessor))
        return;
    predecessor->in_graph = true;
    DEFER_ENTRY(side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_DEPENDENCY, .a = before,
                .b = job, .text = label);
}

void on_end_dependency(StarpuInterpreter *interpreter)
{
    uint64_t job = event_word(interpreter, 1);
    side_update(interpreter->side, UPDATE_END_DEPENDENCY, job, (int64_t)event_word(interpreter, 0),
                0);
    DeferredPart *graph = graph_of(interpreter, task_get(interpreter, job));
    DEFER_ENTRY(graph, StarpuDagEntry, .kind = DAG_END_DEPENDENCY, .a = job,
                .b = event_word(interpreter, 0));
}

void on_task_recursive(StarpuInterpreter *interpreter)
{
    uint64_t job = event_word(interpreter, 0);
    SIDE_UPDATE(interpreter->side, UPDATE_RECURSIVE, job, event_int(interpreter, 1),
                StarpuParentUpdate, .parent = event_word(interpreter, 2));
    DeferredPart *graph = graph_of(interpreter, task_get(interpreter, job));
    DEFER_ENTRY(graph, StarpuDagEntry, .kind = DAG_RECURSIVE,
                .colour = (uint32_t)event_word(interpreter, 1), .a = job,
                .b = event_word(interpreter, 2));
}

void on_recursive_submit(StarpuInterpreter *interpreter)
{
    SIDE_UPDATE(interpreter->side, UPDATE_LEVEL, event_word(interpreter, 0),
                event_int(interpreter, 1), StarpuParentUpdate,
                .parent = event_word(interpreter, 2));
}

void on_tag(StarpuInterpreter *interpreter)
{
    if (interpreter->wants_tasks)
        graph_attach_tag(interpreter, event_word(interpreter, 0), event_word(interpreter, 1));
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_TAG,
                .a = event_word(interpreter, 0), .b = event_word(interpreter, 1));
}

void on_tag_dependency(StarpuInterpreter *interpreter)
{
    if (interpreter->wants_tasks)
        graph_add_tag_dependency(interpreter, event_word(interpreter, 1),
                                 event_word(interpreter, 0));
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_TAG_DEPENDENCY,
                .a = event_word(interpreter, 1), .b = event_word(interpreter, 0));
}

void on_tag_done(StarpuInterpreter *interpreter)
{
    if (interpreter->wants_tasks)
        graph_complete_tag(interpreter, event_word(interpreter, 0));
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_TAG_DONE,
                .colour = node_colour(interpreter,
                                      event_word(interpreter, 2) ? event_name(interpreter)
                                                                 : unknown_name(interpreter),
                                      interpreter->def->tid),
                .a = event_word(interpreter, 0));
}

void on_wait_for_all(StarpuInterpreter *interpreter)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_CLOSE);
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_OPEN,
                .a = ++interpreter->clusters);
}

void on_papi_value(StarpuInterpreter *interpreter)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_PAPI], StarpuPapiEntry,
                .job = event_word(interpreter, 1), .value = event_long(interpreter, 2),
                .code = (uint32_t)event_word(interpreter, 0));
}
