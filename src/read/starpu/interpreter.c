#include "read/starpu/interpreter.h"

#include "read/starpu/tasks.h"

Container *starpu_add_container(StarpuInterpreter *interpreter, StarpuTypeId type,
                                Container *parent, int64_t order, const char *alias,
                                const char *name)
{
    g_autofree char *full_alias = g_strconcat(interpreter->prefix, alias, NULL);
    g_autofree char *full_name = g_strconcat(interpreter->prefix, name, NULL);
    return schema_container(interpreter->trace->schema,
                            &(Container){.type = interpreter->trace->types.by_id[type],
                                         .parent = parent,
                                         .alias = full_alias,
                                         .name = full_name,
                                         .order = order,
                                         .is_worker = type == CONTAINER_WORKER});
}

ValueId starpu_value(StarpuInterpreter *interpreter, const Type *type, const Text *name,
                     uint32_t colour)
{
    uint64_t key = value_cache_name_key(type, name);
    ValueId value = value_cache_get(&interpreter->values, key);
    if (G_LIKELY(value))
        return value;
    Activity activity = type->kind == TYPE_STATE ? ACTIVITY_TASK : ACTIVITY_IDLE;
    return value_cache_add(&interpreter->values, key, interpreter->trace->schema,
                           &(Value){.type = type,

                                    .name = name->bytes,
                                    .colour = colour,
                                    .activity = activity,
                                    .shard = interpreter->recording->shard});
}

/* Records were lost here, so what any thread does next is unknown. */
static void on_gap(void *data)
{
    StarpuInterpreter *interpreter = data;
    reorder_buffer_flush(interpreter->reorder_buffer);
    emitter_clear_all(interpreter->emitter, interpreter->now);
    interpreter->emitter->lossy = true;
    for (guint i = 0; i < interpreter->worker_list->len; i++)
        ((StarpuWorker *)interpreter->worker_list->pdata[i])->task = NULL;
}

static void interpreter_begin(StarpuInterpreter *interpreter, const StarpuTrace *trace,
                              Shard *shard)
{
    const StarpuRankSetup *setup = &trace->ranks[shard->index];
    interpreter->trace = trace;
    interpreter->recording = setup->recording;
    interpreter->side = setup->side;
    interpreter->program.container = setup->program;
    interpreter->wants_tasks = trace->context->wants_tasks;
    starpu_messages_init(&interpreter->messages, &shard->messages, setup->recording->file.number);
    const T2pStarpuOptions *options = interpreter->options = interpreter->trace->options;
    interpreter->prefix = interpreter->recording->file.prefix;
    interpreter->names = interpreter->recording->names;
    interpreter->worker_list = g_ptr_array_new();
    interpreter->spare_executions = g_ptr_array_new();
    interpreter->tasks = tasks_new();
    fxt_open(&interpreter->cursor, &interpreter->recording->file, interpreter->trace->schema->diag);
    interpreter->emitter = &shard->emitter;
    interpreter->emitter->location = &interpreter->cursor.location;
    interpreter->reorder_buffer = reorder_buffer_new(interpreter->emitter);
    interpreter->cursor.on_gap = on_gap;
    interpreter->cursor.gap_data = interpreter;
    /* Scripts that read starpu_fxt_tool's output expect no other rows than its own. */
    interpreter->flushes =
        (FxtFlushLog){.file = &interpreter->recording->file,
                      .stalls = &shard->result.stalls,
                      .process = options->stand_in ? NULL : interpreter->program.container};

    if (!options->no_counter || !options->no_flops)
        interpreter->scheduler.container =
            starpu_add_container(interpreter, CONTAINER_SCHEDULER, interpreter->program.container,
                                 -1, "sched", "scheduler");
    if (!options->no_counter) {
        add_to_counter(interpreter, &interpreter->scheduler, COUNTER_SUBMITTED, 0);
        add_to_counter(interpreter, &interpreter->scheduler, COUNTER_READY, 0);
    }
    if (!options->no_flops)
        add_to_counter(interpreter, &interpreter->scheduler, COUNTER_TOTAL_FLOPS, 0);
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_OPEN);
}

static void interpreter_finish(StarpuInterpreter *interpreter)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_CLOSE);
    executions_finish(interpreter);
    reorder_buffer_free(interpreter->reorder_buffer);
    memory_finish(interpreter);
    data_finish(interpreter);
    threads_finish(interpreter);
    starpu_messages_flush(&interpreter->messages);
    side_close(interpreter->side);
    fxt_close(&interpreter->cursor);
    tasks_free(interpreter->tasks);
    map_clear(&interpreter->tags, NULL);
    value_cache_clear(&interpreter->values);
    map_clear(&interpreter->task_displays, NULL);
    arena_clear(&interpreter->arena);
    map_clear(&interpreter->components, NULL);
}

int64_t starpu_interpret(const StarpuTrace *trace, Shard *shard)
{
    g_autofree StarpuInterpreter *interpreter = g_new0(StarpuInterpreter, 1);
    interpreter_begin(interpreter, trace, shard);
    const FxtFile *file = &interpreter->recording->file;
    const StarpuEventFormats *formats = interpreter->trace->formats;
    bool counting = interpreter->side->counts != NULL;
    int64_t end = 0;
    uint64_t count = 0;
    for (const FxtEvent *event = &interpreter->cursor.event; fxt_next(&interpreter->cursor);
         count++) {
        interpreter->now = fxt_time(file, event->time);
        end = MAX(end, interpreter->now);
        if (G_UNLIKELY(counting))
            side_count(interpreter->side, event->code);
        const StarpuEventDef *def = interpreter->def = starpu_event_def(formats, event->code);
        if (G_UNLIKELY(!def))
            on_other_event(interpreter);
        else if (def->handle)
            def->handle(interpreter);
    }
    shard->result.events = count;
    /* The last record gets a nanosecond, so that a state that it began is not lost. */
    interpreter->now = end + 1;
    interpreter_finish(interpreter);
    return interpreter->now;
}
