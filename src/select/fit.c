#include "select/fit.h"

#include <glib.h>

/* Grains are the rungs of a ladder, each about a quarter above the one below. */
enum { RUNGS_PER_DECADE = 10, RUNG_LAST = 18 * RUNGS_PER_DECADE, LEAP_MOST = 2 * RUNGS_PER_DECADE };

/* Shares of the limit: the size to aim for, and one that is not worth another pass to better. */
#define AIM 0.85
#define ENOUGH 0.7

static int64_t rung_grain(int rung)
{
    static const int64_t tenths[RUNGS_PER_DECADE] = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    int64_t grain = tenths[rung % RUNGS_PER_DECADE];
    for (int i = 1; i < rung / RUNGS_PER_DECADE; i++)
        grain *= 10;
    return rung < RUNGS_PER_DECADE ? grain / 10 : grain;
}

static int rung_above(int64_t grain)
{
    int rung = 0;
    while (rung < RUNG_LAST && rung_grain(rung) <= grain)
        rung++;
    return rung;
}

/* The logarithm of `size`, in rungs. */
static double height(double size)
{
    const double step = 1.2589;
    double rungs = 0;
    while (size >= step) {
        size /= step;
        rungs++;
    }
    return rungs + (size - 1) / (step - 1);
}

/* A secant search on logarithmic scales, since a size falls roughly as a power of the grain. */
int64_t fit(uint64_t limit, int64_t finest, int64_t guess, int64_t coarsest, Measure measure,
            void *data)
{
    int low = rung_above(finest);
    int high = rung_above(coarsest);
    int64_t found = 0;
    int last_rung = -1;
    double last_excess = 0;
    for (int rung = rung_above(guess); low <= high;) {
        rung = CLAMP(rung, low, high);
        uint64_t size = measure(data, rung_grain(rung));
        if (size > limit) {
            low = rung + 1;
        } else {
            found = rung_grain(rung);
            high = rung - 1;
            if ((double)size >= ENOUGH * (double)limit)
                break;
        }
        double excess = height((double)size) - height(AIM * (double)limit);
        double fall = last_rung < 0 ? 0.8 : (last_excess - excess) / (rung - last_rung);
        double leap = CLAMP(excess / MAX(fall, 0.01), -LEAP_MOST, LEAP_MOST);
        last_rung = rung;
        last_excess = excess;
        rung += (int)(leap + (leap < 0 ? -0.5 : 0.5));
    }
    return found;
}
