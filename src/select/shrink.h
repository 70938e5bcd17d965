/* Applies --min-duration and --max-size to a conversion whose schema is frozen and whose records
 * are finished. */
#ifndef SELECT_SHRINK_H
#define SELECT_SHRINK_H

#include "sinks.h"

/* Replaces the records by thinned ones if need be. Returns the grain if --max-size has chosen one,
 * and else 0. `path` is for messages. */
int64_t shrink(T2pConversion *conversion, Sinks *sinks, int64_t least_grain, const char *path);

#endif
