/* --each: a conversion for each input, whose outputs bear its name. */
#ifndef CLI_EACH_H
#define CLI_EACH_H

#include "cli/options.h"

/* Whether the command makes sense as a batch. */
gboolean each_check(const Command *command, GError **error);

/* Carries on past failures, prints a summary, and returns the worst status. */
T2pStatus each_run(const Command *command, T2pStatus (*convert)(const Command *one));

#endif
