#include "read/common/stalls.h"

#include <inttypes.h>

enum { DISTORTION_MIN_NS = 10 * 1000 * 1000, DISTORTION_MIN_PERCENT = 1 };

void stalls_merge(Stalls *into, const Stalls *from)
{
    into->count += from->count;
    into->total += MIN(from->total, INT64_MAX - into->total);
    into->longest = MAX(into->longest, from->longest);
}

void stalls_add(Stalls *stalls, int64_t duration)
{
    duration = MAX(duration, 0);
    stalls_merge(stalls, &(Stalls){.count = 1, .total = duration, .longest = duration});
}

static bool stalls_distort(const Stalls *stalls, const StalledRun *run)
{
    int64_t worst = MAX(stalls->longest, stalls->total / MAX(run->buffers, 1));
    return stalls->total >= DISTORTION_MIN_NS &&
           worst >= run->duration / 100 * DISTORTION_MIN_PERCENT;
}

/* Integer arithmetic keeps the text independent of the locale. */
static char *format_milliseconds(int64_t nanoseconds)
{
    return g_strdup_printf("%" PRId64 ".%06" PRId64 " ms", nanoseconds / 1000000,
                           nanoseconds % 1000000);
}

void stalls_report(const Stalls *stalls, const StalledRun *run, Diagnostics *diag)
{
    if (stalls->count == 0)
        return;
    g_autofree char *total = format_milliseconds(stalls->total);
    g_autofree char *longest = format_milliseconds(stalls->longest);
    g_autofree char *figures =
        g_strdup_printf("%" PRIu64 " flush%s, %s in total, longest %s", stalls->count,
                        stalls->count == 1 ? "" : "es", total, longest);
    diag_add_info(diag, "Tracer flushes", "%s", figures);
    if (stalls_distort(stalls, run))
        diag_add(diag, DIAG_NOTICE, &run->location,
                 "the tracer stalled the run to write its buffer (%s), which lengthens the states "
                 "around each flush; %s",
                 figures, run->advice);
}
