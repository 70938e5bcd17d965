/* Applies --min-duration and --max-size to a conversion whose schema is frozen and whose records
 * are finished. */
#ifndef DRIVER_DOWNSAMPLING_H
#define DRIVER_DOWNSAMPLING_H

#include "driver/writing.h"

/* Returns the thinned records, or NULL if the conversion's own will do. `chosen` becomes the grain
 * if --max-size has chosen one, and else 0. `path` is for messages. */
Sorter *apply_downsampling(T2pConversion *conversion, Sinks *sinks, int64_t min_resolution,
                           const char *path, int64_t *chosen);

#endif
