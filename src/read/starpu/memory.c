/* Memory nodes: what their managers do, and the transfers between them. */
#include "read/starpu/rank.h"

typedef struct {
    Container *container;
    Holder manager;
} Node;

typedef struct {
    int64_t start;
    Node *from, *to;
    uint64_t size, id;
    TypeId type;
    DatumLabel datum;
} Transfer;

struct Memory {
    Map nodes;
    Matcher *transfers;
};

static Node *node_get(Rank *rank, uint32_t id)
{
    if (!rank->memory) {
        rank->memory = g_new0(Memory, 1);
        rank->memory->transfers = matcher_new();
    }
    Node *node = map_get(&rank->memory->nodes, id);
    if (node)
        return node;
    node = g_new0(Node, 1);
    map_add(&rank->memory->nodes, id, node);
    g_autofree char *alias = g_strdup_printf("mn%u", id);
    g_autofree char *name = g_strdup_printf("MEMNODE%u", id);
    node->container =
        rank_add_container(rank, HOLDER_NODE, rank->program.container, id, alias, name);
    g_autofree char *manager_alias = g_strdup_printf("mm%u", id);
    g_autofree char *manager_name = g_strdup_printf("MEMMANAGER%u", id);
    node->manager.container =
        rank_add_container(rank, HOLDER_MANAGER, node->container, -1, manager_alias, manager_name);
    if (!rank->options->no_bus) {
        rank_add(rank, &node->manager, COUNTER_USED, 0);
        rank_add(rank, &node->manager, COUNTER_NODE_IN, 0);
        rank_add(rank, &node->manager, COUNTER_NODE_OUT, 0);
    }
    return node;
}

Container *memory_node(Rank *rank, uint32_t id)
{
    return node_get(rank, id)->container;
}

static Node *event_node(Rank *rank, unsigned place)
{
    return node_get(rank, (uint32_t)word(rank, place));
}

/* Pushes `state`, or pops if that is NO_STATE. Any thread may do so. */
static void node_nest(Rank *rank, Node *node, State state)
{
    reorder_buffer_change(
        rank->reorder_buffer, holder_track(rank->run, &node->manager, STATES_MEMORY), rank->now,
        nesting(state), vocabulary_states(&rank->run->vocabulary, STATES_MEMORY)->values[state]);
}

typedef struct {
    uint64_t value, handle, info;
    int64_t size;
    const Node *other; /* NULL if it is unknown */
} Details;

static void node_event(Rank *rank, Node *node, TypeId type, Details details)
{
    if (!rank->options->memory_states || type == NO_TYPE)
        return;
    const char *other = details.other ? details.other->manager.container->alias : "none";
    FieldValue values[] = {{(int64_t)details.handle, NULL},
                           {(int64_t)details.info, NULL},
                           {details.size, NULL},
                           {(int64_t)strlen(other), other}};
    emitter_event(rank->emitter, holder_track(rank->run, &node->manager, type), rank->now,
                  (int64_t)details.value,
                  &(Fields){.layout = rank->run->vocabulary.memory_event, .values = values});
}

void on_new_memory_node(Rank *rank)
{
    event_node(rank, 0);
}

void on_memory_used(Rank *rank)
{
    double megabytes = (double)word(rank, 1) / (1 << 20);
    emitter_level(rank->emitter,
                  holder_track(rank->run, &event_node(rank, 0)->manager, COUNTER_USED), rank->now,
                  (int64_t)(MIN(megabytes, 1e12) * RATE_UNIT + 0.5));
}

void on_memory_start(Rank *rank)
{
    if (rank->options->no_bus)
        return;
    Node *node = event_node(rank, 0);
    node_nest(rank, node, rank->def->state);
    Details details = {.value = 0,
                       .handle = word(rank, 3),
                       .info = word(rank, 4),
                       .size = long_word(rank, 2),
                       .other = node};
    if (rank->def->type == EVENT_WRITE_BACK)
        details = (Details){.handle = word(rank, 2), .other = node};
    node_event(rank, node, rank->def->type, details);
}

void on_memory_end(Rank *rank)
{
    if (rank->options->no_bus)
        return;
    Node *node = event_node(rank, 0);
    node_nest(rank, node, NO_STATE);
    node_event(
        rank, node, rank->def->type,
        (Details){
            .value = 0, .handle = word(rank, 2), .info = word(rank, 3), .size = 0, .other = node});
}

void on_data_state(Rank *rank)
{
    datum_expect(rank, word(rank, 0));
    if (rank->options->memory_states)
        rank_event(rank, &event_node(rank, 1)->manager, rank->def->type, (int64_t)word(rank, 0));
}

void on_data_request(Rank *rank)
{
    if (rank->options->no_bus || !rank->options->memory_states || int_word(rank, 0) < 0)
        return;
    const Node *destination = int_word(rank, 1) < 0 ? NULL : event_node(rank, 1);
    node_event(rank, event_node(rank, 0), EVENT_REQUEST,
               (Details){.value = word(rank, 5),
                         .handle = word(rank, 3),
                         .info = word(rank, 4),
                         .size = int_word(rank, 2),
                         .other = destination});
}

static TypeId transfer_type(const Rank *rank, uint64_t prefetch)
{
    const Revision *revision = &rank->run->dialect->revision;
    if (prefetch > 0 && revision->prefetch_is_ambiguous)
        diag_add(rank->run->schema->diag, DIAG_NOTICE, &rank->cursor.location,
                 "this build of StarPU may be from before or after it renumbered the kinds of "
                 "prefetch in July 2020; the transfer's kind is shown as before that");
    /* The task prefetch was inserted as kind 1. */
    prefetch += prefetch > 0 && revision->of[PROBE_PREFETCH] == PREFETCH_THREE_KINDS;
    return prefetch <= LINK_IDLE_FETCH - LINK_FETCH ? (TypeId)(LINK_FETCH + prefetch) : LINK_FETCH;
}

void on_copy_start(Rank *rank)
{
    if (rank->options->no_bus)
        return;
    Transfer transfer = {.start = rank->now,
                         .from = event_node(rank, 0),
                         .to = event_node(rank, 1),
                         .size = word(rank, 2),
                         .id = word(rank, 3),
                         .type = transfer_type(rank, word(rank, 4)),
                         .datum = datum_label(rank, word(rank, 5))};
    node_nest(rank, transfer.to, STATE_COPYING);
    node_event(rank, transfer.to, EVENT_COPY,
               (Details){.value = 0,
                         .handle = transfer.datum.handle,
                         .info = transfer.id,
                         .size = (int64_t)transfer.size,
                         .other = transfer.from});
    matcher_put(rank->memory->transfers, (MatchKey){.a = transfer.id, .b = 0}, ENDPOINT_START,
                &transfer, sizeof transfer);
}

static void transfer_show(Rank *rank, const Transfer *transfer)
{
    const Layout *layout = rank->run->vocabulary.transfer;
    FieldValue values[4];
    datum_fields(&transfer->datum, values);
    Link link = {.start = transfer->start,
                 .end = MAX(rank->now, transfer->start),
                 .from = transfer->from->manager.container,
                 .to = transfer->to->manager.container,
                 .size = transfer->size,
                 .key = transfer->id,
                 .tag = transfer->type - LINK_FETCH};
    emitter_link(rank->emitter, holder_track(rank->run, &rank->program, transfer->type), &link,
                 layout ? &(Fields){.layout = layout, .values = values} : NULL);
}

void on_copy_end(Rank *rank)
{
    if (rank->options->no_bus)
        return;
    Node *node = event_node(rank, 1);
    const Transfer *began =
        matcher_take(rank->memory->transfers, (MatchKey){.a = word(rank, 3)}, ENDPOINT_START);
    Transfer transfer = began ? *began : (Transfer){0};
    node_nest(rank, node, NO_STATE);
    node_event(rank, node, EVENT_COPY_END,
               (Details){.value = 0,
                         .handle = transfer.datum.handle,
                         .info = word(rank, 3),
                         .size = long_word(rank, 2),
                         .other = transfer.from});
    if (!began) {
        if (!rank->emitter->lossy)
            RANK_WARN(rank, "a transfer ends that never began; it gets no arrow");
        return;
    }
    transfer_show(rank, &transfer);
    /* Bytes are millionths of megabytes, which is the counters' unit. */
    emitter_rate(rank->emitter, holder_track(rank->run, &transfer.from->manager, COUNTER_NODE_OUT),
                 transfer.start, rank->now, (double)transfer.size);
    emitter_rate(rank->emitter, holder_track(rank->run, &transfer.to->manager, COUNTER_NODE_IN),
                 transfer.start, rank->now, (double)transfer.size);
}

void on_async_copy(Rank *rank)
{
    if (rank->options->no_bus)
        return;
    Node *node = event_node(rank, 1);
    node_nest(rank, node, rank->def->state);
    node_event(rank, node, rank->def->type, (Details){.other = event_node(rank, 0)});
}

static void show_unfinished(void *rank, Endpoint endpoint G_GNUC_UNUSED, const void *transfer)
{
    transfer_show(rank, transfer);
}

void memory_finish(Rank *rank)
{
    Memory *memory = rank->memory;
    if (!memory)
        return;
    /* Where recording was switched off, a transfer without an end did not last to the trace's. */
    if (!rank->emitter->lossy)
        matcher_each(memory->transfers, show_unfinished, rank);
    matcher_free(memory->transfers);
    map_clear(&memory->nodes, g_free);
    g_free(memory);
}
