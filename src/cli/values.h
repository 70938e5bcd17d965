/* Parsers for the values of options. Each returns FALSE if the text is invalid.
 *
 * Units are case-insensitive, and are required except for the time 0. A bare size would be
 * ambiguous: it could mean bytes or, as in batch schedulers, megabytes. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "trace2paje.h"

/* `kilo`, 1000 or 1024, is the factor of K and KB, and the base of M, G and T. KiB is always
 * 1024. */
gboolean parse_size(const char *text, unsigned kilo, guint64 *size);
gboolean parse_rate(const char *text, double *rate);
gboolean parse_time(const char *text, T2pTime *time);
gboolean parse_clock(const char *text, T2pClock *clock);

#endif
