/* StarpuMemory nodes: what their managers do, and the transfers between them. */
#include "read/starpu/interpreter.h"

typedef struct {
    Container *container;
    StarpuContainerTracks manager;
} StarpuMemoryNode;

typedef struct {
    int64_t start;
    StarpuMemoryNode *from, *to;
    uint64_t size, id;
    StarpuTypeId type;
    StarpuDatumLabel datum;
} StarpuTransfer;

struct StarpuMemory {
    Map nodes;
    Matcher *transfers;
};

static StarpuMemoryNode *node_get(StarpuInterpreter *interpreter, uint32_t id)
{
    if (!interpreter->memory) {
        interpreter->memory = g_new0(StarpuMemory, 1);
        interpreter->memory->transfers = matcher_new();
    }
    StarpuMemoryNode *node = map_get(&interpreter->memory->nodes, id);
    if (node)
        return node;
    node = g_new0(StarpuMemoryNode, 1);
    map_add(&interpreter->memory->nodes, id, node);
    g_autofree char *alias = g_strdup_printf("mn%u", id);
    g_autofree char *name = g_strdup_printf("MEMNODE%u", id);
    node->container = starpu_add_container(interpreter, CONTAINER_NODE,
                                           interpreter->program.container, id, alias, name);
    g_autofree char *manager_alias = g_strdup_printf("mm%u", id);
    g_autofree char *manager_name = g_strdup_printf("MEMMANAGER%u", id);
    node->manager.container = starpu_add_container(interpreter, CONTAINER_MANAGER, node->container,
                                                   -1, manager_alias, manager_name);
    if (!interpreter->options->no_bus) {
        add_to_counter(interpreter, &node->manager, COUNTER_USED, 0);
        add_to_counter(interpreter, &node->manager, COUNTER_NODE_IN, 0);
        add_to_counter(interpreter, &node->manager, COUNTER_NODE_OUT, 0);
    }
    return node;
}

Container *memory_node(StarpuInterpreter *interpreter, uint32_t id)
{
    return node_get(interpreter, id)->container;
}

static StarpuMemoryNode *event_node(StarpuInterpreter *interpreter, unsigned index)
{
    return node_get(interpreter, (uint32_t)event_word(interpreter, index));
}

/* Pushes `state`, or pops if that is NO_STATE. Any thread may do so. */
static void node_nest(StarpuInterpreter *interpreter, StarpuMemoryNode *node, StarpuState state)
{
    reorder_buffer_change(interpreter->reorder_buffer,
                          container_track(interpreter->trace, &node->manager, STATES_MEMORY),
                          interpreter->now, nesting(state),
                          starpu_states(&interpreter->trace->types, STATES_MEMORY)->values[state]);
}

typedef struct {
    uint64_t value, handle, info;
    int64_t size;
    const StarpuMemoryNode *other; /* NULL if it is unknown */
} StarpuMemoryEvent;

static void node_event(StarpuInterpreter *interpreter, StarpuMemoryNode *node, StarpuTypeId type,
                       StarpuMemoryEvent details)
{
    if (!interpreter->options->memory_states || type == NO_TYPE)
        return;
    const char *other = details.other ? details.other->manager.container->alias : "none";
    FieldValue values[] = {{.number = (int64_t)details.handle},
                           {.number = (int64_t)details.info},
                           {.number = details.size},
                           {.number = (int64_t)strlen(other), .text = other}};
    emitter_event(interpreter->emitter, container_track(interpreter->trace, &node->manager, type),
                  interpreter->now, (int64_t)details.value,
                  &(Fields){.layout = interpreter->trace->types.memory_event, .values = values});
}

void on_new_memory_node(StarpuInterpreter *interpreter)
{
    event_node(interpreter, 0);
}

void on_memory_used(StarpuInterpreter *interpreter)
{
    double megabytes = (double)event_word(interpreter, 1) / (1 << 20);
    emitter_level(
        interpreter->emitter,
        container_track(interpreter->trace, &event_node(interpreter, 0)->manager, COUNTER_USED),
        interpreter->now, (int64_t)(MIN(megabytes, 1e12) * RATE_UNIT + 0.5));
}

void on_memory_start(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus)
        return;
    StarpuMemoryNode *node = event_node(interpreter, 0);
    node_nest(interpreter, node, interpreter->def->state);
    StarpuMemoryEvent details = {.value = 0,
                                 .handle = event_word(interpreter, 3),
                                 .info = event_word(interpreter, 4),
                                 .size = event_long(interpreter, 2),
                                 .other = node};
    if (interpreter->def->type == EVENT_WRITE_BACK)
        details = (StarpuMemoryEvent){.handle = event_word(interpreter, 2), .other = node};
    node_event(interpreter, node, interpreter->def->type, details);
}

void on_memory_end(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus)
        return;
    StarpuMemoryNode *node = event_node(interpreter, 0);
    node_nest(interpreter, node, NO_STATE);
    node_event(interpreter, node, interpreter->def->type,
               (StarpuMemoryEvent){.value = 0,
                                   .handle = event_word(interpreter, 2),
                                   .info = event_word(interpreter, 3),
                                   .size = 0,
                                   .other = node});
}

void on_data_state(StarpuInterpreter *interpreter)
{
    datum_expect(interpreter, event_word(interpreter, 0));
    if (interpreter->options->memory_states)
        emit_event(interpreter, &event_node(interpreter, 1)->manager, interpreter->def->type,
                   (int64_t)event_word(interpreter, 0));
}

void on_data_request(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus || !interpreter->options->memory_states ||
        event_int(interpreter, 0) < 0)
        return;
    const StarpuMemoryNode *destination =
        event_int(interpreter, 1) < 0 ? NULL : event_node(interpreter, 1);
    node_event(interpreter, event_node(interpreter, 0), EVENT_REQUEST,
               (StarpuMemoryEvent){.value = event_word(interpreter, 5),
                                   .handle = event_word(interpreter, 3),
                                   .info = event_word(interpreter, 4),
                                   .size = event_int(interpreter, 2),
                                   .other = destination});
}

static StarpuTypeId transfer_type(const StarpuInterpreter *interpreter, uint64_t prefetch)
{
    const StarpuRevision *revision = &interpreter->trace->formats->revision;
    if (prefetch > 0 && revision->prefetch_is_ambiguous)
        diag_add(interpreter->trace->schema->diag, DIAG_NOTICE, &interpreter->cursor.location,
                 "this build of StarPU may be from before or after it renumbered the kinds of "
                 "prefetch in July 2020; the transfer's kind is shown as before that");
    /* The task prefetch was inserted as kind 1. */
    prefetch += prefetch > 0 && revision->of[PROBE_PREFETCH] == PREFETCH_THREE_KINDS;
    return prefetch <= LINK_IDLE_FETCH - LINK_FETCH ? (StarpuTypeId)(LINK_FETCH + prefetch)
                                                    : LINK_FETCH;
}

void on_copy_start(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus)
        return;
    StarpuTransfer transfer = {.start = interpreter->now,
                               .from = event_node(interpreter, 0),
                               .to = event_node(interpreter, 1),
                               .size = event_word(interpreter, 2),
                               .id = event_word(interpreter, 3),
                               .type = transfer_type(interpreter, event_word(interpreter, 4)),
                               .datum = datum_label(interpreter, event_word(interpreter, 5))};
    node_nest(interpreter, transfer.to, STATE_COPYING);
    node_event(interpreter, transfer.to, EVENT_COPY,
               (StarpuMemoryEvent){.value = 0,
                                   .handle = transfer.datum.handle,
                                   .info = transfer.id,
                                   .size = (int64_t)transfer.size,
                                   .other = transfer.from});
    matcher_put(interpreter->memory->transfers, (MatchKey){.a = transfer.id, .b = 0},
                ENDPOINT_START, &transfer, sizeof transfer);
}

static void transfer_show(StarpuInterpreter *interpreter, const StarpuTransfer *transfer)
{
    const Layout *layout = interpreter->trace->types.transfer;
    FieldValue values[4];
    datum_fields(&transfer->datum, values);
    Link link = {.start = transfer->start,
                 .end = MAX(interpreter->now, transfer->start),
                 .from = transfer->from->manager.container,
                 .to = transfer->to->manager.container,
                 .size = transfer->size,
                 .key = transfer->id,
                 .tag = transfer->type - LINK_FETCH};
    emitter_link(interpreter->emitter,
                 container_track(interpreter->trace, &interpreter->program, transfer->type), &link,
                 layout ? &(Fields){.layout = layout, .values = values} : NULL);
}

void on_copy_end(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus)
        return;
    StarpuMemoryNode *node = event_node(interpreter, 1);
    const StarpuTransfer *began =
        matcher_take(interpreter->memory->transfers, (MatchKey){.a = event_word(interpreter, 3)},
                     ENDPOINT_START);
    StarpuTransfer transfer = began ? *began : (StarpuTransfer){0};
    node_nest(interpreter, node, NO_STATE);
    node_event(interpreter, node, EVENT_COPY_END,
               (StarpuMemoryEvent){.value = 0,
                                   .handle = transfer.datum.handle,
                                   .info = event_word(interpreter, 3),
                                   .size = event_long(interpreter, 2),
                                   .other = transfer.from});
    if (!began) {
        if (!interpreter->emitter->lossy)
            STARPU_WARN(interpreter, "a transfer ends that never began; it gets no arrow");
        return;
    }
    transfer_show(interpreter, &transfer);
    /* Bytes are millionths of megabytes, which is the counters' unit. */
    emitter_rate(interpreter->emitter,
                 container_track(interpreter->trace, &transfer.from->manager, COUNTER_NODE_OUT),
                 transfer.start, interpreter->now, (double)transfer.size);
    emitter_rate(interpreter->emitter,
                 container_track(interpreter->trace, &transfer.to->manager, COUNTER_NODE_IN),
                 transfer.start, interpreter->now, (double)transfer.size);
}

void on_async_copy(StarpuInterpreter *interpreter)
{
    if (interpreter->options->no_bus)
        return;
    StarpuMemoryNode *node = event_node(interpreter, 1);
    node_nest(interpreter, node, interpreter->def->state);
    node_event(interpreter, node, interpreter->def->type,
               (StarpuMemoryEvent){.other = event_node(interpreter, 0)});
}

static void show_unfinished(void *interpreter, Endpoint endpoint G_GNUC_UNUSED,
                            const void *transfer)
{
    transfer_show(interpreter, transfer);
}

void memory_finish(StarpuInterpreter *interpreter)
{
    StarpuMemory *memory = interpreter->memory;
    if (!memory)
        return;
    /* Where recording was switched off, a transfer without an end may have ended unrecorded. */
    if (!interpreter->emitter->lossy)
        matcher_each(memory->transfers, show_unfinished, interpreter);
    matcher_free(memory->transfers);
    map_clear(&memory->nodes, g_free);
    g_free(memory);
}
