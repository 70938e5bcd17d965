#include "read/starpu/starpu.h"

#include <inttypes.h>

#include "dist/schema_merge.h"
#include "driver/shards.h"
#include "read/starpu/rank.h"

typedef struct {
    Run run;
    Rank *ranks;
    RunWriter **run_writers;
    /* For the messages: */
    Map by_number;
    Holder root;
    Emitter emitter;
    Side *side;
    T2pClock clock;
    uint64_t links;
} Reading;

static void read_rank(void *data, size_t index)
{
    Reading *reading = data;
    rank_read(&reading->ranks[index], reading->run_writers[index]);
}

static uint64_t cost_of_rank(void *data, size_t index)
{
    return ((const Reading *)data)->ranks[index].recording->file.input->size;
}

static void serialize_rank(void *data, size_t index, Serializer *serializer)
{
    Rank *rank = &((Reading *)data)->ranks[index];
    mpi_serialize(rank, serializer);
    flushes_serialize(&rank->recording->file, serializer);
}

static Location message_location(const Reading *reading, const Message *message)
{
    return input_location(reading->ranks[message->shard].recording->file.input, message->offset);
}

static void report_alone(const Reading *reading, const Message *send, const Message *receive)
{
    const Message *endpoint = send ? send : receive;
    const Rank *peer =
        map_get(&reading->by_number, (uint32_t)(send ? endpoint->target : endpoint->source));
    if (!peer || peer->emitter.lossy)
        return;
    Location location = message_location(reading, endpoint);
    diag_add(reading->run.schema->diag, DIAG_WARNING, &location,
             "the message from rank %d to rank %d with tag %" PRId64
             " has no %s in the trace, so it gets no arrow",
             endpoint->source, endpoint->target, endpoint->tag, send ? "receive" : "send");
}

/* A send is logged once it has been posted, by when it may already have arrived. */
static int64_t link_start(const Reading *reading, const Message *send, const Message *receive)
{
    if (receive->time >= send->time)
        return send->time;
    Diagnostics *diag = reading->run.schema->diag;
    Location location = message_location(reading, send);
    if (reading->clock != T2P_CLOCK_AUTO) {
        diag_add(diag, DIAG_WARNING, &location,
                 "a message arrives before it is sent; --clock auto corrects this");
        return send->time;
    }
    if (receive->time < send->began)
        diag_add(diag, DIAG_WARNING, &location,
                 "no setting of the clocks lets this message arrive after it is sent; it is "
                 "shown as sent on arrival");
    return MIN(send->began, receive->time);
}

static void note_message(const Reading *reading, const Link *link, const Message *send,
                         const Message *receive)
{
    const Text *sender = reading->ranks[send->shard].side->context.prefix;
    const Text *receiver = reading->ranks[receive->shard].side->context.prefix;
    DEFER_ENTRY(reading->side->parts[SIDE_MESSAGES], MessageEntry, *send, *receive, link->start,
                sender, receiver);
    const Message *endpoints[] = {send, receive};
    DeferredPart *graph = reading->side->parts[SIDE_DAG];
    for (size_t i = 0; graph && i < G_N_ELEMENTS(endpoints); i++) {
        const Text *prefix = i == 0 ? sender : receiver;
        if (endpoints[i]->job_before != NO_JOB)
            DEFER_ENTRY(graph, DagEntry, DAG_BEFORE_MESSAGE, 0, (uint64_t)endpoints[i]->job_before,
                        link->key, prefix, (uint64_t)send->tag);
        if (endpoints[i]->job_after != NO_JOB)
            DEFER_ENTRY(graph, DagEntry, DAG_AFTER_MESSAGE, 0, (uint64_t)endpoints[i]->job_after,
                        link->key, prefix, (uint64_t)send->tag);
    }
}

static void show_message(void *data, const Message *send, const Message *receive)
{
    Reading *reading = data;
    if (!send || !receive) {
        report_alone(reading, send, receive);
        return;
    }
    const Run *run = &reading->run;
    Holder *from = &reading->ranks[send->shard].mpi;
    Holder *to = &reading->ranks[receive->shard].mpi;
    Link link = {.start = link_start(reading, send, receive),
                 .end = receive->time,
                 .from = from->container,
                 .to = to->container,
                 .size = send->size,
                 .key = reading->links++,
                 .tag = send->tag};
    const char *type = message_type_name(send->type);
    FieldValue values[FIELDS_MAX];
    values[0] = (FieldValue){send->tag, NULL};
    values[1] = (FieldValue){(int64_t)strlen(type), type};
    values[2] = (FieldValue){send->priority, NULL};
    DatumLabel datum = send->datum;
    datum.name = map_get(&reading->ranks[send->shard].sent_names, (uintptr_t)datum.name);
    datum_fields(&datum, values + 3);
    Emitter *emitter = &reading->emitter;
    emitter_link(emitter, holder_track(run, &reading->root, LINK_MPI), &link,
                 &(Fields){.layout = run->vocabulary.message, .values = values});
    emitter_rate(emitter, holder_track(run, from, COUNTER_MPI_OUT), link.start, link.end,
                 (double)link.size);
    emitter_rate(emitter, holder_track(run, to, COUNTER_MPI_IN), link.start, link.end,
                 (double)link.size);
    note_message(reading, &link, send, receive);
}

static void add_rank(Reading *reading, Recording *recording, Side *side, RunWriter *endpoints)
{
    const FxtFile *file = &recording->file;
    Rank *rank = &reading->ranks[recording->shard];
    g_autofree char *alias = g_strconcat(file->prefix, "p", NULL);
    g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
    rank->run = &reading->run;
    rank->recording = recording;
    rank->side = side;
    rank->program.container = schema_container(
        reading->run.schema, &(Container){.type = reading->run.vocabulary.types[HOLDER_PROGRAM],
                                          .parent = reading->root.container,
                                          .alias = alias,
                                          .name = name,
                                          .order = file->number,
                                          .host = file->host,
                                          .id_prefix = file->prefix});
    message_log_init(&rank->messages, endpoints, MESSAGE_WHOLE, recording->shard, 0);
    rank->messages.rank = file->number;
    map_add(&reading->by_number, (uint32_t)file->number, rank);
}

void starpu_read(T2pConversion *conversion, Survey *survey, SideFiles *side_files)
{
    const GPtrArray *recordings = survey->recordings;
    const T2pStarpuOptions *options = &conversion->options->starpu;
    TextPool *pool = ((Recording *)recordings->pdata[0])->names;
    g_autofree Rank *ranks = g_new0(Rank, recordings->len);
    g_autofree RunWriter **run_writers = g_new(RunWriter *, recordings->len);
    g_autoptr(Sorter) endpoints =
        sorter_new(conversion->thread_pool, conversion->store, conversion->diag);
    sorter_share(endpoints, conversion->comm);
    Reading reading = {.run = {.schema = conversion->schema,
                               .options = options,
                               .dialect = &survey->dialect,
                               .shows_messages = comm_is_root(conversion->comm)},
                       .ranks = ranks,
                       .run_writers = run_writers,
                       .clock = conversion->options->clock};
    vocabulary_init(&reading.run.vocabulary, conversion->schema, pool,
                    survey->dialect.revision.version, options);
    reading.root.container = schema_container(
        conversion->schema, &(Container){.type = reading.run.vocabulary.types[HOLDER_ROOT],
                                         .parent = NULL,
                                         .alias = "MPIroot",
                                         .name = "root",
                                         .order = 0});

    SideContext context = {.version = survey->dialect.revision.version, .options = options};
    for (guint i = 0; i < recordings->len; i++) {
        Recording *recording = recordings->pdata[i];
        context.prefix = text_pool_printf(pool, "%s", recording->file.prefix);
        context.rank = recordings->len > 1 ? recording->file.number : -1;
        add_rank(&reading, recording, side_files_add(side_files, &context),
                 sorter_add_run_writer(endpoints));
        run_writers[i] = sorter_add_run_writer(conversion->records);
    }
    reading.side = side_files_add(side_files, &context);
    shards_run(conversion, &(Shards){.count = recordings->len,
                                     .data = &reading,
                                     .cost = cost_of_rank,
                                     .run = read_rank,
                                     .serialize = serialize_rank});

    /* The first process pairs the messages of all. */
    SchemaMerge *additions = schema_merge_begin(conversion->schema, conversion->comm);
    emitter_init(&reading.emitter, conversion->schema, sorter_add_run_writer(conversion->records),
                 NULL);
    messages_pair(endpoints, MESSAGE_WHOLE, survey->one_clock, show_message, &reading);
    emitter_finish(&reading.emitter, 0);
    schema_merge_end(additions, conversion->records);
    side_close(reading.side);
    for (guint i = 0; i < recordings->len; i++)
        map_clear(&ranks[i].sent_names, NULL);
    map_clear(&reading.by_number, NULL);
}
