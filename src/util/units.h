/* Formats durations for people, in s, ms, µs or ns. Times are given in nanoseconds. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include "util/text.h"

typedef struct {
    const char *name;
    int64_t size;      /* in nanoseconds */
    unsigned decimals; /* the decimals needed to show one nanosecond */
} Unit;

/* The largest unit that is no longer than `time`, from nanoseconds up to seconds. */
const Unit *unit_of(double time);

/* Writes `time` to four significant digits, with its unit. Needs 2 * NUMBER_ROOM bytes. */
char *put_duration(char *p, double time);

#endif
