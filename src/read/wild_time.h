/* Recognises a corrupt timestamp at the very start or end of a stream, where only one neighbouring
 * event can be compared with it and a long pause is just as possible. */
#ifndef READ_WILD_TIME_H
#define READ_WILD_TIME_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the step from one timestamp to the next looks like a short step plus a change to one high
 * bit or one high byte. The change must be at least 2^30 ticks, and 2^`margin` times the short
 * step. About two in 2^`margin` real pauses of that length look the same. */
static inline bool time_step_is_wild(int64_t step, unsigned margin)
{
    enum { LOWEST_BIT = 30 };
    for (unsigned bit = LOWEST_BIT; bit < 63; bit++) {
        uint64_t rest = (uint64_t)step & ((UINT64_C(1) << bit) - 1);
        uint64_t change = (step < 0 ? rest - (uint64_t)step : (uint64_t)step) >> bit;
        if (rest >> (bit - margin) == 0 && change > 0 && change <= (bit % 8 ? 1 : UINT8_MAX))
            return true;
    }
    return false;
}

#endif
