#include "parallel/comm.h"

enum { CAPACITY_RATIO_MAX = 4, CAPACITY_MIN = 4096 };

Comm comm_create(const Transport *transport, Diagnostics *diag)
{
    if (!transport || transport->size == 1)
        return (Comm){.rank = 0, .size = 1, .diag = diag};
    return (Comm){
        .rank = transport->rank, .size = transport->size, .transport = transport, .diag = diag};
}

static void broadcast(const Comm *comm, unsigned from, SerializeFunc serialize, void *data)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    Serializer serializer = {.bytes = bytes, .unpacking = from != comm->rank};
    if (!serializer.unpacking)
        serialize(data, &serializer);
    comm->transport->broadcast(from, bytes);
    if (serializer.unpacking)
        serialize(data, &serializer);
}

bool comm_check_error(Comm *comm)
{
    if (!comm->transport || comm->broken)
        return !diag_failed(comm->diag);
    unsigned failed =
        comm->transport->allreduce_min(diag_failed(comm->diag) ? comm->rank : comm->size);
    comm->broken = failed < comm->size;
    if (comm->broken)
        broadcast(comm, failed, diag_serialize_failure, comm->diag);
    return !comm->broken;
}

/* Broadcasts from each of the ranks 0 to `senders` - 1. */
static bool broadcast_in_turn(Comm *comm, unsigned senders, SerializeFunc serialize, void *data)
{
    if (!comm_check_error(comm))
        return false;
    for (unsigned from = 0; comm->transport && from < senders; from++)
        broadcast(comm, from, serialize, data);
    return true;
}

bool comm_bcast(Comm *comm, SerializeFunc serialize, void *data)
{
    return broadcast_in_turn(comm, 1, serialize, data);
}

bool comm_allgather(Comm *comm, SerializeFunc serialize, void *data)
{
    return broadcast_in_turn(comm, comm->size, serialize, data);
}

static void serialize_u64(void *number, Serializer *serializer)
{
    serialize_bytes(serializer, number, sizeof(uint64_t));
}

uint64_t comm_bcast_u64(Comm *comm, uint64_t number)
{
    comm_bcast(comm, serialize_u64, &number);
    return number;
}

unsigned comm_allreduce_min(Comm *comm, unsigned number)
{
    return comm_check_error(comm) && comm->transport ? comm->transport->allreduce_min(number)
                                                     : number;
}

/* Empties a buffer. It keeps its allocation for the next round, unless that is far larger than
 * its last content, so that one burst does not hold memory for the rest of the conversion. */
static void reset_buffer(GString **bytes)
{
    if ((*bytes)->allocated_len > CAPACITY_RATIO_MAX * ((*bytes)->len + CAPACITY_MIN)) {
        g_string_free(*bytes, TRUE);
        *bytes = g_string_new(NULL);
    }
    g_string_truncate(*bytes, 0);
}

bool comm_alltoallv(Comm *comm, const ExchangeBuffers *buffers)
{
    if (!comm_check_error(comm))
        return false;
    for (unsigned i = 0; i < buffers->size; i++)
        reset_buffer(&buffers->in[i]);
    if (comm->transport)
        comm->transport->exchange(buffers->out, buffers->in);
    /* What a process sends to itself only changes buffers. */
    GString *own = buffers->out[comm->rank];
    buffers->out[comm->rank] = buffers->in[comm->rank];
    buffers->in[comm->rank] = own;
    for (unsigned i = 0; i < buffers->size; i++)
        if (i != comm->rank)
            reset_buffer(&buffers->out[i]);
    return true;
}

ExchangeBuffers exchange_buffers_new(const Comm *comm)
{
    ExchangeBuffers buffers = {.out = g_new(GString *, comm->size),
                               .in = g_new(GString *, comm->size),
                               .size = comm->size};
    for (unsigned i = 0; i < buffers.size; i++) {
        buffers.out[i] = g_string_new(NULL);
        buffers.in[i] = g_string_new(NULL);
    }
    return buffers;
}

void exchange_buffers_clear(ExchangeBuffers *buffers)
{
    for (unsigned i = 0; i < buffers->size; i++) {
        g_string_free(buffers->out[i], TRUE);
        g_string_free(buffers->in[i], TRUE);
    }
    g_free(buffers->out);
    g_free(buffers->in);
}
