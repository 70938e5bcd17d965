#include "base/report.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "base/lock.h"
#include "base/text.h"

typedef struct {
    const char *format;
    Place first; /* without its path */
    char *line;
    uint64_t count;
    Severity severity;
} Warning;

struct Report {
    pthread_mutex_t mutex;
    bool strict, damaged;
    GArray *warnings;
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

static void warning_clear(void *warning)
{
    g_free(((Warning *)warning)->line);
}

Report *report_new(bool strict)
{
    Report *report = g_new0(Report, 1);
    pthread_mutex_init(&report->mutex, NULL);
    report->strict = strict;
    report->step = "opening";
    report->warnings = g_array_new(FALSE, TRUE, sizeof(Warning));
    g_array_set_clear_func(report->warnings, warning_clear);
    report->facts = g_ptr_array_new_with_free_func(g_free);
    return report;
}

void report_free(Report *report)
{
    g_array_unref(report->warnings);
    g_ptr_array_unref(report->facts);
    g_clear_error(&report->failure);
    g_free(report);
}

static int place_compare(const Place *a, const Place *b)
{
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static Warning *report_find(Report *report, const char *format)
{
    GArray *warnings = report->warnings;
    for (guint i = 0; i < warnings->len; i++)
        if (strcmp(g_array_index(warnings, Warning, i).format, format) == 0)
            return &g_array_index(warnings, Warning, i);
    g_array_append_vals(warnings, &(Warning){.format = format}, 1);
    return &g_array_index(warnings, Warning, warnings->len - 1);
}

void report_add(Report *report, Severity severity, const Place *place, const char *format, ...)
{
    LOCK(&report->mutex);
    report->damaged |= severity == REPORT_DAMAGE;
    Warning *warning = report_find(report, format);
    warning->severity = MAX(warning->severity, severity);
    if (warning->count++ > 0 && place_compare(place, &warning->first) >= 0)
        return;

    g_autoptr(GString) line = g_string_new(place->path);
    if (place->offset != NO_OFFSET)
        g_string_append_printf(line, ": byte %" PRId64, place->offset);
    g_string_append(line, ": ");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
    g_free(warning->line);
    warning->line = text_clean(line->str);
    warning->first = (Place){NULL, place->order, place->offset};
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

bool report_failed(const Report *report)
{
    return report->failed;
}

T2pStatus report_status(Report *report, GError **error)
{
    LOCK(&report->mutex);
    if (!report->failure)
        return report->damaged ? T2P_DAMAGED : T2P_CONVERTED;
    g_propagate_error(error, g_error_copy(report->failure));
    return report->failure->code == T2P_ERROR_USAGE ? T2P_USAGE : T2P_FAILED;
}

static int warning_compare(const void *a, const void *b)
{
    const Warning *left = a;
    const Warning *right = b;
    int order = place_compare(&left->first, &right->first);
    return order ? order : strcmp(left->line, right->line);
}

static char **report_lines(Report *report, Severity least)
{
    LOCK(&report->mutex);
    g_array_sort(report->warnings, warning_compare);
    char **lines = g_new0(char *, report->warnings->len + 1);
    for (guint i = 0, count = 0; i < report->warnings->len; i++) {
        const Warning *warning = &g_array_index(report->warnings, Warning, i);
        if (warning->severity >= least)
            lines[count++] = warning->count == 1
                                 ? g_strdup(warning->line)
                                 : g_strdup_printf("%s (and %" PRIu64 " more like it)",
                                                   warning->line, warning->count - 1);
    }
    return lines;
}

char **report_warnings(Report *report)
{
    return report_lines(report, REPORT_NOTICE);
}

bool report_check(Report *report)
{
    g_auto(GStrv) faults = report->strict ? report_lines(report, REPORT_WARNING) : NULL;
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
    LOCK(&report->mutex);
    g_array_set_size(report->warnings, 0);
    report->damaged = false;
    report->events = 0;
}

static void report_merge(Report *report, const Warning *other)
{
    Warning *warning = report_find(report, other->format);
    if (warning->count == 0 || place_compare(&other->first, &warning->first) < 0) {
        g_free(warning->line);
        warning->line = g_strdup(other->line);
        warning->first = other->first;
    }
    warning->count += other->count;
    warning->severity = MAX(warning->severity, other->severity);
    report->damaged |= other->severity == REPORT_DAMAGE;
}

void report_convey_findings(Report *report, Parcel *parcel)
{
    LOCK(&report->mutex);
    uint64_t events = report->events;
    PARCEL(parcel, events);
    report->events += parcel->arriving ? events : 0;
    size_t count = parcel_number(parcel, report->warnings->len);
    for (size_t i = 0; i < count; i++) {
        Warning warning =
            parcel->arriving ? (Warning){0} : g_array_index(report->warnings, Warning, i);
        PARCEL(parcel, warning);
        warning.format = g_intern_string(parcel_string(parcel, warning.format));
        warning.line = (char *)parcel_string(parcel, warning.line);
        if (parcel->arriving)
            report_merge(report, &warning);
    }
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
