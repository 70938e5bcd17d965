/* Finds the dominant value of a pixel: the one with the largest weight in each of its two layers.
 *
 * Adding a weight only appends a bin, and bins of equal values are merged when the array is full.
 * Functions take a scratch array, `bin_of`, with one element for each value of the schema. It must
 * be all zeros, and is all zeros again on return. Nothing here is thread-safe. */
#ifndef WRITE_SVG_HISTOGRAM_H
#define WRITE_SVG_HISTOGRAM_H

#include "model/schema.h"

enum { FULL = 255 };

/* Tasks have their own layer, so that short tasks are not hidden by the idle time around them. */
typedef enum { LAYER_STATES, LAYER_TASKS, LAYERS } PaintLayer;

typedef struct {
    uint32_t value : 24; /* a ValueId, or 0 */
    /* The part of the pixel that the layer fills, from 1 to SHARE_FULL; 0 without a value. */
    uint32_t share : 8;
} Paint;

typedef struct {
    Paint layers[LAYERS];
} Pixel;

typedef struct {
    int64_t weight;
    ValueId value;
} HistogramBin;

/* A zeroed struct is an empty histogram. Its owner frees `bins` with g_free(). */
typedef struct {
    HistogramBin *votes;
    uint32_t count, capacity;
} PixelHistogram;

/* Merges the bins, and grows the array if that frees too few. histogram_add() calls it. */
void histogram_make_room(PixelHistogram *histogram, uint32_t *places);

/* Returns the pixel, and empties the histogram. A layer's share is its total weight divided by
 * `whole`. In a tie, the value that was added first wins. */
Pixel histogram_count(PixelHistogram *histogram, uint32_t *places, int64_t whole);

static inline void histogram_vote(PixelHistogram *histogram, uint32_t *places, ValueId value,
                                  int64_t weight)
{
    if (G_UNLIKELY(histogram->count == histogram->capacity))
        histogram_make_room(histogram, places);
    histogram->votes[histogram->count++] = (HistogramBin){.weight = weight, .value = value};
}

#endif
