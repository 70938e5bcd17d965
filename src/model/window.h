/* The span of time that --from and --to keep. */
#ifndef MODEL_WINDOW_H
#define MODEL_WINDOW_H

#include "util/diagnostics.h"

/* From `start` up to, but without, `end`. What is kept has `shift` taken off its times. */
typedef struct {
    int64_t start, end, shift;
} Window;

#define WINDOW_ALL ((Window){0, INT64_MAX, 0})

bool window_is_wanted(const T2pOptions *options);

/* Whether the window is a share of the trace, and so is known only once all has been read. */
bool window_is_late(const T2pOptions *options);

/* Whether it is empty, whatever the trace. */
bool window_is_backwards(const T2pOptions *options);

/* What can be dropped while reading. */
Window window_early(const T2pOptions *options);

/* The window of a trace that ends at `duration`. It is a failure if it misses the trace. */
Window window_of(const T2pOptions *options, int64_t duration, const char *path, Diagnostics *diag);

static inline bool window_is_all(const Window *window)
{
    return window->start == 0 && window->end == INT64_MAX;
}

static inline bool window_holds(const Window *window, int64_t time)
{
    return time >= window->start && time < window->end;
}

bool time_is_set(T2pTime time);
int64_t time_resolve(T2pTime time, int64_t duration);

/* As the options take it, such as "1.5ms". */
char *time_spell(int64_t nanoseconds);

#endif
