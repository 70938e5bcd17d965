/* The execution of tasks. A worker logs the start of a body, its buffers, its details, and later
 * its end. A parallel task does so on each of its workers, but has its buffers logged once. */
#include "read/starpu/graph.h"
#include "read/starpu/tasks.h"

enum { MODE_WRITE = 2, SMOOTHING = 2 };

/* One run of a task. */
typedef struct {
    uint64_t job;
    unsigned workers; /* on which it has started and not ended */
    RunFact fact;
    Buffer *buffers;
    size_t buffer_count, capacity;
    GString *parameters;
} Execution;

static Execution *execution_open(Rank *rank, uint64_t job)
{
    Execution *execution = map_get(&rank->executions, job);
    if (execution)
        return execution;
    GPtrArray *spare = rank->spare_executions;
    if (spare->len > 0) {
        execution = spare->pdata[--spare->len];
    } else {
        execution = g_new0(Execution, 1);
        execution->parameters = g_string_new(NULL);
    }
    execution->job = job;
    execution->workers = 0;
    execution->fact = (RunFact){.worker = -1, .node = -1};
    execution->buffer_count = 0;
    map_add(&rank->executions, job, execution);
    return execution;
}

static void execution_close(Rank *rank, Execution *execution)
{
    uint64_t job = execution->job;
    side_fact_bytes(rank->side, FACT_RUN, job, &execution->fact, sizeof(RunFact));
    side_fact_bytes(rank->side, FACT_BUFFERS, job, execution->buffers,
                    execution->buffer_count * sizeof(Buffer));
    if (execution->fact.has_details)
        side_fact_bytes(rank->side, FACT_PARAMETERS, job, execution->parameters->str,
                        execution->parameters->len);
    map_remove(&rank->executions, job);
    g_ptr_array_add(rank->spare_executions, execution);
}

void executions_finish(Rank *rank)
{
    g_autoptr(GPtrArray) open = map_values(&rank->executions);
    for (guint i = 0; i < open->len; i++)
        execution_close(rank, open->pdata[i]);
    for (guint i = 0; i < rank->spare_executions->len; i++) {
        Execution *execution = rank->spare_executions->pdata[i];
        g_string_free(execution->parameters, TRUE);
        g_free(execution->buffers);
        g_free(execution);
    }
    g_ptr_array_unref(rank->spare_executions);
    map_clear(&rank->executions, NULL);
}

static void show_in_context(Rank *rank, Worker *worker, const Task *task, const Fields *fields)
{
    Track *track = map_get(&worker->contexts, worker->context);
    if (!track) {
        const Run *run = rank->run;
        const Type *type = vocabulary_context(&run->vocabulary, run->schema, worker->context);
        track = schema_track(run->schema, worker->holder.container, type);
        map_add(&worker->contexts, worker->context, track);
    }
    uint32_t colour = rank->options->use_task_color ? task_colour(rank, task, worker->task)
                                                    : context_colour(worker->context);
    emitter_begin(rank->emitter, track, worker->start,
                  rank_value(rank, track->type, worker->task, colour), fields);
}

/* The value and the trace.rec heading of a task's name. */
static const TaskLook *task_look(Rank *rank, const Task *task, const Text *name)
{
    TaskLook *look = map_get(&rank->task_looks, name->index);
    if (G_LIKELY(look))
        return look;
    look = arena_allocate(&rank->arena, sizeof *look);
    look->value = rank_value(rank, rank->run->vocabulary.types[STATES_WORKER], name,
                             task_colour(rank, task, name));
    if (rank->side->parts[SIDE_STATES])
        look->heading = state_heading(rank->names, "SetState", name->bytes, "Task");
    map_add(&rank->task_looks, name->index, look);
    return look;
}

/* A task that follows its predecessor closely counts from that one's end, so that the rate of flops
 * does not drop to zero in every gap. */
static int64_t smoothed_start(const Rank *rank, const Worker *worker)
{
    bool close =
        worker->end >= 0 && rank->now - worker->end < SMOOTHING * (worker->end - worker->start);
    return close && !rank->options->no_smooth ? worker->end : rank->now;
}

void on_body_start(Rank *rank)
{
    const Dialect *dialect = rank->run->dialect;
    uint64_t job = word(rank, 0);
    Worker *worker = word(rank, dialect->start_no_body) ? NULL : event_worker(rank, 2);
    if (!worker)
        return;
    if (worker->thread)
        thread_note_time(rank, worker->thread);
    datum_prefetch(rank);
    Task *task = task_get(rank, job);
    if (dialect->start_has_name != ABSENT)
        task_set_name(rank, job, task,
                      word(rank, dialect->start_has_name) ? event_name(rank) : unknown_name(rank));
    Execution *execution = execution_open(rank, job);
    execution->workers++;
    execution->fact.start = rank->now;
    execution->fact.worker = worker->id;
    execution->fact.node = int_word(rank, 3);

    worker->task = task->name ? text_pool_at(rank->names, task->name) : unknown_name(rank);
    const TaskLook *look = task_look(rank, task, worker->task);
    worker->value = look->value;
    worker->context = (uint32_t)word(rank, 1);
    worker->smoothed_start = smoothed_start(rank, worker);
    worker->start = rank->now;
    text_commit(worker->descriptions, worker->descriptions->str);
    if (row_is_shown(rank, &worker->row))
        emitter_begin(rank->emitter, worker->row.track, rank->now, worker->value, NULL);
    row_note(rank, &worker->row, look->heading);
    if (rank->wants_tasks)
        graph_add_worker_step(rank, worker, job, TASK_STARTED);
    if (worker->context != 0)
        show_in_context(rank, worker, task, NULL);
}

void on_buffer(Rank *rank)
{
    Execution *execution = map_get(&rank->executions, word(rank, 0));
    if (!execution)
        return;
    if (execution->buffer_count == execution->capacity) {
        execution->capacity = MAX(2 * execution->capacity, 8);
        execution->buffers = g_renew(Buffer, execution->buffers, execution->capacity);
    }
    execution->buffers[execution->buffer_count++] = (Buffer){
        .handle = word(rank, 1), .size = word(rank, 2), .mode = word(rank, 3), .numa = NO_NUMA};
}

void on_buffer_numa(Rank *rank)
{
    Execution *execution = map_get(&rank->executions, word(rank, 0));
    if (execution && word(rank, 1) < execution->buffer_count)
        execution->buffers[word(rank, 1)].numa = long_word(rank, 2);
}

void on_buffer_description(Rank *rank)
{
    Worker *worker = event_worker(rank, 0);
    if (!worker || !worker->task)
        return;
    size_t length;
    const char *raw = fxt_string(&rank->cursor.event, rank->def->string, &length);
    char *p = text_reserve(worker->descriptions, 1 + 4 * length);
    if (worker->descriptions->len > 0)
        p = put_char(p, ' ');
    text_commit(worker->descriptions, put_clean(p, raw, length));
}

static FieldValue numa_field(const Execution *execution, char *text)
{
    char *p = text;
    for (size_t i = 0; i < execution->buffer_count && p < text + FIELD_TEXT_MAX; i++)
        p = put_numa(i ? put_char(p, '_') : p, execution->buffers[i].numa);
    return (FieldValue){p - text, text};
}

/* The task's place is that of the first datum that it writes. */
static DatumLabel written_datum(Rank *rank, const Execution *execution)
{
    for (size_t i = 0; i < execution->buffer_count; i++)
        if (execution->buffers[i].mode & MODE_WRITE)
            return datum_label(rank, execution->buffers[i].handle);
    return (DatumLabel){0};
}

static void show_details(Rank *rank, Worker *worker, const Execution *execution)
{
    const Vocabulary *vocabulary = &rank->run->vocabulary;
    const Task *task = task_get(rank, execution->job);
    const int64_t *iterations = task_iterations(rank, task);
    DatumLabel datum = written_datum(rank, execution);
    char numa[FIELD_TEXT_MAX + NUMA_ROOM];
    bool old = rank->run->dialect->revision.version == STARPU_1_3;

    FieldValue values[FIELDS_MAX];
    FieldValue *next = values;
    *next++ = (FieldValue){(int64_t)word(rank, 1), NULL};
    *next++ = (FieldValue){(int64_t)worker->descriptions->len, worker->descriptions->str};
    *next++ = (FieldValue){(int64_t)execution->fact.footprint, NULL};
    *next++ = (FieldValue){(int64_t)execution->fact.tag, NULL};
    *next++ = (FieldValue){(int64_t)execution->job, NULL};
    *next++ = (FieldValue){task->submit_order, NULL};
    if (!old)
        *next++ = (FieldValue){task->priority, NULL};
    *next++ = (FieldValue){(int64_t)execution->fact.kiloflops, NULL};
    *next++ = (FieldValue){(int64_t)datum.x, NULL};
    *next++ = (FieldValue){(int64_t)datum.y, NULL};
    *next++ = (FieldValue){iterations[0], NULL};
    *next++ = (FieldValue){iterations[1], NULL};
    *next = numa_field(execution, numa);
    emitter_begin(rank->emitter, worker->row.track, worker->start, worker->value,
                  &(Fields){.layout = vocabulary->task, .values = values});
    if (worker->context != 0)
        show_in_context(rank, worker, task,
                        &(Fields){.layout = vocabulary->context_task, .values = values});
}

void on_body_details(Rank *rank)
{
    Worker *worker = event_worker(rank, 5);
    Execution *execution = map_get(&rank->executions, word(rank, 6));
    if (!worker || !worker->task || !execution)
        return;
    execution->fact.has_details = true;
    execution->fact.footprint = word(rank, 2);
    execution->fact.kiloflops = word(rank, 3);
    execution->fact.tag = word(rank, 4);
    GString *descriptions = worker->descriptions;
    if (descriptions->len == 0)
        g_string_assign(descriptions, "nodata");
    if (rank->side->facts)
        g_string_assign(execution->parameters, descriptions->str);
    for (char *space = descriptions->str; (space = strchr(space, ' '));)
        *space = '_';
    show_details(rank, worker, execution);
}

static void account(Rank *rank, Worker *worker, const Execution *execution)
{
    int64_t start = worker->smoothed_start;
    if (rank->wants_tasks)
        graph_add_worker_step(rank, worker, execution->job, TASK_ENDED);
    worker->tasks++;
    worker->busy += MAX(rank->now - worker->start, 0);
    worker_account(rank, worker, rank->now - execution->fact.start, 0);
    DEFER_ENTRY(rank->side->parts[SIDE_DISTRIBUTION], DistributionEntry, worker->task,
                word(rank, 1), MAX(rank->now - start, 0), (uint32_t)word(rank, 2), worker->id);
    if (rank->options->no_flops)
        return;
    /* Kiloflops are millionths of gigaflops, which is the counter's unit. */
    double work = (double)execution->fact.kiloflops;
    emitter_rate(rank->emitter, holder_track(rank->run, &worker->holder, COUNTER_FLOPS), start,
                 rank->now, work);
    emitter_rate(rank->emitter, holder_track(rank->run, &rank->scheduler, COUNTER_TOTAL_FLOPS),
                 start, rank->now, work);
}

void on_body_end(Rank *rank)
{
    Worker *worker = word(rank, rank->run->dialect->end_no_body) ? NULL : event_worker(rank, 3);
    if (!worker)
        return;
    if (event_thread(rank)->collapsed) {
        row_show(rank, &worker->row, STATE_OVERHEAD);
        row_note(rank, &worker->row, rank->run->vocabulary.task_ended);
    } else {
        row_set(rank, &worker->row, STATE_IDLE);
    }
    /* In starpu_fxt_tool's meaning, a context's row shows its latest task until the next. */
    Track *context = worker->context ? map_get(&worker->contexts, worker->context) : NULL;
    if (context && !rank->options->stand_in)
        emitter_clear(rank->emitter, context, rank->now);

    Execution *execution = execution_open(rank, word(rank, 0));
    execution->fact.end = rank->now;
    if (worker->task && execution->workers > 0)
        account(rank, worker, execution);
    else if (!rank->emitter->lossy)
        RANK_WARN(rank, "a task ends on %s that never began", worker->holder.container->name);
    worker->end = worker->task ? rank->now : -1;
    worker->task = NULL;
    execution->workers -= execution->workers > 0;
    if (execution->workers == 0)
        execution_close(rank, execution);
}
