/* For --max-size: searches for a fine resolution at which the outputs fit. Each try costs a pass
 * over the trace, so the search stops once the size is near the limit. Resolutions are round
 * numbers, so that users can pass the result to --min-duration. */
#ifndef DRIVER_SIZE_SEARCH_H
#define DRIVER_SIZE_SEARCH_H

#include <stdint.h>

/* Returns the size of the largest output at `resolution`. Above the limit, it may be an
 * estimate. */
typedef uint64_t (*Measure)(void *data, int64_t resolution);

/* Tries resolutions coarser than `finest`, which is known not to fit, starting near `guess`.
 * Returns the last one for which `measure` gave a size within `limit`, or 0 if even `coarsest`
 * does not fit. */
int64_t size_search(uint64_t limit, int64_t finest, int64_t guess, int64_t coarsest,
                    Measure measure, void *data);

#endif
