/* The values of options. Each parser returns whether it took the text. Quantities need their unit,
 * in either case: a bare size could be bytes or, as for a batch scheduler, megabytes. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "trace2paje.h"

/* `kilo` is what K and KB mean; KiB is always 1024. */
gboolean parse_size(const char *text, unsigned kilo, guint64 *size);
gboolean parse_rate(const char *text, double *rate);
gboolean parse_time(const char *text, T2pTime *time);
gboolean parse_clock(const char *text, T2pClock *clock);

#endif
