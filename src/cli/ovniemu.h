/* Accepts ovniemu's command line, and translates it into our options. */
#ifndef CLI_OVNIEMU_H
#define CLI_OVNIEMU_H

#include "trace2paje.h"

#define OVNIEMU "ovniemu"

/* Whether the program was invoked as ovniemu, or with --like ovniemu. */
gboolean ovniemu_is_called(char **argv);

/* An OptionNormalizer that also translates ovniemu's short options. */
void ovniemu_normalize_option(GPtrArray *words, const char *option);

/* Selects ovniemu's output layout, in the trace's directory unless -d names another. Fails unless
 * there is exactly one input, and no output or output format. `options` owns the new strings. */
gboolean ovniemu_apply(T2pOptions *options, GError **error);

#endif
