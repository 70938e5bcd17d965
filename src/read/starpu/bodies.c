/* The execution of tasks. A worker logs the start of a body, its buffers, its details, and later
 * its end. A parallel task does so on each of its workers, but has its buffers logged once. */
#include "read/starpu/graph.h"
#include "read/starpu/tasks.h"

enum { MODE_WRITE = 2, SMOOTHING = 2 };

/* One run of a task. */
typedef struct {
    uint64_t job;
    unsigned workers; /* on which it has started and not ended */
    StarpuRunUpdate update;
    StarpuBuffer *buffers;
    size_t buffer_count, capacity;
    GString *parameters;
} StarpuExecution;

static StarpuExecution *execution_open(StarpuInterpreter *interpreter, uint64_t job)
{
    StarpuExecution *execution = map_get(&interpreter->executions, job);
    if (execution)
        return execution;
    GPtrArray *spare = interpreter->spare_executions;
    if (spare->len > 0) {
        execution = spare->pdata[--spare->len];
    } else {
        execution = g_new0(StarpuExecution, 1);
        execution->parameters = g_string_new(NULL);
    }
    execution->job = job;
    execution->workers = 0;
    execution->update = (StarpuRunUpdate){.worker = -1, .node = -1};
    execution->buffer_count = 0;
    map_add(&interpreter->executions, job, execution);
    return execution;
}

static void execution_close(StarpuInterpreter *interpreter, StarpuExecution *execution)
{
    uint64_t job = execution->job;
    side_update_bytes(interpreter->side, UPDATE_RUN, job, &execution->update,
                      sizeof(StarpuRunUpdate));
    side_update_bytes(interpreter->side, UPDATE_BUFFERS, job, execution->buffers,
                      execution->buffer_count * sizeof(StarpuBuffer));
    if (execution->update.has_details)
        side_update_bytes(interpreter->side, UPDATE_PARAMETERS, job, execution->parameters->str,
                          execution->parameters->len);
    map_remove(&interpreter->executions, job);
    g_ptr_array_add(interpreter->spare_executions, execution);
}

void executions_finish(StarpuInterpreter *interpreter)
{
    g_autoptr(GPtrArray) open = map_values(&interpreter->executions);
    for (guint i = 0; i < open->len; i++)
        execution_close(interpreter, open->pdata[i]);
    for (guint i = 0; i < interpreter->spare_executions->len; i++) {
        StarpuExecution *execution = interpreter->spare_executions->pdata[i];
        g_string_free(execution->parameters, TRUE);
        g_free(execution->buffers);
        g_free(execution);
    }
    g_ptr_array_unref(interpreter->spare_executions);
    map_clear(&interpreter->executions, NULL);
}

static void show_in_context(StarpuInterpreter *interpreter, StarpuWorker *worker,
                            const StarpuTask *task, const Fields *fields)
{
    Track *track = map_get(&worker->contexts, worker->context);
    if (!track) {
        const StarpuTrace *trace = interpreter->trace;
        const Type *type = starpu_context_type(&trace->types, trace->schema, worker->context);
        track = schema_track(trace->schema, worker->tracks.container, type);
        map_add(&worker->contexts, worker->context, track);
    }
    uint32_t colour = interpreter->options->use_task_color
                          ? task_colour(interpreter, task, worker->task)
                          : context_colour(worker->context);
    emitter_begin(interpreter->emitter, track, worker->start,
                  starpu_value(interpreter, track->type, worker->task, colour), fields);
}

/* The value and the trace.rec heading of a task's name. */
static const StarpuTaskDisplay *task_display(StarpuInterpreter *interpreter, const StarpuTask *task,
                                             const Text *name)
{
    StarpuTaskDisplay *display = map_get(&interpreter->task_displays, name->index);
    if (G_LIKELY(display))
        return display;
    display = arena_allocate(&interpreter->arena, sizeof *display);
    display->value = starpu_value(interpreter, interpreter->trace->types.by_id[STATES_WORKER], name,
                                  task_colour(interpreter, task, name));
    if (interpreter->side->parts[SIDE_STATES])
        display->heading = state_heading(interpreter->names, "SetState", name->bytes, "Task");
    map_add(&interpreter->task_displays, name->index, display);
    return display;
}

/* A task that follows its predecessor closely counts from that one's end, so that the rate of flops
 * does not drop to zero in every gap. */
static int64_t smoothed_start(const StarpuInterpreter *interpreter, const StarpuWorker *worker)
{
    bool close = worker->end >= 0 &&
                 interpreter->now - worker->end < SMOOTHING * (worker->end - worker->start);
    return close && !interpreter->options->no_smooth ? worker->end : interpreter->now;
}

void on_body_start(StarpuInterpreter *interpreter)
{
    const StarpuEventFormats *formats = interpreter->trace->formats;
    uint64_t job = event_word(interpreter, 0);
    StarpuWorker *worker =
        event_word(interpreter, formats->start_no_body) ? NULL : event_worker(interpreter, 2);
    if (!worker)
        return;
    if (worker->thread)
        thread_note_time(interpreter, worker->thread);
    datum_prefetch(interpreter);
    StarpuTask *task = task_get(interpreter, job);
    if (formats->start_has_name != ABSENT)
        task_set_name(interpreter, job, task,
                      event_word(interpreter, formats->start_has_name) ? event_name(interpreter)
                                                                       : unknown_name(interpreter));
    StarpuExecution *execution = execution_open(interpreter, job);
    execution->workers++;
    execution->update.start = interpreter->now;
    execution->update.worker = worker->id;
    execution->update.node = event_int(interpreter, 3);

    worker->task =
        task->name ? text_pool_at(interpreter->names, task->name) : unknown_name(interpreter);
    const StarpuTaskDisplay *display = task_display(interpreter, task, worker->task);
    worker->value = display->value;
    worker->context = (uint32_t)event_word(interpreter, 1);
    worker->smoothed_start = smoothed_start(interpreter, worker);
    worker->start = interpreter->now;
    text_commit(worker->descriptions, worker->descriptions->str);
    if (row_is_shown(interpreter, &worker->row))
        emitter_begin(interpreter->emitter, worker->row.track, interpreter->now, worker->value,
                      NULL);
    row_log(interpreter, &worker->row, display->heading);
    if (interpreter->wants_tasks)
        graph_add_worker_step(interpreter, worker, job, TASK_STARTED);
    if (worker->context != 0)
        show_in_context(interpreter, worker, task, NULL);
}

void on_buffer(StarpuInterpreter *interpreter)
{
    StarpuExecution *execution = map_get(&interpreter->executions, event_word(interpreter, 0));
    if (!execution)
        return;
    if (execution->buffer_count == execution->capacity) {
        execution->capacity = MAX(2 * execution->capacity, 8);
        execution->buffers = g_renew(StarpuBuffer, execution->buffers, execution->capacity);
    }
    execution->buffers[execution->buffer_count++] =
        (StarpuBuffer){.handle = event_word(interpreter, 1),
                       .size = event_word(interpreter, 2),
                       .mode = event_word(interpreter, 3),
                       .numa = NO_NUMA};
}

void on_buffer_numa(StarpuInterpreter *interpreter)
{
    StarpuExecution *execution = map_get(&interpreter->executions, event_word(interpreter, 0));
    if (execution && event_word(interpreter, 1) < execution->buffer_count)
        execution->buffers[event_word(interpreter, 1)].numa = event_long(interpreter, 2);
}

void on_buffer_description(StarpuInterpreter *interpreter)
{
    StarpuWorker *worker = event_worker(interpreter, 0);
    if (!worker || !worker->task)
        return;
    size_t length;
    const char *raw = fxt_string(&interpreter->cursor.event, interpreter->def->string, &length);
    char *p = text_reserve(worker->descriptions, 1 + 4 * length);
    if (worker->descriptions->len > 0)
        p = put_char(p, ' ');
    text_commit(worker->descriptions, put_clean(p, raw, length));
}

static FieldValue numa_field(const StarpuExecution *execution, char *text)
{
    char *p = text;
    for (size_t i = 0; i < execution->buffer_count && p < text + FIELD_TEXT_MAX; i++)
        p = put_numa(i ? put_char(p, '_') : p, execution->buffers[i].numa);
    return (FieldValue){.number = p - text, .text = text};
}

/* A task's coordinates are those of the first datum that it writes. */
static StarpuDatumLabel written_datum(StarpuInterpreter *interpreter,
                                      const StarpuExecution *execution)
{
    for (size_t i = 0; i < execution->buffer_count; i++)
        if (execution->buffers[i].mode & MODE_WRITE)
            return datum_label(interpreter, execution->buffers[i].handle);
    return (StarpuDatumLabel){0};
}

static void show_details(StarpuInterpreter *interpreter, StarpuWorker *worker,
                         const StarpuExecution *execution)
{
    const StarpuTypes *types = &interpreter->trace->types;
    const StarpuTask *task = task_get(interpreter, execution->job);
    const int64_t *iterations = task_iterations(interpreter, task);
    StarpuDatumLabel datum = written_datum(interpreter, execution);
    char numa[FIELD_TEXT_MAX + NUMA_ROOM];
    bool old = interpreter->trace->formats->revision.version == STARPU_1_3;

    FieldValue values[FIELDS_MAX];
    FieldValue *next = values;
    *next++ = (FieldValue){.number = (int64_t)event_word(interpreter, 1)};
    *next++ = (FieldValue){.number = (int64_t)worker->descriptions->len,
                           .text = worker->descriptions->str};
    *next++ = (FieldValue){.number = (int64_t)execution->update.footprint};
    *next++ = (FieldValue){.number = (int64_t)execution->update.tag};
    *next++ = (FieldValue){.number = (int64_t)execution->job};
    *next++ = (FieldValue){.number = task->submit_order};
    if (!old)
        *next++ = (FieldValue){.number = task->priority};
    *next++ = (FieldValue){.number = (int64_t)execution->update.kiloflops};
    *next++ = (FieldValue){.number = (int64_t)datum.x};
    *next++ = (FieldValue){.number = (int64_t)datum.y};
    *next++ = (FieldValue){.number = iterations[0]};
    *next++ = (FieldValue){.number = iterations[1]};
    *next = numa_field(execution, numa);
    emitter_begin(interpreter->emitter, worker->row.track, worker->start, worker->value,
                  &(Fields){.layout = types->task, .values = values});
    if (worker->context != 0)
        show_in_context(interpreter, worker, task,
                        &(Fields){.layout = types->context_task, .values = values});
}

void on_body_details(StarpuInterpreter *interpreter)
{
    StarpuWorker *worker = event_worker(interpreter, 5);
    StarpuExecution *execution = map_get(&interpreter->executions, event_word(interpreter, 6));
    if (!worker || !worker->task || !execution)
        return;
    execution->update.has_details = true;
    execution->update.footprint = event_word(interpreter, 2);
    execution->update.kiloflops = event_word(interpreter, 3);
    execution->update.tag = event_word(interpreter, 4);
    GString *descriptions = worker->descriptions;
    if (descriptions->len == 0)
        g_string_assign(descriptions, "nodata");
    if (interpreter->side->updates)
        g_string_assign(execution->parameters, descriptions->str);
    for (char *space = descriptions->str; (space = strchr(space, ' '));)
        *space = '_';
    show_details(interpreter, worker, execution);
}

static void account(StarpuInterpreter *interpreter, StarpuWorker *worker,
                    const StarpuExecution *execution)
{
    int64_t start = worker->smoothed_start;
    if (interpreter->wants_tasks)
        graph_add_worker_step(interpreter, worker, execution->job, TASK_ENDED);
    worker->tasks++;
    worker->busy += MAX(interpreter->now - worker->start, 0);
    worker_account(interpreter, worker, interpreter->now - execution->update.start, 0);
    DEFER_ENTRY(interpreter->side->parts[SIDE_DISTRIBUTION], StarpuDistributionEntry,
                .name = worker->task, .size = event_word(interpreter, 1),
                .length = MAX(interpreter->now - start, 0),
                .footprint = (uint32_t)event_word(interpreter, 2), .worker = worker->id);
    if (interpreter->options->no_flops)
        return;
    /* Kiloflops are millionths of gigaflops, which is the counter's unit. */
    double work = (double)execution->update.kiloflops;
    emitter_rate(interpreter->emitter,
                 container_track(interpreter->trace, &worker->tracks, COUNTER_FLOPS), start,
                 interpreter->now, work);
    emitter_rate(interpreter->emitter,
                 container_track(interpreter->trace, &interpreter->scheduler, COUNTER_TOTAL_FLOPS),
                 start, interpreter->now, work);
}

void on_body_end(StarpuInterpreter *interpreter)
{
    StarpuWorker *worker = event_word(interpreter, interpreter->trace->formats->end_no_body)
                               ? NULL
                               : event_worker(interpreter, 3);
    if (!worker)
        return;
    if (event_thread(interpreter)->collapsed) {
        row_show(interpreter, &worker->row, STATE_OVERHEAD);
        row_log(interpreter, &worker->row, interpreter->trace->types.task_ended);
    } else {
        row_set(interpreter, &worker->row, STATE_IDLE);
    }
    /* In starpu_fxt_tool's output, a context's row shows its latest task until the next one
     * starts. */
    Track *context = worker->context ? map_get(&worker->contexts, worker->context) : NULL;
    if (context && !interpreter->options->stand_in)
        emitter_clear(interpreter->emitter, context, interpreter->now);

    StarpuExecution *execution = execution_open(interpreter, event_word(interpreter, 0));
    execution->update.end = interpreter->now;
    if (worker->task && execution->workers > 0)
        account(interpreter, worker, execution);
    else if (!interpreter->emitter->lossy)
        STARPU_WARN(interpreter, "a task ends on %s that never began",
                    worker->tracks.container->name);
    worker->end = worker->task ? interpreter->now : -1;
    worker->task = NULL;
    execution->workers -= execution->workers > 0;
    if (execution->workers == 0)
        execution_close(interpreter, execution);
}
