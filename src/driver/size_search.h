/* --max-size: searches for the finest grain at which the outputs fit. Grains are round numbers, so
 * that users can pass the one found to --min-duration. */
#ifndef DRIVER_SIZE_SEARCH_H
#define DRIVER_SIZE_SEARCH_H

#include <stdint.h>

/* The size of the largest output at `resolution`; one above the limit may be an estimate. */
typedef uint64_t (*Measure)(void *data, int64_t resolution);

/* Tries grains above `finest`, at which the size is too large, starting near `guess`. The result is
 * the last at which `measure` gave a size within `limit`, or 0 if even `coarsest` is too fine. */
int64_t size_search(uint64_t limit, int64_t finest, int64_t guess, int64_t coarsest,
                    Measure measure, void *data);

#endif
