#include "read/starpu/rank.h"

#include "read/starpu/tasks.h"

Container *rank_add_container(Rank *rank, TypeId type, Container *parent, int64_t order,
                              const char *alias, const char *name)
{
    g_autofree char *full_alias = g_strconcat(rank->prefix, alias, NULL);
    g_autofree char *full_name = g_strconcat(rank->prefix, name, NULL);
    return schema_container(rank->run->schema,
                            &(Container){.type = rank->run->vocabulary.types[type],
                                         .parent = parent,
                                         .alias = full_alias,
                                         .name = full_name,
                                         .order = order});
}

ValueId rank_value(Rank *rank, const Type *type, const Text *name, uint32_t colour)
{
    uint64_t key = (uint64_t)type->id << 32 | name->index;
    ValueId value = GPOINTER_TO_UINT(map_get(&rank->values, key));
    if (G_LIKELY(value))
        return value;
    Activity activity = type->kind == TYPE_STATE ? ACTIVITY_TASK : ACTIVITY_IDLE;
    value = schema_value(rank->run->schema, &(Value){.type = type,
                                                     .alias = NULL,
                                                     .name = name->bytes,
                                                     .colour = colour,
                                                     .activity = activity,
                                                     .shard = rank->recording->shard});
    map_add(&rank->values, key, GUINT_TO_POINTER(value));
    return value;
}

/* Records were lost here, so what any thread does next is unknown. */
static void on_gap(void *data)
{
    Rank *rank = data;
    reorder_buffer_flush(rank->reorder_buffer);
    emitter_clear_all(&rank->emitter, rank->now);
    rank->emitter.lossy = true;
    for (guint i = 0; i < rank->worker_list->len; i++)
        ((Worker *)rank->worker_list->pdata[i])->task = NULL;
}

static void rank_begin(Rank *rank, RunWriter *run_writer)
{
    const T2pStarpuOptions *options = rank->options = rank->run->options;
    rank->prefix = rank->recording->file.prefix;
    rank->names = rank->recording->names;
    rank->worker_list = g_ptr_array_new();
    rank->spare_executions = g_ptr_array_new();
    rank->tasks = tasks_new();
    fxt_open(&rank->cursor, &rank->recording->file, rank->run->schema->diag);
    emitter_init(&rank->emitter, rank->run->schema, run_writer, &rank->cursor.location);
    rank->reorder_buffer = reorder_buffer_new(&rank->emitter);
    rank->cursor.on_gap = on_gap;
    rank->cursor.gap_data = rank;
    /* Scripts that read starpu_fxt_tool's output expect no other rows than its own. */
    rank->flushes = (FlushLog){.file = &rank->recording->file,
                               .process = options->stand_in ? NULL : rank->program.container};

    if (!options->no_counter || !options->no_flops)
        rank->scheduler.container = rank_add_container(
            rank, HOLDER_SCHEDULER, rank->program.container, -1, "sched", "scheduler");
    if (!options->no_counter) {
        rank_add(rank, &rank->scheduler, COUNTER_SUBMITTED, 0);
        rank_add(rank, &rank->scheduler, COUNTER_READY, 0);
    }
    if (!options->no_flops)
        rank_add(rank, &rank->scheduler, COUNTER_TOTAL_FLOPS, 0);
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, .kind = DAG_OPEN);
}

static void rank_finish(Rank *rank)
{
    DEFER_ENTRY(rank->side->parts[SIDE_DAG], DagEntry, .kind = DAG_CLOSE);
    executions_finish(rank);
    reorder_buffer_free(rank->reorder_buffer);
    memory_finish(rank);
    data_finish(rank);
    threads_finish(rank);
    emitter_finish(&rank->emitter, rank->now);
    message_log_close(&rank->messages);
    side_close(rank->side);
    fxt_close(&rank->cursor);
    tasks_free(rank->tasks);
    map_clear(&rank->values, NULL);
    map_clear(&rank->task_looks, NULL);
    arena_clear(&rank->arena);
    map_clear(&rank->components, NULL);
}

void rank_read(Rank *rank, RunWriter *run_writer)
{
    rank_begin(rank, run_writer);
    FxtFile *file = &rank->recording->file;
    const Dialect *dialect = rank->run->dialect;
    bool counting = rank->side->counts != NULL;
    int64_t end = 0;
    uint64_t count = 0;
    for (const FxtEvent *event = &rank->cursor.event; fxt_next(&rank->cursor); count++) {
        rank->now = fxt_time(file, event->time);
        end = MAX(end, rank->now);
        if (G_UNLIKELY(counting))
            side_count(rank->side, event->code);
        const EventDef *def = rank->def = dialect_event(dialect, event->code);
        if (G_UNLIKELY(!def))
            on_other_event(rank);
        else if (def->handle)
            def->handle(rank);
    }
    file->last = MAX(file->last, rank->cursor.event.time);
    diag_count_events(rank->run->schema->diag, count);
    /* The last record gets a nanosecond, so that a state that it began is not lost. */
    rank->now = end + 1;
    rank_finish(rank);
}
