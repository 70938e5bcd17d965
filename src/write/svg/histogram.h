/* Finds the dominant value of a pixel: the one with the largest weight in each of its two layers.
 *
 * Adding a weight only appends a bin, and bins of equal values are merged when the array is full.
 * Functions take a scratch array, `bin_of`, with one element for each value of the schema. It must
 * be all zeros, and is all zeros again on return. Nothing here is thread-safe. */
#ifndef WRITE_SVG_HISTOGRAM_H
#define WRITE_SVG_HISTOGRAM_H

#include "model/schema.h"

enum { SHARE_FULL = 255 };

/* Tasks have their own layer, so that short tasks are not hidden by the idle time around them. */
typedef enum { LAYER_STATES, LAYER_TASKS, LAYERS } SvgLayer;

typedef struct {
    uint32_t value : 24; /* a ValueId, or 0 */
    /* The part of the pixel that the layer fills, from 1 to SHARE_FULL; 0 without a value. */
    uint32_t share : 8;
} SvgPaint;

typedef struct {
    SvgPaint layers[LAYERS];
} SvgPixel;

typedef struct {
    int64_t weight;
    ValueId value;
} SvgHistogramBin;

/* A zeroed struct is an empty histogram. Its owner frees `bins` with g_free(). */
typedef struct {
    SvgHistogramBin *bins;
    uint32_t count, capacity;
} SvgPixelHistogram;

/* Merges the bins, and grows the array if that frees too few. histogram_add() calls it. */
void histogram_make_room(SvgPixelHistogram *histogram, uint32_t *bin_of);

/* Returns the pixel, and empties the histogram. A layer's share is its total weight divided by
 * `whole`. In a tie, the value that was added first wins. */
SvgPixel histogram_take_pixel(SvgPixelHistogram *histogram, uint32_t *bin_of, int64_t whole);

static inline void histogram_add(SvgPixelHistogram *histogram, uint32_t *bin_of, ValueId value,
                                 int64_t weight)
{
    if (G_UNLIKELY(histogram->count == histogram->capacity))
        histogram_make_room(histogram, bin_of);
    histogram->bins[histogram->count++] = (SvgHistogramBin){.weight = weight, .value = value};
}

#endif
