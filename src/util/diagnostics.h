/* The diagnostics of a conversion: its progress, its warnings, and the error that stops it. Any
 * thread may call these functions, except where noted.
 *
 * Errors are not passed up the call stack. Code that fails calls diag_fail() and returns a
 * harmless result, and long loops stop when they see diag_failed(). */
#ifndef UTIL_DIAGNOSTICS_H
#define UTIL_DIAGNOSTICS_H

#include <stdbool.h>
#include <stdint.h>

#include "trace2paje.h"
#include "util/serializer.h"

#define NO_OFFSET (-1)

typedef struct {
    const char *path;
    unsigned order; /* the input's position; of repeated warnings, the earliest is shown */
    int64_t offset;
} Location;

typedef enum {
    DIAG_NOTICE,  /* not a fault of the input, so even --strict accepts it */
    DIAG_WARNING, /* the input has a fault, but all of it is converted */
    DIAG_DAMAGE   /* part of the input could not be read */
} Severity;

typedef struct Diagnostics Diagnostics;

/* When `strict`, diag_check() turns a warning into a failure. */
Diagnostics *diag_new(bool strict);
void diag_free(Diagnostics *diag);

/* Adds a warning. Warnings with the same `format` and the same causes are counted as repeats of
 * each other. A cause is the argument of a plain "%s" that begins a clause: at the start of
 * `format`, or after ": ", "; " or "(". Digits in a cause are ignored, as are all other
 * arguments, such as names and numbers. `format` must be a string literal. `location` may be
 * NULL. */
void diag_add(Diagnostics *diag, Severity severity, const Location *location, const char *format,
              ...) G_GNUC_PRINTF(4, 5);

/* Only the first failure is kept. */
void diag_fail(Diagnostics *diag, T2pError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool diag_failed(const Diagnostics *diag);

/* Call it between the steps of a conversion. Returns whether the conversion may continue. */
bool diag_check(Diagnostics *diag);

/* Returns the outcome so far. After a failure, it also sets `error` to a copy of the error. */
T2pStatus diag_status(Diagnostics *diag, GError **error);
/* Returns one line for each kind of warning or notice. Free the result with g_strfreev(). */
char **diag_warnings(Diagnostics *diag);

/* Main thread only. Adds an item about the input, such as its "Format", to --info. The text must
 * already be clean (see put_clean). */
void diag_add_info(Diagnostics *diag, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The items for --info, as alternating names and values. The Diagnostics own the array. */
const GPtrArray *diag_info_items(const Diagnostics *diag);

/* Adds the raw events of a finished shard to the count. Returns the total so far. */
uint64_t diag_count_events(Diagnostics *diag, uint64_t count);

/* Drops the findings, which are the warnings and the count of events. */
void diag_clear_findings(Diagnostics *diag);

/* Between processes: adds the sender's findings to the receiver's. */
void diag_serialize_findings(Diagnostics *diag, Serializer *serializer);

/* Between processes: replaces the receiver's failure by the sender's. `data` is the Diagnostics. */
void diag_serialize_failure(void *data, Serializer *serializer);

/* Progress: diag_step() begins a step of `total` units, named by a static string, and
 * diag_advance() counts units as done. diag_progress() returns the fraction done, from 0 to 1. */
void diag_step(Diagnostics *diag, const char *step, uint64_t total);
void diag_advance(Diagnostics *diag, uint64_t amount);
double diag_progress(const Diagnostics *diag, const char **step);

#endif
