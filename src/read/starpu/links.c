#include "read/starpu/links.h"

#include <inttypes.h>

#include "read/starpu/graph.h"

enum { MESSAGE_FIELDS = 7 };

static void index_ranks(StarpuLinks *links)
{
    const StarpuTrace *trace = links->trace;
    links->mpi_threads = g_new0(StarpuContainerTracks, trace->rank_count);
    for (size_t i = 0; i < trace->rank_count; i++)
        map_add(&links->shards, (uint32_t)trace->ranks[i].recording->file.number,
                GSIZE_TO_POINTER(i + 1));
}

void starpu_links_clear(StarpuLinks *links)
{
    g_free(links->mpi_threads);
    map_clear(&links->shards, NULL);
}

static const StarpuRankSetup *rank_of(const StarpuLinks *links, const StarpuMessageEnd *message)
{
    return &links->trace->ranks[message->end.shard];
}

static Location location_of(const StarpuLinks *links, const StarpuMessageEnd *message)
{
    return input_location(rank_of(links, message)->recording->file.input, message->offset);
}

/* A partner is not expected from a rank that was not given, or that has lost events. */
static void report_unmatched(const StarpuLinks *links, const ReadFinish *finish,
                             const StarpuMessageEnd *message, bool is_send)
{
    int32_t source = starpu_message_source(message);
    int32_t target = starpu_message_target(message);
    gsize peer = GPOINTER_TO_SIZE(map_get(&links->shards, (uint32_t)(is_send ? target : source)));
    if (peer == 0 || finish->results[peer - 1].lossy)
        return;
    Location location = location_of(links, message);
    diag_add(links->trace->context->diag, DIAG_WARNING, &location,
             "the message from rank %d to rank %d with tag %" PRId64
             " has no %s in the trace, so it gets no arrow",
             source, target, starpu_message_tag(message), is_send ? "receive" : "send");
}

static void add_dag_edges(const StarpuLinks *links, const Link *link,
                          const StarpuMessageEnd *message)
{
    DeferredPart *dag = links->side->parts[SIDE_DAG];
    const Text *prefix = rank_of(links, message)->side->context.prefix;
    if (message->job_before != NO_JOB)
        DEFER_ENTRY(dag, StarpuDagEntry, .kind = DAG_BEFORE_MESSAGE,
                    .a = (uint64_t)message->job_before, .b = link->key, .text = prefix,
                    .tag = (uint64_t)link->tag);
    if (message->job_after != NO_JOB)
        DEFER_ENTRY(dag, StarpuDagEntry, .kind = DAG_AFTER_MESSAGE,
                    .a = (uint64_t)message->job_after, .b = link->key, .text = prefix,
                    .tag = (uint64_t)link->tag);
}

static StarpuMessageEntryEnd entry_end(const StarpuLinks *links, const StarpuMessageEnd *message,
                                       int64_t time, int64_t job)
{
    const StarpuRankSetup *setup = rank_of(links, message);
    return (StarpuMessageEntryEnd){.time = time,
                                   .job = job,
                                   .numa = message->numa,
                                   .handle = message->handle,
                                   .prefix = setup->side->context.prefix,
                                   .rank = setup->recording->file.number};
}

static void add_side_entries(const StarpuLinks *links, const Link *link,
                             const StarpuMessageEnd *send, const StarpuMessageEnd *receive)
{
    DEFER_ENTRY(links->side->parts[SIDE_MESSAGES], StarpuMessageEntry,
                .send = entry_end(links, send, link->start, send->job_before),
                .receive = entry_end(links, receive, link->end, receive->job_after),
                .tag = link->tag, .size = send->size, .priority = send->priority,
                .type = send->type);
    if (!links->side->parts[SIDE_DAG])
        return;
    add_dag_edges(links, link, send);
    add_dag_edges(links, link, receive);
}

/* The job after the receive depends on the job before the send. The job after the send does not
 * depend on the receiver, because MPI may buffer the message. */
static void add_dependencies(const StarpuLinks *links, Emitter *emitter, const Link *link,
                             const StarpuMessageEnd *send, const StarpuMessageEnd *receive)
{
    const StarpuTrace *trace = links->trace;
    TaskId node = graph_message_id(trace, link->key);
    if (send->job_before != NO_JOB)
        emitter_dependency(emitter, rank_of(links, send)->program, link->start,
                           graph_job_id(trace, send->end.shard, (uint64_t)send->job_before), node);
    if (receive->job_after != NO_JOB)
        emitter_dependency(emitter, rank_of(links, receive)->program, link->end, node,
                           graph_job_id(trace, receive->end.shard, (uint64_t)receive->job_after));
}

static void emit_link(StarpuLinks *links, Emitter *emitter, const Link *link,
                      const StarpuMessageEnd *send)
{
    const char *type = message_type_name(send->type);
    FieldValue values[MESSAGE_FIELDS] = {{.number = link->tag},
                                         {.number = (int64_t)strlen(type), .text = type},
                                         {.number = send->priority}};
    FieldValue *datum = values + 3;
    datum_fields(&(StarpuDatumLabel){.handle = send->handle, .x = send->x, .y = send->y}, datum);
    if (send->name_length >= 0)
        datum[1] = (FieldValue){.number = send->name_length, .text = (const char *)(send + 1)};
    emitter_link(emitter, container_track(links->trace, &links->root, LINK_MPI), link,
                 &(Fields){.layout = links->trace->types.message, .values = values});
}

static Track *bandwidth_track(StarpuLinks *links, const StarpuMessageEnd *message,
                              Container *container, StarpuTypeId type)
{
    StarpuContainerTracks *mpi_thread = &links->mpi_threads[message->end.shard];
    mpi_thread->container = container;
    return container_track(links->trace, mpi_thread, type);
}

void starpu_links_add(StarpuLinks *links, ReadFinish *finish, const Message *message)
{
    const StarpuMessageEnd *send = (const StarpuMessageEnd *)message->send;
    const StarpuMessageEnd *receive = (const StarpuMessageEnd *)message->receive;
    if (!links->mpi_threads)
        index_ranks(links);
    if (!send || !receive) {
        report_unmatched(links, finish, send ? send : receive, send != NULL);
        return;
    }
    Location location = location_of(links, send);
    Link link = {.start = message_start_time(links->trace->context, message, &location),
                 .end = receive->end.time,
                 .from = message->from,
                 .to = message->to,
                 .size = send->size,
                 .key = links->count++,
                 .tag = starpu_message_tag(send)};
    Emitter *emitter = &finish->emitter;
    emit_link(links, emitter, &link, send);
    emitter_rate(emitter, bandwidth_track(links, send, link.from, COUNTER_MPI_OUT), link.start,
                 link.end, (double)link.size);
    emitter_rate(emitter, bandwidth_track(links, receive, link.to, COUNTER_MPI_IN), link.start,
                 link.end, (double)link.size);
    add_side_entries(links, &link, send, receive);
    if (links->trace->context->wants_tasks)
        add_dependencies(links, emitter, &link, send, receive);
}
