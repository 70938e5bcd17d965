/* The options that readers and writers declare for themselves: see util/format_option.h. */
#ifndef DRIVER_FORMAT_OPTIONS_H
#define DRIVER_FORMAT_OPTIONS_H

#include "util/diagnostics.h"

/* Checks `options->format_options`, and sets the members of `options` that stand for them. */
void format_options_apply(T2pOptions *options, Diagnostics *diag);

#endif
