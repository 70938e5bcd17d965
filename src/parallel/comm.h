/* A communicator: the processes of a conversion, which are a single one or the ranks of
 * trace2paje-mpi. comm_check_error() and the comm_* functions after it are collective: every
 * process must call them in the same order, from its main thread.
 *
 * A process that has failed may skip collectives without causing a deadlock. Every collective
 * begins with the same all-reduce, comm_check_error(), and the conversion ends with one. So the
 * next check that the failed process makes pairs up with whichever collective the others are
 * waiting in, and they all receive its error. From then on, collectives return at once and
 * communicate nothing.
 *
 * With a single process, no serialize function is ever called. */
#ifndef PARALLEL_COMM_H
#define PARALLEL_COMM_H

#include "util/diagnostics.h"

/* The communication primitives. src/mpi implements them with MPI, so no other code needs mpi.h. */
typedef struct {
    unsigned rank, size;
    unsigned (*allreduce_min)(unsigned number);
    void (*broadcast)(unsigned from, GString *bytes);
    /* All-to-all, indexed by rank; skips the caller's own rank. */
    void (*exchange)(GString *const *out, GString *const *in);
    /* Access to a file that all processes write. These are not collective, and set errno on
     * failure. */
    void *(*open)(const char *path);
    bool (*write)(void *file, const char *bytes, size_t size, int64_t offset);
    bool (*close)(void *file);
} Transport;

typedef struct {
    unsigned rank, size;
    const Transport *transport; /* NULL if there is a single process */
    Diagnostics *diag;
    /* A collective has found that some process failed. */
    bool broken;
} Comm;

/* The buffers of an all-to-all, indexed by rank: `out` to send, and `in` as received. */
typedef struct {
    GString **out, **in;
    unsigned size;
} ExchangeBuffers;

/* `transport` may be NULL. Both arguments are borrowed, and a Comm needs no freeing. */
Comm comm_create(const Transport *transport, Diagnostics *diag);

/* The root process, rank 0, owns the outputs and reports the diagnostics of all processes. */
static inline bool comm_is_root(const Comm *comm)
{
    return comm->rank == 0;
}

/* Returns true if no process has failed. Otherwise the error of the lowest failed rank becomes
 * the error of every process. */
bool comm_check_error(Comm *comm);

/* Broadcast: the root calls `serialize` to pack `data`, and every other process calls it to
 * unpack into its own `data`. Returns false, without calling it, if any process has failed. */
bool comm_bcast(Comm *comm, SerializeFunc serialize, void *data);

/* All-gather: one broadcast from each process, in rank order. So `serialize` packs once and
 * unpacks once for every other rank, and a process may have unpacked the data of lower ranks
 * before it packs its own. Returns false if any process has failed. */
bool comm_allgather(Comm *comm, SerializeFunc serialize, void *data);

/* Returns the root's `number`, or the caller's own after a failure. */
uint64_t comm_bcast_u64(Comm *comm, uint64_t number);
/* Returns the minimum over all processes, or the caller's own `number` after a failure. */
unsigned comm_allreduce_min(Comm *comm, unsigned number);

/* All-to-all: `out[r]` of this process becomes `in[this rank]` of process r, also when r is this
 * process. The `out` buffers are left empty, and the `in` buffers are valid until the next call.
 * Returns false if any process has failed. */
bool comm_alltoallv(Comm *comm, const ExchangeBuffers *buffers);

/* Returns empty buffers for every rank. This is not collective. */
ExchangeBuffers exchange_buffers_new(const Comm *comm);
void exchange_buffers_clear(ExchangeBuffers *buffers);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExchangeBuffers, exchange_buffers_clear)

#endif
