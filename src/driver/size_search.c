#include "driver/size_search.h"

#include <glib.h>

/* Grains are the rungs of a ladder, each about a quarter above the one below. */
enum { STEPS_PER_DECADE = 10, STEP_LAST = 18 * STEPS_PER_DECADE, LEAP_MAX = 2 * STEPS_PER_DECADE };

/* Shares of the limit: the size to aim for, and one that is not worth another pass to better. */
#define AIM 0.85
#define ENOUGH 0.7

static int64_t step_resolution(int step)
{
    static const int64_t tenths[STEPS_PER_DECADE] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    int64_t resolution = tenths[step % STEPS_PER_DECADE];
    for (int i = 1; i < step / STEPS_PER_DECADE; i++)
        resolution *= 10;
    return step < STEPS_PER_DECADE ? resolution / 10 : resolution;
}

static int step_above(int64_t resolution)
{
    int step = 0;
    while (step < STEP_LAST && step_resolution(step) <= resolution)
        step++;
    return step;
}

/* The logarithm of `size`, in rungs. */
static double height(double size)
{
    const double step = 1.2589;
    double steps = 0;
    while (size >= step) {
        size /= step;
        steps++;
    }
    return steps + (size - 1) / (step - 1);
}

/* A secant search on logarithmic scales, since a size falls roughly as a power of the grain. */
int64_t size_search(uint64_t limit, int64_t finest, int64_t guess, int64_t coarsest,
                    Measure measure, void *data)
{
    int low = step_above(finest);
    int high = step_above(coarsest);
    int64_t found = 0;
    int last_step = -1;
    double last_excess = 0;
    for (int step = step_above(guess); low <= high;) {
        step = CLAMP(step, low, high);
        uint64_t size = measure(data, step_resolution(step));
        if (size > limit) {
            low = step + 1;
        } else {
            found = step_resolution(step);
            high = step - 1;
            if ((double)size >= ENOUGH * (double)limit)
                break;
        }
        double excess = height((double)size) - height(AIM * (double)limit);
        double fall = last_step < 0 ? 0.8 : (last_excess - excess) / (step - last_step);
        double leap = CLAMP(excess / MAX(fall, 0.01), -LEAP_MAX, LEAP_MAX);
        last_step = step;
        last_excess = excess;
        step += (int)(leap + (leap < 0 ? -0.5 : 0.5));
    }
    return found;
}
