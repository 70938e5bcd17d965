#include "write/svg/histogram.h"

enum { FIRST_CAPACITY = 16 };

/* Merges the bins of equal values, keeping the order of their first occurrence. */
static void histogram_merge(PixelHistogram *histogram, uint32_t *places)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < histogram->count; i++) {
        HistogramBin vote = histogram->votes[i];
        uint32_t *place = &places[vote.value & VALUE_INDEX];
        if (*place) {
            histogram->votes[*place - 1].weight += vote.weight;
        } else {
            histogram->votes[count++] = vote;
            *place = count;
        }
    }
    histogram->count = count;
    for (uint32_t i = 0; i < count; i++)
        places[histogram->votes[i].value & VALUE_INDEX] = 0;
}

void histogram_make_room(PixelHistogram *histogram, uint32_t *places)
{
    histogram_merge(histogram, places);
    if (4 * histogram->count >= histogram->capacity) {
        histogram->capacity = MAX(2 * histogram->capacity, FIRST_CAPACITY);
        histogram->votes = g_renew(HistogramBin, histogram->votes, histogram->capacity);
    }
}

Pixel histogram_count(PixelHistogram *histogram, uint32_t *places, int64_t whole)
{
    histogram_merge(histogram, places);
    HistogramBin best[LAYERS] = {0};
    int64_t sums[LAYERS] = {0};
    for (uint32_t i = 0; i < histogram->count; i++) {
        HistogramBin vote = histogram->votes[i];
        PaintLayer layer = vote.value & VALUE_TASK ? LAYER_TASKS : LAYER_STATES;
        sums[layer] += vote.weight;
        if (vote.weight > best[layer].weight)
            best[layer] = vote;
    }
    histogram->count = 0;
    Pixel pixel = {0};
    for (int layer = 0; layer < LAYERS; layer++) {
        if (sums[layer] == 0)
            continue;
        double share = FULL * (double)sums[layer] / (double)whole + 0.5;
        pixel.layers[layer] = (Paint){.value = best[layer].value & RECORD_ID_MASK,
                                      .share = (uint8_t)CLAMP(share, 1, FULL)};
    }
    return pixel;
}
