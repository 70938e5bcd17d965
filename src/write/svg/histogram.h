/* Finds the value that has the most weight in each layer of a pixel. */
#ifndef WRITE_SVG_HISTOGRAM_H
#define WRITE_SVG_HISTOGRAM_H

#include "model/schema.h"

enum { FULL = 255 };

/* Tasks have a layer of their own, or short ones would vanish in the idle time around them. */
typedef enum { LAYER_STATES, LAYER_TASKS, LAYERS } PaintLayer;

typedef struct {
    uint32_t value : 24; /* a ValueId, or 0 */
    uint32_t share : 8;  /* of the whole layer, out of FULL; not 0 if there is a value */
} Paint;

typedef struct {
    Paint layers[LAYERS];
} Pixel;

typedef struct {
    int64_t weight;
    ValueId value;
} HistogramBin;

/* All zeros is an empty ballot. */
typedef struct {
    HistogramBin *votes;
    uint32_t count, capacity;
} PixelHistogram;

/* `places` is scratch space: a zero for each value of the schema, which it leaves so. */
void histogram_make_room(PixelHistogram *histogram, uint32_t *places);

/* Empties the ballot. Shares are of `whole`. Of equals, the first to be voted for wins. */
Pixel histogram_count(PixelHistogram *histogram, uint32_t *places, int64_t whole);

static inline void histogram_vote(PixelHistogram *histogram, uint32_t *places, ValueId value,
                                  int64_t weight)
{
    if (G_UNLIKELY(histogram->count == histogram->capacity))
        histogram_make_room(histogram, places);
    histogram->votes[histogram->count++] = (HistogramBin){.weight = weight, .value = value};
}

#endif
