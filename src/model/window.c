#include "model/window.h"

#include "util/units.h"

bool time_is_set(T2pTime time)
{
    return time.nanoseconds > 0 || time.share > 0;
}

int64_t time_resolve(T2pTime time, int64_t duration)
{
    int64_t base = time.share < 1 ? (int64_t)(time.share * (double)duration) : duration;
    return base + CLAMP(time.nanoseconds, -base, INT64_MAX - base);
}

char *time_spell(int64_t nanoseconds)
{
    const Unit *unit = unit_of((double)nanoseconds);
    unsigned decimals = unit->decimals;
    for (; decimals > 0 && nanoseconds % 10 == 0; decimals--)
        nanoseconds /= 10;
    char text[NUMBER_ROOM + TEXT_SLACK];
    *put_fixed(text, nanoseconds, decimals) = '\0';
    return g_strconcat(text, unit->size == 1000 ? "us" : unit->name, NULL); /* easier to type */
}

bool window_is_wanted(const T2pOptions *options)
{
    return time_is_set(options->from) || time_is_set(options->to);
}

bool window_is_late(const T2pOptions *options)
{
    return options->from.share > 0 || options->to.share > 0;
}

bool window_is_backwards(const T2pOptions *options)
{
    T2pTime from = options->from;
    T2pTime to = options->to;
    return time_is_set(to) && from.nanoseconds >= to.nanoseconds && from.share >= to.share;
}

static Window window_resolve(const T2pOptions *options, int64_t duration)
{
    int64_t start = time_resolve(options->from, duration);
    bool ends = time_is_set(options->to) && (options->to.share < 1 || options->to.nanoseconds < 0);
    return (Window){.start = start,
                    .end = ends ? time_resolve(options->to, duration) : INT64_MAX,
                    .shift = options->shift ? start : 0};
}

Window window_early(const T2pOptions *options)
{
    return window_is_late(options) ? WINDOW_ALL : window_resolve(options, 0);
}

Window window_of(const T2pOptions *options, int64_t duration, const char *path, Diagnostics *diag)
{
    Window window = window_resolve(options, duration);
    g_autofree char *start = time_spell(window.start);
    g_autofree char *end = time_spell(MIN(window.end, duration));
    if (window.start > duration)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: --from is at %s, but the trace ends at %s", path,
                  start, end);
    else if (window.start >= window.end)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: --from is at %s, which is not before --to at %s",
                  path, start, end);
    return window;
}
