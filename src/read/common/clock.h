/* Maps the times of one recording clock to those of the trace, by adding an offset. The offset is
 * given at evenly spaced knots, interpolated between them, and constant outside. */
#ifndef READ_COMMON_CLOCK_H
#define READ_COMMON_CLOCK_H

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t first, last; /* the outer knots, in recorded time */
    double scale;        /* segments per nanosecond */
    size_t segments;     /* 0 while the offset is constant, in which case it is offsets[0] */
    int64_t *offsets;
} Clock;

/* The offset goes linearly from `first_offset` at recorded time `first` to `last_offset` at
 * `last`. Free the knots with clock_clear(). */
void clock_init(Clock *clock, int64_t first, int64_t first_offset, int64_t last,
                int64_t last_offset);
void clock_copy(Clock *clock, const Clock *from);
void clock_clear(Clock *clock);
void clock_shift(Clock *clock, int64_t amount);

/* Doubles the number of segments, keeping the offsets. A constant clock gets one segment. */
void clock_refine(Clock *clock);

/* Returns the segment that holds `recorded`, and sets `fraction` to the position within it, from
 * 0 to 1. The clock must have at least one segment. */
static inline size_t clock_locate(const Clock *clock, int64_t recorded, double *fraction)
{
    double position =
        (double)(CLAMP(recorded, clock->first, clock->last) - clock->first) * clock->scale;
    size_t segment = MIN((size_t)(int64_t)position, clock->segments - 1);
    *fraction = position - (double)(int64_t)segment;
    return segment;
}

/* Converts a recorded time. Any thread may call it while the clock is not being changed. */
static inline int64_t clock_time(const Clock *clock, int64_t recorded)
{
    if (clock->segments == 0)
        return recorded + clock->offsets[0];
    double fraction;
    const int64_t *knot = &clock->offsets[clock_locate(clock, recorded, &fraction)];
    return recorded + knot[0] + (int64_t)((double)(knot[1] - knot[0]) * fraction);
}

#endif
