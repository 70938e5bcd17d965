/* The command, for each program that offers it. It uses the library through trace2paje.h alone. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "trace2paje.h"

/* What a program that runs as several processes adds. */
typedef struct {
    void (*attach)(T2pConversion *conversion); /* to each new one before it runs; or NULL */
    gboolean silent;                           /* another process speaks for this one */
} CliHost;

/* Returns the exit status, except that --help calls exit(). */
int cli_run(char **argv, CliHost host);

#endif
