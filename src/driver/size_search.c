#include "driver/size_search.h"

#include <glib.h>

/* The candidate resolutions are numbered steps (10, 12, 15, 20, 25, ...), each about a quarter
 * larger than the one before. */
enum { STEPS_PER_DECADE = 10, STEP_LAST = 18 * STEPS_PER_DECADE, JUMP_MAX = 2 * STEPS_PER_DECADE };

/* Fractions of the limit: the size to aim for, and the size from which another try is not worth
 * it. */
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

/* The approximate logarithm of `size`, in steps: the base is the tenth root of 10. */
static double log_steps(double size)
{
    const double step = 1.2589;
    double steps = 0;
    while (size >= step) {
        size /= step;
        steps++;
    }
    return steps + (size - 1) / (step - 1);
}

/* A secant search on logarithmic scales, because the size falls roughly as a power of the
 * resolution. `low` and `high` bracket the steps that remain to be tried. */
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
        double excess = log_steps((double)size) - log_steps(AIM * (double)limit);
        double slope = last_step < 0 ? 0.8 : (last_excess - excess) / (step - last_step);
        double jump = CLAMP(excess / MAX(slope, 0.01), -JUMP_MAX, JUMP_MAX);
        last_step = step;
        last_excess = excess;
        step += (int)(jump + (jump < 0 ? -0.5 : 0.5));
    }
    return found;
}
