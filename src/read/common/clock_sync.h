/* Corrects clocks so that no message arrives before it is sent, changing them as little as it
 * can. clock_sync.c describes the algorithm.
 *
 * To bound memory, only the tightest constraints are kept. So the caller passes all messages
 * again after each change:
 *
 *     do
 *         for each message: clock_sync_see(...);
 *     while (clock_sync_improve(...));
 *
 * One thread at a time may use a ClockSync. */
#ifndef READ_COMMON_CLOCK_SYNC_H
#define READ_COMMON_CLOCK_SYNC_H

#include <stdbool.h>

#include "read/common/clock.h"

typedef struct ClockSync ClockSync;

/* `clocks` is borrowed, and is corrected in place. */
ClockSync *clock_sync_new(Clock *clocks, size_t count);
void clock_sync_free(ClockSync *clock_sync);

/* Passes one message. `from` and `to` are the indices of two different clocks, and `sent` and
 * `received` are times as those clocks recorded them. */
void clock_sync_see(ClockSync *clock_sync, unsigned from, int64_t sent, unsigned to,
                    int64_t received);

/* Corrects the clocks if a message of this round arrived before it was sent, and returns whether
 * it did. If no clocks can satisfy the messages, it gives up after a bounded number of rounds. */
bool clock_sync_improve(ClockSync *clock_sync);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClockSync, clock_sync_free)

#endif
