/* A team's network, over MPI. */
#ifndef MPI_NETWORK_H
#define MPI_NETWORK_H

#include "base/team.h"

/* Starts MPI, which ends when the program exits. */
const Network *network_start(void);

#endif
