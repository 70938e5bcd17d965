/* Applies --min-duration and --max-size. Call it from the main thread, once the schema is frozen
 * and the sorter of the records is finished. It is collective under MPI. */
#ifndef DRIVER_DOWNSAMPLING_H
#define DRIVER_DOWNSAMPLING_H

#include "driver/writing.h"

/* Returns the downsampled records, which the caller frees, or NULL if the conversion's own
 * records are to be written. Sets `chosen` to the resolution that --max-size chose, or to 0 if
 * it did not have to choose. */
Sorter *apply_downsampling(T2pConversion *conversion, Sinks *sinks, int64_t min_resolution,
                           int64_t *chosen);

#endif
