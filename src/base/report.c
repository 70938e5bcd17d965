#include "base/report.h"

#include <stdatomic.h>

#include "base/lock.h"
#include "base/text.h"
#include "base/warnings.h"

struct Report {
    pthread_mutex_t mutex;
    bool strict;
    Warnings *warnings;
    GPtrArray *facts;
    GError *failure;
    atomic_bool failed;
    const char *_Atomic step;
    _Atomic uint64_t done, total, events;
};

GQuark t2p_error_quark(void)
{
    return g_quark_from_static_string("trace2paje");
}

Report *report_new(bool strict)
{
    Report *report = g_new0(Report, 1);
    pthread_mutex_init(&report->mutex, NULL);
    report->strict = strict;
    report->step = "opening";
    report->warnings = warnings_new();
    report->facts = g_ptr_array_new_with_free_func(g_free);
    return report;
}

void report_free(Report *report)
{
    warnings_free(report->warnings);
    g_ptr_array_unref(report->facts);
    g_clear_error(&report->failure);
    g_free(report);
}

void report_add(Report *report, Severity severity, const Place *place, const char *format, ...)
{
    static const Place anywhere = {.path = "the trace", .offset = NO_OFFSET};
    va_list arguments;
    va_start(arguments, format);
    warnings_add(report->warnings, severity, place ? place : &anywhere, format, arguments);
    va_end(arguments);
}

static void report_keep_failure(Report *report, T2pError code, const char *line)
{
    LOCK(&report->mutex);
    if (!report->failure)
        report->failure = g_error_new_literal(T2P_ERROR, (int)code, line);
    report->failed = true;
}

void report_fail(Report *report, T2pError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_clean(raw);
    report_keep_failure(report, code, line);
}

void report_take_failure(Report *report, Report *other)
{
    g_autoptr(GError) error = NULL;
    report_status(other, &error);
    if (error)
        report_keep_failure(report, (T2pError)error->code, error->message);
}

bool report_failed(const Report *report)
{
    return report->failed;
}

T2pStatus report_status(Report *report, GError **error)
{
    g_auto(GStrv) damage = warnings_list(report->warnings, REPORT_DAMAGE);
    LOCK(&report->mutex);
    if (!report->failure)
        return *damage ? T2P_DAMAGED : T2P_CONVERTED;
    g_propagate_error(error, g_error_copy(report->failure));
    return report->failure->code == T2P_ERROR_USAGE ? T2P_USAGE : T2P_FAILED;
}

char **report_warnings(Report *report)
{
    return warnings_list(report->warnings, REPORT_NOTICE);
}

bool report_check(Report *report)
{
    g_auto(GStrv) faults = report->strict ? warnings_list(report->warnings, REPORT_WARNING) : NULL;
    if (faults && faults[0]) {
        g_autofree char *line = g_strconcat(faults[0], "; --strict refuses this", NULL);
        report_keep_failure(report, T2P_ERROR_FAILED, line);
    }
    return !report->failed;
}

void report_fact(Report *report, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(report->facts, g_strdup(name));
    g_ptr_array_add(report->facts, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const GPtrArray *report_facts(const Report *report)
{
    return report->facts;
}

uint64_t report_count_events(Report *report, uint64_t count)
{
    return atomic_fetch_add(&report->events, count) + count;
}

void report_forget(Report *report)
{
    warnings_clear(report->warnings);
    report->events = 0;
}

void report_convey_findings(Report *report, Parcel *parcel)
{
    uint64_t events = report->events;
    PARCEL(parcel, events);
    report->events += parcel->arriving ? events : 0;
    warnings_convey(report->warnings, parcel);
}

void report_convey_failure(void *data, Parcel *parcel)
{
    Report *report = data;
    LOCK(&report->mutex);
    GError own = report->failure ? *report->failure : (GError){0};
    PARCEL(parcel, own.code);
    GError *failure = g_error_new_literal(T2P_ERROR, own.code, parcel_string(parcel, own.message));
    g_clear_error(&report->failure);
    report->failure = failure;
    report->failed = true;
}

void report_step(Report *report, const char *step, uint64_t total)
{
    report->done = 0;
    report->total = total;
    report->step = step;
}

void report_advance(Report *report, uint64_t amount)
{
    report->done += amount;
}

double report_progress(const Report *report, const char **step)
{
    uint64_t done = report->done;
    uint64_t total = report->total;
    *step = report->step;
    return total ? (double)MIN(done, total) / (double)total : 0;
}
