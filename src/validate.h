/* Checks the options of a conversion, which a program may have filled with anything. */
#ifndef VALIDATE_H
#define VALIDATE_H

#include "base/report.h"

/* Returns false if the report has failed, which it does at the first fault. */
bool validate_options(const T2pOptions *options, Report *report);

#endif
