/* Checks the options of a conversion, which a program may have filled with anything. */
#ifndef DRIVER_VALIDATE_H
#define DRIVER_VALIDATE_H

#include "util/diagnostics.h"

/* Reports the first invalid option as a failure. Returns false if `diag` has failed. */
bool validate_options(const T2pOptions *options, Diagnostics *diag);

#endif
