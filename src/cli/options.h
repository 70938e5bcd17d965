/* Parses the command line into the options of a conversion. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"

/* A parsed command line. It owns the strings and arrays in `conversion`, but not `batch`. */
typedef struct {
    CliHost host;
    T2pOptions conversion;
    gboolean each;
    gboolean quiet;
    gboolean version;
    T2pBatch *batch; /* with --each; otherwise NULL */
} CliCommand;

/* Fills in `command`, which must be zeroed except for `host`. For --help, it prints the help and
 * exits. Call command_clear() whatever the result. `error` must not be NULL. */
gboolean command_parse(CliCommand *command, char **argv, GError **error);
void command_clear(CliCommand *command);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliCommand, command_clear)

#endif
