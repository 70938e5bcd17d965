/* Times as people read them. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include "util/text.h"

typedef struct {
    const char *name;
    int64_t size;      /* in nanoseconds */
    unsigned decimals; /* that a nanosecond takes */
} Unit;

/* The largest, up to seconds, that is no longer than `time`. */
const Unit *unit_of(double time);

/* To four digits, and with its unit. Needs twice NUMBER_ROOM. */
char *put_duration(char *p, double time);

#endif
