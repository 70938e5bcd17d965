/* Corrects clocks so that no message arrives before it is sent, changing them as little as it can.
 *
 * Each message is a linear bound on the offsets of two clocks. They are met by projecting onto each
 * broken one in turn: first with constant shifts, then with a drift, then with ever more knots.
 * Only the tightest bounds are kept, so the caller shows all messages again after each change:
 *
 *     do
 *         for each message: clock_sync_see(...);
 *     while (clock_sync_improve(...));
 */
#ifndef READ_COMMON_CLOCK_SYNC_H
#define READ_COMMON_CLOCK_SYNC_H

#include <stdbool.h>

#include "read/common/clock.h"

typedef struct ClockSync ClockSync;

ClockSync *clock_sync_new(Clock *clocks, size_t count);
void clock_sync_free(ClockSync *clock_sync);

/* `from` and `to` index different clocks, in whose recorded times the other two are. */
void clock_sync_see(ClockSync *clock_sync, unsigned from, int64_t sent, unsigned to,
                    int64_t received);

/* Whether it changed the clocks. It gives up, in bounded time, on messages that no clocks suit. */
bool clock_sync_improve(ClockSync *clock_sync);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClockSync, clock_sync_free)

#endif
