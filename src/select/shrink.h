/* Applies --min-duration and --max-size to a conversion whose schema is frozen and whose records
 * are finished. */
#ifndef SELECT_SHRINK_H
#define SELECT_SHRINK_H

#include "sinks.h"

/* Returns the thinned records, or NULL if the conversion's own will do. `chosen` becomes the grain
 * if --max-size has chosen one, and else 0. `path` is for messages. */
Sorter *shrink(T2pConversion *conversion, Sinks *sinks, int64_t least_grain, const char *path,
               int64_t *chosen);

#endif
