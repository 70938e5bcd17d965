#include "util/diagnostics.h"

#include <stdatomic.h>

#include "util/lock.h"
#include "util/text.h"
#include "util/warnings.h"

struct Diagnostics {
    pthread_mutex_t mutex;
    bool strict;
    Warnings *warnings;
    GPtrArray *info_items;
    GError *failure;
    atomic_bool failed;
    const char *_Atomic step;
    _Atomic uint64_t done, total, events;
};

GQuark t2p_error_quark(void)
{
    return g_quark_from_static_string("trace2paje");
}

Diagnostics *diag_new(bool strict)
{
    Diagnostics *diag = g_new0(Diagnostics, 1);
    pthread_mutex_init(&diag->mutex, NULL);
    diag->strict = strict;
    diag->step = "opening";
    diag->warnings = warnings_new();
    diag->info_items = g_ptr_array_new_with_free_func(g_free);
    return diag;
}

void diag_free(Diagnostics *diag)
{
    warnings_free(diag->warnings);
    g_ptr_array_unref(diag->info_items);
    g_clear_error(&diag->failure);
    g_free(diag);
}

void diag_add(Diagnostics *diag, Severity severity, const Location *location, const char *format,
              ...)
{
    static const Location anywhere = {.path = "the trace", .offset = NO_OFFSET};
    va_list arguments;
    va_start(arguments, format);
    warnings_add(diag->warnings, severity, location ? location : &anywhere, format, arguments);
    va_end(arguments);
}

static void diag_keep_failure(Diagnostics *diag, T2pError code, const char *line)
{
    LOCK(&diag->mutex);
    if (!diag->failure)
        diag->failure = g_error_new_literal(T2P_ERROR, (int)code, line);
    diag->failed = true;
}

void diag_fail(Diagnostics *diag, T2pError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_clean(raw);
    diag_keep_failure(diag, code, line);
}

bool diag_failed(const Diagnostics *diag)
{
    return diag->failed;
}

T2pStatus diag_status(Diagnostics *diag, GError **error)
{
    g_auto(GStrv) damage = warnings_list(diag->warnings, DIAG_DAMAGE);
    LOCK(&diag->mutex);
    if (!diag->failure)
        return *damage ? T2P_DAMAGED : T2P_CONVERTED;
    g_propagate_error(error, g_error_copy(diag->failure));
    return diag->failure->code == T2P_ERROR_USAGE ? T2P_USAGE : T2P_FAILED;
}

char **diag_warnings(Diagnostics *diag)
{
    return warnings_list(diag->warnings, DIAG_NOTICE);
}

bool diag_check(Diagnostics *diag)
{
    g_auto(GStrv) faults = diag->strict ? warnings_list(diag->warnings, DIAG_WARNING) : NULL;
    if (faults && faults[0]) {
        g_autofree char *line = g_strconcat(faults[0], "; --strict refuses this", NULL);
        diag_keep_failure(diag, T2P_ERROR_FAILED, line);
    }
    return !diag->failed;
}

void diag_add_info(Diagnostics *diag, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(diag->info_items, g_strdup(name));
    g_ptr_array_add(diag->info_items, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const GPtrArray *diag_info_items(const Diagnostics *diag)
{
    return diag->info_items;
}

uint64_t diag_count_events(Diagnostics *diag, uint64_t count)
{
    return atomic_fetch_add(&diag->events, count) + count;
}

void diag_clear_findings(Diagnostics *diag)
{
    warnings_clear(diag->warnings);
    diag->events = 0;
}

void diag_serialize_findings(Diagnostics *diag, Serializer *serializer)
{
    uint64_t events = diag->events;
    SERIALIZE(serializer, events);
    diag->events += serializer->unpacking ? events : 0;
    warnings_serialize(diag->warnings, serializer);
}

void diag_serialize_failure(void *data, Serializer *serializer)
{
    Diagnostics *diag = data;
    LOCK(&diag->mutex);
    GError own = diag->failure ? *diag->failure : (GError){0};
    SERIALIZE(serializer, own.code);
    GError *failure =
        g_error_new_literal(T2P_ERROR, own.code, serialize_string(serializer, own.message));
    g_clear_error(&diag->failure);
    diag->failure = failure;
    diag->failed = true;
}

void diag_step(Diagnostics *diag, const char *step, uint64_t total)
{
    diag->done = 0;
    diag->total = total;
    diag->step = step;
}

void diag_advance(Diagnostics *diag, uint64_t amount)
{
    diag->done += amount;
}

double diag_progress(const Diagnostics *diag, const char **step)
{
    uint64_t done = diag->done;
    uint64_t total = diag->total;
    *step = diag->step;
    return total ? (double)MIN(done, total) / (double)total : 0;
}
