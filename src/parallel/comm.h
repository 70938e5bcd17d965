/* The processes of a conversion: one, or those of trace2paje-mpi. All take the same steps, and meet
 * in the calls below, which each must make in the same order, from its crew's leader.
 *
 * A process that has failed need not keep to that. Every meeting starts as comm_check_error() does,
 * and so does the end of a conversion, so the others learn of the failure wherever they wait. From
 * then on meetings return false at once. A team of one meets nobody, and conveys nothing. */
#ifndef PARALLEL_COMM_H
#define PARALLEL_COMM_H

#include "util/diagnostics.h"

/* How processes reach each other; src/mpi has the one there is. */
typedef struct {
    unsigned rank, size;
    unsigned (*allreduce_min)(unsigned number);
    void (*broadcast)(unsigned from, GString *bytes);
    void (*exchange)(GString *const *out, GString *const *in); /* by rank, with all the others */
    /* A file that all write. These concern only the caller, and set errno if they fail. */
    void *(*open)(const char *path);
    bool (*write)(void *file, const char *bytes, size_t size, int64_t offset);
    bool (*close)(void *file);
} Transport;

typedef struct {
    unsigned rank, size;
    const Transport *transport; /* NULL for a team of one */
    Diagnostics *diag;
    bool broken;
} Comm;

/* What a process sends to each, and has received from each, by rank. */
typedef struct {
    GString **out, **in;
    unsigned size;
} ExchangeBuffers;

Comm comm_create(const Transport *transport, Diagnostics *diag);

/* The first process owns the outputs, and its report is the whole conversion's. */
static inline bool comm_is_root(const Comm *comm)
{
    return comm->rank == 0;
}

/* Whether none has failed. If one has, all take on its failure. */
bool comm_check_error(Comm *comm);

/* The first process packs a parcel, which the others unpack. */
bool comm_bcast(Comm *comm, SerializeFunc serialize, void *data);

/* Each does so in turn, by rank. */
bool comm_allgather(Comm *comm, SerializeFunc serialize, void *data);

/* The first process's number, and the least of all. */
uint64_t comm_bcast_u64(Comm *comm, uint64_t number);
unsigned comm_allreduce_min(Comm *comm, unsigned number);

/* Delivers and empties `post->out`. */
bool comm_alltoallv(Comm *comm, const ExchangeBuffers *buffers);

ExchangeBuffers exchange_buffers_new(const Comm *comm);
void exchange_buffers_clear(ExchangeBuffers *buffers);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExchangeBuffers, exchange_buffers_clear)

#endif
