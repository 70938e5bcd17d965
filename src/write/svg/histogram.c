#include "write/svg/histogram.h"

enum { FIRST_CAPACITY = 16 };

/* Merges the bins of equal values, keeping the order of their first occurrence. */
static void histogram_merge(SvgPixelHistogram *histogram, uint32_t *bin_of)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < histogram->count; i++) {
        SvgHistogramBin bin = histogram->bins[i];
        uint32_t *slot = &bin_of[bin.value & VALUE_INDEX];
        if (*slot) {
            histogram->bins[*slot - 1].weight += bin.weight;
        } else {
            histogram->bins[count++] = bin;
            *slot = count;
        }
    }
    histogram->count = count;
    for (uint32_t i = 0; i < count; i++)
        bin_of[histogram->bins[i].value & VALUE_INDEX] = 0;
}

void histogram_make_room(SvgPixelHistogram *histogram, uint32_t *bin_of)
{
    histogram_merge(histogram, bin_of);
    if (4 * histogram->count >= histogram->capacity) {
        histogram->capacity = MAX(2 * histogram->capacity, FIRST_CAPACITY);
        histogram->bins = g_renew(SvgHistogramBin, histogram->bins, histogram->capacity);
    }
}

SvgPixel histogram_take_pixel(SvgPixelHistogram *histogram, uint32_t *bin_of, int64_t whole)
{
    histogram_merge(histogram, bin_of);
    SvgHistogramBin best[LAYERS] = {0};
    int64_t sums[LAYERS] = {0};
    for (uint32_t i = 0; i < histogram->count; i++) {
        SvgHistogramBin bin = histogram->bins[i];
        SvgLayer layer = bin.value & VALUE_TASK ? LAYER_TASKS : LAYER_STATES;
        sums[layer] += bin.weight;
        if (bin.weight > best[layer].weight)
            best[layer] = bin;
    }
    histogram->count = 0;
    SvgPixel pixel = {0};
    for (int layer = 0; layer < LAYERS; layer++) {
        if (sums[layer] == 0)
            continue;
        double share = SHARE_FULL * (double)sums[layer] / (double)whole + 0.5;
        pixel.layers[layer] = (SvgPaint){.value = best[layer].value & RECORD_ID_MASK,
                                         .share = (uint8_t)CLAMP(share, 1, SHARE_FULL)};
    }
    return pixel;
}
