/* What a conversion has to tell: its progress, its warnings, and the failure that stops it. Any
 * thread may add to it. Work that fails carries on harmlessly until it sees report_failed(). */
#ifndef BASE_REPORT_H
#define BASE_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/parcel.h"
#include "trace2paje.h"

#define NO_OFFSET (-1)

typedef struct {
    const char *path;
    unsigned order; /* among the inputs: of repeated warnings, the first is shown */
    int64_t offset;
} Place;

typedef enum {
    REPORT_NOTICE,  /* worth a word, but no fault of the input, so not even when strict */
    REPORT_WARNING, /* all of the input is converted */
    REPORT_DAMAGE   /* some of it could not be read */
} Severity;

typedef struct Report Report;

/* When `strict`, report_check() turns a warning into a failure. */
Report *report_new(bool strict);
void report_free(Report *report);

/* Warnings with the same `format` and the same causes are counted as repeats of each other. A cause
 * is the argument of a plain "%s" that begins a clause: at the start of `format`, or after ": ",
 * "; " or "(". Digits in a cause are ignored, as are all other arguments, such as names and
 * numbers. `format` must be a string literal. `place` may be NULL. */
void report_add(Report *report, Severity severity, const Place *place, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Only the first failure is kept. */
void report_fail(Report *report, T2pError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void report_take_failure(Report *report, Report *other); /* if `other` has one */
bool report_failed(const Report *report);

/* Between steps: whether the conversion may go on. */
bool report_check(Report *report);

T2pStatus report_status(Report *report, GError **error);
char **report_warnings(Report *report);

/* For --info, from the crew's leader: a fact about the input, such as its "Format", in clean text.
 */
void report_fact(Report *report, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Names and values in turn. */
const GPtrArray *report_facts(const Report *report);

/* Counts raw events as a shard ends. Returns the total so far. */
uint64_t report_count_events(Report *report, uint64_t count);

/* Drops the findings, which are the warnings and the count of events. */
void report_forget(Report *report);

/* Between processes: adds the sender's findings to the receiver's. */
void report_convey_findings(Report *report, Parcel *parcel);

/* Between processes: replaces the receiver's failure by the sender's. `data` is the Report. */
void report_convey_failure(void *data, Parcel *parcel);

void report_step(Report *report, const char *step, uint64_t total);
void report_advance(Report *report, uint64_t amount);
double report_progress(const Report *report, const char **step);

#endif
