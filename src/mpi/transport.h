/* Implements the Transport of parallel/comm.h with MPI. Only trace2paje-mpi links this code. */
#ifndef MPI_TRANSPORT_H
#define MPI_TRANSPORT_H

#include "parallel/comm.h"

/* Initialises MPI, and finalises it when the program exits. Call it once, on the main thread, which
 * is then the only thread that may use the transport. The result is static. */
const Transport *transport_start(void);

#endif
