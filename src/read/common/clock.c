#include "read/common/clock.h"
#include "util/memory.h"

static void clock_set_segments(Clock *clock, size_t segments)
{
    clock->segments = segments;
    clock->scale = (double)segments / (double)(clock->last - clock->first);
}

void clock_init(Clock *clock, int64_t first, int64_t first_offset, int64_t last,
                int64_t last_offset)
{
    *clock = (Clock){.first = first, .last = MAX(last, first + 1), .offsets = g_new(int64_t, 2)};
    clock->offsets[0] = first_offset;
    clock->offsets[1] = last_offset;
    clock_set_segments(clock, last > first && last_offset != first_offset);
}

void clock_copy(Clock *clock, const Clock *from)
{
    *clock = *from;
    clock->offsets = memory_copy(from->offsets, (from->segments + 1) * sizeof(int64_t));
}

void clock_clear(Clock *clock)
{
    g_clear_pointer(&clock->offsets, g_free);
}

void clock_shift(Clock *clock, int64_t amount)
{
    for (size_t knot = 0; knot <= clock->segments; knot++)
        clock->offsets[knot] += amount;
}

void clock_refine(Clock *clock)
{
    g_autofree int64_t *old = clock->offsets;
    size_t segments = MAX(2 * clock->segments, 1);
    clock->offsets = g_new(int64_t, segments + 1);
    for (size_t knot = 0; knot <= segments; knot++) {
        int64_t left = old[knot / 2];
        int64_t right = old[MIN((knot + 1) / 2, clock->segments)];
        clock->offsets[knot] = left + (right - left) / 2;
    }
    clock_set_segments(clock, segments);
}
