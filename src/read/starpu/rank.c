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
                                         .order = order,
                                         .is_worker = type == HOLDER_WORKER});
}

ValueId rank_value(Rank *rank, const Type *type, const Text *name, uint32_t colour)
{
    uint64_t key = value_cache_name_key(type, name);
    ValueId value = value_cache_get(&rank->values, key);
    if (G_LIKELY(value))
        return value;
    Activity activity = type->kind == TYPE_STATE ? ACTIVITY_TASK : ACTIVITY_IDLE;
    return value_cache_add(&rank->values, key, rank->run->schema,
                           &(Value){.type = type,

                                    .name = name->bytes,
                                    .colour = colour,
                                    .activity = activity,
                                    .shard = rank->recording->shard});
}

/* Records were lost here, so what any thread does next is unknown. */
static void on_gap(void *data)
{
    Rank *rank = data;
    reorder_buffer_flush(rank->reorder_buffer);
    emitter_clear_all(rank->emitter, rank->now);
    rank->emitter->lossy = true;
    for (guint i = 0; i < rank->worker_list->len; i++)
        ((Worker *)rank->worker_list->pdata[i])->task = NULL;
}

static void rank_begin(Rank *rank, const Run *run, Shard *shard)
{
    const RankSetup *setup = &run->ranks[shard->index];
    rank->run = run;
    rank->recording = setup->recording;
    rank->side = setup->side;
    rank->program.container = setup->program;
    rank->wants_tasks = run->context->wants_tasks;
    starpu_messages_init(&rank->messages, &shard->messages, setup->recording->file.number);
    const T2pStarpuOptions *options = rank->options = rank->run->options;
    rank->prefix = rank->recording->file.prefix;
    rank->names = rank->recording->names;
    rank->worker_list = g_ptr_array_new();
    rank->spare_executions = g_ptr_array_new();
    rank->tasks = tasks_new();
    fxt_open(&rank->cursor, &rank->recording->file, rank->run->schema->diag);
    rank->emitter = &shard->emitter;
    rank->emitter->location = &rank->cursor.location;
    rank->reorder_buffer = reorder_buffer_new(rank->emitter);
    rank->cursor.on_gap = on_gap;
    rank->cursor.gap_data = rank;
    /* Scripts that read starpu_fxt_tool's output expect no other rows than its own. */
    rank->flushes = (FlushLog){.file = &rank->recording->file,
                               .stalls = &shard->result.stalls,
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
    starpu_messages_flush(&rank->messages);
    side_close(rank->side);
    fxt_close(&rank->cursor);
    tasks_free(rank->tasks);
    map_clear(&rank->tags, NULL);
    value_cache_clear(&rank->values);
    map_clear(&rank->task_looks, NULL);
    arena_clear(&rank->arena);
    map_clear(&rank->components, NULL);
}

int64_t rank_read(const Run *run, Shard *shard)
{
    g_autofree Rank *rank = g_new0(Rank, 1);
    rank_begin(rank, run, shard);
    const FxtFile *file = &rank->recording->file;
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
    shard->result.events = count;
    /* The last record gets a nanosecond, so that a state that it began is not lost. */
    rank->now = end + 1;
    rank_finish(rank);
    return rank->now;
}
