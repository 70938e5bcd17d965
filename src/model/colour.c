#include "model/colour.h"

#include "util/text_pool.h"

/* The hues, in degrees, are far enough apart that two colours are either equal or clearly
 * different, and numerous enough that they are seldom equal. */
enum { FIRST_HUE = 45, HUE_STEP = 15, HUES = 19 };
static const struct {
    unsigned low, high;
} shades[] = {{30, 150}, {45, 215}, {130, 245}};

/* One of red, green and blue: full within 60 degrees of its own hue, fading out over the next
 * 60. */
static uint32_t channel(unsigned hue, unsigned own, unsigned low, unsigned high)
{
    unsigned distance = (hue + 360 - own) % 360;
    distance = MIN(distance, 360 - distance);
    return low + (high - low) * (120 - CLAMP(distance, 60, 120)) / 60;
}

uint32_t colour_of_name(const char *name)
{
    uint64_t hash = name_hash(name, strlen(name));
    unsigned hue = FIRST_HUE + HUE_STEP * (unsigned)(hash % HUES);
    size_t shade = (size_t)(hash / HUES % G_N_ELEMENTS(shades));
    unsigned low = shades[shade].low;
    unsigned high = shades[shade].high;
    return channel(hue, 0, low, high) << 16 | channel(hue, 120, low, high) << 8 |
           channel(hue, 240, low, high);
}

bool colour_is_dark(uint32_t colour)
{
    return 299 * (colour >> 16) + 587 * (colour >> 8 & 0xff) + 114 * (colour & 0xff) < 140000;
}
