/* The time window that --from and --to select. These functions keep no state. Times are in
 * nanoseconds. */
#ifndef MODEL_WINDOW_H
#define MODEL_WINDOW_H

#include "util/diagnostics.h"

/* The half-open interval [start, end). `shift` is subtracted from the times that are kept. */
typedef struct {
    int64_t start, end, shift;
} Window;

#define WINDOW_ALL ((Window){0, INT64_MAX, 0})

bool window_is_wanted(const T2pOptions *options);

/* Whether a bound is a percentage of the trace, and so is known only after all has been read. */
bool window_is_late(const T2pOptions *options);

/* Whether --from is at or after --to, whatever the trace's duration. */
bool window_is_backwards(const T2pOptions *options);

/* The window that can be applied while reading: WINDOW_ALL if window_is_late(). */
Window window_early(const T2pOptions *options);

/* The window for a trace that ends at `duration`. Fails if it is empty or starts after the end. */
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

/* Returns a new string in the syntax of the options, such as "1.5ms". */
char *time_spell(int64_t nanoseconds);

#endif
