/* The command line, as the options of a conversion. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"

typedef struct {
    CliHost host;
    T2pOptions conversion;
    gboolean each;
    gboolean quiet;
    gboolean version;
    T2pBatch *batch; /* with --each; otherwise NULL */
} Command;

/* Prints the help and exits if that is asked for. Clear the command whatever the result.
 * `error` must not be NULL. */
gboolean command_parse(Command *command, char **argv, GError **error);
void command_clear(Command *command);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

#endif
