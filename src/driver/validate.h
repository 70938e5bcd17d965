/* Checks the options of a conversion, which a program may have filled with anything. */
#ifndef DRIVER_VALIDATE_H
#define DRIVER_VALIDATE_H

#include "util/diagnostics.h"

/* Returns false if the report has failed, which it does at the first fault. */
bool validate_options(const T2pOptions *options, Diagnostics *diag);

#endif
