/* Fits the clocks of several shards to their messages, for --clock auto.
 *
 * In a prescan, the reader logs every send and receive in recorded time (see messages.h). This part
 * matches them once, and then corrects the clocks with clock_sync.h until no message arrives before
 * it is sent. Call it from `open`. It works under MPI, and all processes get the same clocks. */
#ifndef READ_COMMON_CLOCK_FIT_H
#define READ_COMMON_CLOCK_FIT_H

#include "read/common/clock.h"
#include "read/common/messages.h"

typedef struct ClockFit ClockFit;

/* Which clock one shard of the prescan uses. */
typedef struct {
    unsigned clock; /* an index into the clocks; the shards of one host share theirs */
    bool has_gaps;  /* recording was switched off at times, so its messages may be mismatched */
} ShardClock;

/* Collective. Consumes the logs in `messages`, which must all be closed. */
ClockFit *clock_fit_new(const ReadContext *context, Sorter *messages);
void clock_fit_free(ClockFit *fit);

/* Corrects `clocks`, changing them as little as it can. Stops and returns false if a message
 * between two shards of the same clock goes backwards, which shows that they do not share a clock
 * after all. The caller can then try again with a clock for each shard. */
bool clock_fit_run(ClockFit *fit, Clock *clocks, size_t count, const ShardClock *shards);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClockFit, clock_fit_free)

#endif
