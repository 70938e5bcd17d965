/* Implements --each, which converts each input separately and names the outputs after it. The
 * conversions run one after the other, on the calling thread. */
#ifndef CLI_EACH_H
#define CLI_EACH_H

#include "cli/options.h"

/* Checks that each -o is only a suffix, and that no two inputs would get the same output name. */
gboolean each_check(const CliCommand *command, GError **error);

/* Calls `convert` for each input, prints a summary, and returns the worst status. It continues
 * after a failed conversion, but stops at a usage error. */
T2pStatus each_run(const CliCommand *command, T2pStatus (*convert)(const CliCommand *one));

#endif
