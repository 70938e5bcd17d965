/* The command-line front end, shared by trace2paje and trace2paje-mpi. It uses the library only
 * through the public header trace2paje.h. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "trace2paje.h"

/* Hooks for a program that runs as several processes. A zeroed struct suits a single process. */
typedef struct {
    void (*attach)(T2pConversion *conversion); /* called before each conversion runs; may be NULL */
    gboolean silent;                           /* leave messages to the root process */
} CliHost;

/* Runs the command, and returns its exit status; --help calls exit() instead. Call it once, on the
 * main thread. It changes how the process handles signals. */
int cli_run(char **argv, CliHost host);

#endif
