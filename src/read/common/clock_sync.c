/* The unknowns are the offsets at the knots of each clock (see clock.h). A message gives one
 * linear inequality, a bound: its slack, the corrected receive time minus the corrected send
 * time, must not be negative.
 *
 * The system is solved by successive projection, the relaxation method for linear inequalities.
 * Each violated bound in turn is repaired by the smallest change of offsets, half on either
 * clock. That may violate others, so the sweep over the bounds is repeated. If it does not
 * converge, the clocks get more degrees of freedom: first they may only shift, then also drift
 * linearly, and then their segments are halved again and again. So the simplest correction that
 * works is used.
 *
 * A trace can have many millions of messages, so the solver works on a subset. Each round adds
 * the tightest bound for each pair of clocks and interval of time. The next round checks all
 * messages against the result, and adds what is still violated. */
#include "read/common/clock_sync.h"

#include "util/map.h"

enum {
    /* Intervals of the sender's time; a round keeps one bound per pair in each. */
    BUCKETS = 1024,
    SLACK_NEAR = 50000,   /* ns; a bound with less slack is kept, as a correction may violate it */
    MARGIN = 100,         /* ns of slack that a repair leaves, so that the sweeps terminate */
    BOUNDS_MAX = 1 << 18, /* the most bounds that one round adds */
    ROUNDS_MAX = 16,
    SWEEPS_MAX = 200, /* sweeps before the clocks get more degrees of freedom */
    SEGMENTS_MAX = 4096,
    SEGMENT_MIN = 1000000 /* the shortest segment, in ns */
};

typedef struct {
    unsigned from, to;
    int64_t sent, received;
} MessageBound;

struct ClockSync {
    Clock *clocks;
    size_t count;
    GArray *bounds;
    Map seen; /* this round's bounds by pair and bucket: their index, plus 1 */
    /* Whether this round saw a negative slack, and whether knots may move independently. */
    bool violated, drifting;
    unsigned rounds;
};

ClockSync *clock_sync_new(Clock *clocks, size_t count)
{
    ClockSync *clock_sync = g_new(ClockSync, 1);
    *clock_sync = (ClockSync){.clocks = clocks,
                              .count = count,
                              .bounds = g_array_new(FALSE, FALSE, sizeof(MessageBound))};
    return clock_sync;
}

void clock_sync_free(ClockSync *clock_sync)
{
    g_array_unref(clock_sync->bounds);
    map_clear(&clock_sync->seen, NULL);
    g_free(clock_sync);
}

static int64_t slack(const ClockSync *clock_sync, const MessageBound *bound)
{
    return clock_time(&clock_sync->clocks[bound->to], bound->received) -
           clock_time(&clock_sync->clocks[bound->from], bound->sent);
}

void clock_sync_see(ClockSync *clock_sync, unsigned from, int64_t sent, unsigned to,
                    int64_t received)
{
    MessageBound bound = {.from = from, .to = to, .sent = sent, .received = received};
    int64_t left = slack(clock_sync, &bound);
    clock_sync->violated |= left < 0;
    /* Satisfied bounds get only half of the room, so that they cannot crowd out violated ones. */
    if (left >= SLACK_NEAR || clock_sync->seen.count >= (left < 0 ? BOUNDS_MAX : BOUNDS_MAX / 2))
        return;
    const Clock *clock = &clock_sync->clocks[from];
    int64_t bucket = (CLAMP(sent, clock->first, clock->last) - clock->first) /
                     ((clock->last - clock->first) / BUCKETS + 1);
    uint64_t key = ((uint64_t)from * clock_sync->count + to) * BUCKETS + (uint64_t)bucket;
    gsize index = GPOINTER_TO_SIZE(map_get(&clock_sync->seen, key));
    if (index == 0) {
        g_array_append_val(clock_sync->bounds, bound);
        map_add(&clock_sync->seen, key, GSIZE_TO_POINTER(clock_sync->bounds->len));
    } else if (left <
               slack(clock_sync, &g_array_index(clock_sync->bounds, MessageBound, index - 1))) {
        g_array_index(clock_sync->bounds, MessageBound, index - 1) = bound;
    }
}

/* Changes the clock's offset at `recorded` by `amount`. A drifting clock's offset there is a
 * weighted mean of two knots. Moving each in proportion to its weight is the least-squares
 * change. */
static void adjust_clock(const ClockSync *clock_sync, Clock *clock, int64_t recorded,
                         int64_t amount)
{
    if (!clock_sync->drifting) {
        clock_shift(clock, amount);
        return;
    }
    double right;
    int64_t *knot = &clock->offsets[clock_locate(clock, recorded, &right)];
    double left = 1 - right;
    double step = (double)amount / (left * left + right * right);
    knot[0] += (int64_t)(step * left);
    knot[1] += (int64_t)(step * right);
}

/* Sweeps over the bounds, and repairs each violated one. Returns whether a sweep found none. */
static bool project(const ClockSync *clock_sync)
{
    for (unsigned sweep = 0; sweep < SWEEPS_MAX; sweep++) {
        bool met = true;
        for (guint i = 0; i < clock_sync->bounds->len; i++) {
            const MessageBound *bound = &g_array_index(clock_sync->bounds, MessageBound, i);
            int64_t left = slack(clock_sync, bound);
            if (left >= 0)
                continue;
            met = false;
            int64_t half = (MARGIN - left) / 2;
            adjust_clock(clock_sync, &clock_sync->clocks[bound->to], bound->received, half);
            adjust_clock(clock_sync, &clock_sync->clocks[bound->from], bound->sent, -half);
        }
        if (met)
            return true;
    }
    return false;
}

/* Gives the clocks more degrees of freedom. The first call allows linear drift, and later calls
 * halve the segments. Returns false if no clock can be refined further. */
static bool refine_clocks(ClockSync *clock_sync)
{
    bool changed = !clock_sync->drifting;
    for (Clock *clock = clock_sync->clocks; clock < clock_sync->clocks + clock_sync->count;
         clock++) {
        int64_t max = MIN((clock->last - clock->first) / SEGMENT_MIN, SEGMENTS_MAX);
        if (clock->segments == 0 || (clock_sync->drifting && 2 * (int64_t)clock->segments <= max)) {
            clock_refine(clock);
            changed = true;
        }
    }
    clock_sync->drifting = true;
    return changed;
}

/* Limits the change of offset over a segment to half of its length. Contradictory messages could
 * otherwise make a clock run backwards. */
static void keep_monotonic(Clock *clock)
{
    for (size_t knot = 1; knot <= clock->segments; knot++) {
        int64_t max = (clock->last - clock->first) / (int64_t)clock->segments / 2;
        int64_t previous = clock->offsets[knot - 1];
        clock->offsets[knot] = CLAMP(clock->offsets[knot], previous - max, previous + max);
    }
}

bool clock_sync_improve(ClockSync *clock_sync)
{
    if (!clock_sync->violated || clock_sync->rounds++ >= ROUNDS_MAX)
        return false;
    clock_sync->violated = false;
    map_clear(&clock_sync->seen, NULL);
    while (!project(clock_sync)) {
        if (!refine_clocks(clock_sync)) {
            clock_sync->rounds = ROUNDS_MAX;
            break;
        }
    }
    for (size_t i = 0; i < clock_sync->count; i++)
        keep_monotonic(&clock_sync->clocks[i]);
    return true;
}
