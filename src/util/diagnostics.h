/* What a conversion has to tell: its progress, its warnings, and the failure that stops it. Any
 * thread may add to it. Work that fails carries on harmlessly until it sees diag_failed(). */
#ifndef UTIL_DIAGNOSTICS_H
#define UTIL_DIAGNOSTICS_H

#include <stdbool.h>
#include <stdint.h>

#include "trace2paje.h"
#include "util/serializer.h"

#define NO_OFFSET (-1)

typedef struct {
    const char *path;
    unsigned order; /* among the inputs: of repeated warnings, the first is shown */
    int64_t offset;
} Location;

typedef enum {
    DIAG_NOTICE,  /* worth a word, but no fault of the input, so not even when strict */
    DIAG_WARNING, /* all of the input is converted */
    DIAG_DAMAGE   /* some of it could not be read */
} Severity;

typedef struct Diagnostics Diagnostics;

/* When `strict`, diag_check() turns a warning into a failure. */
Diagnostics *diag_new(bool strict);
void diag_free(Diagnostics *diag);

/* Warnings with the same `format` and the same causes are counted as repeats of each other. A cause
 * is the argument of a plain "%s" that begins a clause: at the start of `format`, or after ": ",
 * "; " or "(". Digits in a cause are ignored, as are all other arguments, such as names and
 * numbers. `format` must be a string literal. `place` may be NULL. */
void diag_add(Diagnostics *diag, Severity severity, const Location *location, const char *format,
              ...) G_GNUC_PRINTF(4, 5);

/* Only the first failure is kept. */
void diag_fail(Diagnostics *diag, T2pError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void diag_take_failure(Diagnostics *diag, Diagnostics *other); /* if `other` has one */
bool diag_failed(const Diagnostics *diag);

/* Between steps: whether the conversion may go on. */
bool diag_check(Diagnostics *diag);

T2pStatus diag_status(Diagnostics *diag, GError **error);
char **diag_warnings(Diagnostics *diag);

/* For --info, from the crew's leader: a fact about the input, such as its "Format", in clean text.
 */
void diag_add_info(Diagnostics *diag, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Names and values in turn. */
const GPtrArray *diag_info_items(const Diagnostics *diag);

/* Counts raw events as a shard ends. Returns the total so far. */
uint64_t diag_count_events(Diagnostics *diag, uint64_t count);

/* Drops the findings, which are the warnings and the count of events. */
void diag_clear_findings(Diagnostics *diag);

/* Between processes: adds the sender's findings to the receiver's. */
void diag_serialize_findings(Diagnostics *diag, Serializer *serializer);

/* Between processes: replaces the receiver's failure by the sender's. `data` is the Diagnostics. */
void diag_serialize_failure(void *data, Serializer *serializer);

void diag_step(Diagnostics *diag, const char *step, uint64_t total);
void diag_advance(Diagnostics *diag, uint64_t amount);
double diag_progress(const Diagnostics *diag, const char **step);

#endif
