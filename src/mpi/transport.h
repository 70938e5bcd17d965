/* A team's network, over MPI. */
#ifndef MPI_TRANSPORT_H
#define MPI_TRANSPORT_H

#include "parallel/comm.h"

/* Starts MPI, which ends when the program exits. */
const Transport *transport_start(void);

#endif
