/* ovniemu's command line, as a preset of ours. */
#ifndef CLI_OVNIEMU_H
#define CLI_OVNIEMU_H

#include "trace2paje.h"

#define OVNIEMU "ovniemu"

/* Whether the program was called by that name, or with --like ovniemu. */
gboolean ovniemu_is_called(char **argv);

/* A Respeller that also turns that tool's letters into our options. */
void ovniemu_respell_option(GPtrArray *words, const char *option);

/* Sends the outputs into the folder of the trace. */
gboolean ovniemu_apply(T2pOptions *options, GError **error);

#endif
