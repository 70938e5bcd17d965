/* The life of tasks up to their execution, and the graph between them. */
#include "read/starpu/tasks.h"

#include "model/colour.h"
#include "read/starpu/graph.h"

/* Job numbers are dense, so they are kept in pages. */
enum { PAGE_TASKS = 32 };
enum { TYPE_INTERNAL = 1, TYPE_ACQUISITION = 2 };
enum { PLAIN_TASK_COLOUR = 0x009966, NO_WORKER_COLOUR = 0xaaaaaa };

typedef struct {
    int64_t numbers[2];
} Iterations;

struct Tasks {
    Map pages;
    GArray *iterations; /* a new one whenever they change from one submission to the next */
};

Tasks *tasks_new(void)
{
    Tasks *tasks = g_new0(Tasks, 1);
    tasks->iterations = g_array_new(FALSE, FALSE, sizeof(Iterations));
    g_array_append_vals(tasks->iterations, &(Iterations){.numbers = {-1, -1}}, 1);
    return tasks;
}

void tasks_free(Tasks *tasks)
{
    map_clear(&tasks->pages, g_free);
    g_array_unref(tasks->iterations);
    g_free(tasks);
}

Task *task_get(Rank *rank, uint64_t job)
{
    Task *page = map_get(&rank->tasks->pages, job / PAGE_TASKS);
    if (G_UNLIKELY(!page)) {
        page = g_new0(Task, PAGE_TASKS);
        map_add(&rank->tasks->pages, job / PAGE_TASKS, page);
    }
    return &page[job % PAGE_TASKS];
}

bool task_is_known(const Rank *rank, uint64_t job)
{
    const Task *page = map_get(&rank->tasks->pages, job / PAGE_TASKS);
    return page && page[job % PAGE_TASKS].known;
}

const int64_t *task_iterations(const Rank *rank, const Task *task)
{
    return g_array_index(rank->tasks->iterations, Iterations, task->iterations).numbers;
}

void task_set_name(Rank *rank, uint64_t job, Task *task, const Text *name)
{
    if (task->name != name->index)
        FACT(rank->side, FACT_NAME, job, 0, NameFact, name);
    task->name = name->index;
    task->known = true;
}

static bool colours_by_name(const Rank *rank)
{
    return rank->options->per_task_colour || !rank->options->stand_in;
}

uint32_t task_colour(const Rank *rank, const Task *task, const Text *name)
{
    if (task->colour)
        return task->colour;
    return colours_by_name(rank) ? colour_of_name(name->bytes) : PLAIN_TASK_COLOUR;
}

static void task_set_type(Task *task, uint64_t type)
{
    task->internal = (type & TYPE_INTERNAL) != 0;
    task->acquisition = (type & TYPE_ACQUISITION) != 0;
    task->known = true;
}

static bool task_is_shown(const Rank *rank, const Task *task)
{
    return task->in_graph || ((!task->internal || rank->options->internal) &&
                              (!task->acquisition || !rank->options->no_acquire));
}

/* dag.dot, if the task has a node there. */
static DeferredPart *graph_of(const Rank *rank, const Task *task)
{
    return !task->excluded && task_is_shown(rank, task) ? rank->side->parts[SIDE_DAG] : NULL;
}

void on_task_submit(Rank *rank)
{
    uint64_t job = word(rank, 0);
    Task *task = task_get(rank, job);
    GArray *list = rank->tasks->iterations;
    Iterations iterations = {.numbers = {long_word(rank, 1), long_word(rank, 2)}};
    if (memcmp(&g_array_index(list, Iterations, list->len - 1), &iterations, sizeof iterations) !=
        0)
        g_array_append_val(list, iterations);
    task->iterations = list->len - 1;
    task->submit_order = (uint32_t)word(rank, 3);
    task->priority = int_word(rank, 4);
    task->name = 0; /* a task that is submitted again may have been renamed */
    task_set_type(task, word(rank, 5));
    if (rank->wants_tasks)
        graph_add_step(rank, job, TASK_SUBMITTED);
    FACT(rank->side, FACT_SUBMIT, job, rank->now, SubmitFact, word(rank, 3), task->priority,
         {iterations.numbers[0], iterations.numbers[1]});
}

/* In dag.dot: by name if colours are, and else by the worker that logged the event. */
static uint32_t node_colour(Rank *rank, const Text *name, unsigned tid_place)
{
    if (colours_by_name(rank) && !rank->options->show_workers)
        return colour_of_name(name->bytes);
    const Thread *thread = map_get(&rank->threads, word(rank, tid_place));
    return thread && thread->role == ROLE_DRIVER ? thread->worker->colour : NO_WORKER_COLOUR;
}

static void task_exclude(Rank *rank, uint64_t job, bool excluded)
{
    Task *task = task_get(rank, job);
    task->excluded = excluded;
    task->known = true;
    side_fact(rank->side, FACT_EXCLUDE, job, excluded, 0);
}

static const Text *logged_name(Rank *rank)
{
    const Dialect *dialect = rank->run->dialect;
    if (dialect->name_has_name != ABSENT && !word(rank, dialect->name_has_name))
        return unknown_name(rank);
    const Text *name = event_name(rank);
    /* For a task without a name, 1.3 logs the address of the string "unknown" instead of its text.
     * An address has bytes that cleaning must escape. */
    bool address = dialect->revision.version == STARPU_1_3 && rank->cursor.event.count == 2 &&
                   strstr(name->bytes, "\\x");
    return address ? unknown_name(rank) : name;
}

void on_task_name(Rank *rank)
{
    uint64_t job = word(rank, 0);
    Task *task = task_get(rank, job);
    const Text *name = logged_name(rank);
    if (rank->run->dialect->name_excluded != ABSENT)
        task_exclude(rank, job, word(rank, rank->run->dialect->name_excluded));
    if (task->name)
        name = text_pool_at(rank->names, task->name);
    task_set_name(rank, job, task, name);

    DeferredPart *graph = graph_of(rank, task);
    if (!graph)
        return;
    const int64_t *iterations = task_iterations(rank, task);
    bool clustered = rank->options->iter_clusters && iterations[0] != -1;
    uint32_t colour = task->colour && !rank->options->show_workers
                          ? task->colour
                          : node_colour(rank, name, rank->def->tid);
    if (clustered)
        DEFER_ENTRY(graph, DagEntry, DAG_ITERATION, .a = (uint64_t)iterations[0],
                    (uint64_t)iterations[1]);
    DEFER_ENTRY(graph, DagEntry, clustered ? DAG_TASK_IN_ITERATION : DAG_TASK, colour, job,
                .text = name);
}

void on_task_colour(Rank *rank)
{
    task_get(rank, word(rank, 0))->colour = word(rank, 1) & 0xffffff;
}

void on_task_line(Rank *rank)
{
    if (!rank->side->facts && !rank->side->parts[SIDE_DAG])
        return;
    uint64_t job = word(rank, 0);
    const Text *file = event_name(rank);
    FACT(rank->side, FACT_PLACE, job, int_word(rank, 1), NameFact, file);
    DeferredPart *graph = graph_of(rank, task_get(rank, job));
    DEFER_ENTRY(graph, DagEntry, DAG_PLACE, .a = job, (uint64_t)int_word(rank, 1), file);
}

void on_model_name(Rank *rank)
{
    FACT(rank->side, FACT_MODEL, word(rank, 0), 0, NameFact, event_name(rank));
}

void on_task_exclude(Rank *rank)
{
    task_exclude(rank, word(rank, 0), word(rank, 1));
}

void on_dependency(Rank *rank)
{
    if (rank->wants_tasks)
        graph_add_dependency(rank, word(rank, 0), word(rank, 1));
    Side *side = rank->side;
    if (!side->facts && !side->parts[SIDE_DAG])
        return;
    uint64_t before = word(rank, 0);
    uint64_t job = word(rank, 1);
    const Text *label = event_name(rank);
    Task *task = task_get(rank, job);
    Task *predecessor = task_get(rank, before);
    task_set_type(task, word(rank, 2));
    FACT(side, FACT_DEPENDENCY, job, (int64_t)before, NameFact, label);
    if (!predecessor->known)
        side_fact(side, FACT_MENTION, before, 0, 0);
    predecessor->known = true;
    if (!task_is_shown(rank, task) || !task_is_shown(rank, predecessor))
        return;
    predecessor->in_graph = true;
    DEFER_ENTRY(side->parts[SIDE_DAG], DagEntry, DAG_DEPENDENCY, .a = before, job, label);
}

void on_end_dependency(Rank *rank)
{
    uint64_t job = word(rank, 1);
    side_fact(rank->side, FACT_END_DEPENDENCY, job, (int64_t)word(rank, 0), 0);
    DeferredPart *graph = graph_of(rank, task_get(rank, job));
    DEFER_ENTRY(graph, DagEntry, DAG_END_DEPENDENCY, .a = job, word(rank, 0));
}

void on_task_recursive(Rank *rank)
{
    uint64_t job = word(rank, 0);
    FACT(rank->side, FACT_RECURSIVE, job, int_word(rank, 1), ParentFact, word(rank, 2));
    DeferredPart *graph = graph_of(rank, task_get(rank, job));
    DEFER_ENTRY(graph, DagEntry, DAG_RECURSIVE, (uint32_t)word(rank, 1), job, .b = word(rank, 2));
}

void on_recursive_submit(Rank *rank)
{
    FACT(rank->side, FACT_LEVEL, word(rank, 0), int_word(rank, 1), ParentFact, word(rank, 2));
}

void on_tag(Rank *rank)
{
    if (rank->wants_tasks)
        graph_attach_tag(rank, word(rank, 0), word(rank, 1));
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, DAG_TAG, .a = word(rank, 0), word(rank, 1));
}

void on_tag_dependency(Rank *rank)
{
    if (rank->wants_tasks)
        graph_add_tag_dependency(rank, word(rank, 1), word(rank, 0));
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, DAG_TAG_DEPENDENCY, .a = word(rank, 1),
                word(rank, 0));
}

void on_tag_done(Rank *rank)
{
    if (rank->wants_tasks)
        graph_complete_tag(rank, word(rank, 0));
    DEFER_ENTRY(
        rank->side->parts[SIDE_DAG], DagEntry, DAG_TAG_DONE,
        node_colour(rank, word(rank, 2) ? event_name(rank) : unknown_name(rank), rank->def->tid),
        .a = word(rank, 0));
}

void on_wait_for_all(Rank *rank)
{
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, .kind = DAG_CLOSE);
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, DAG_OPEN, .a = ++rank->clusters);
}

void on_papi_value(Rank *rank)
{
    DEFER_ENTRY(rank->side->parts[SIDE_PAPI], PapiEntry, word(rank, 1), long_word(rank, 2),
                (uint32_t)word(rank, 0));
}
