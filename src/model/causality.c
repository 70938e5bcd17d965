#include "model/causality.h"

#include "base/map.h"

enum {
    BUCKETS = 1024,        /* of the sender's time; a round keeps one bound for each, by pair */
    NEAR = 50000,          /* ns: a bound that is met by less may soon be broken */
    MARGIN = 100,          /* ns by which a broken bound is overshot, so that projections end */
    BOUNDS_MOST = 1 << 18, /* for each round */
    ROUNDS_MOST = 16,
    SWEEPS_MOST = 200, /* before the clocks are given more freedom */
    SEGMENTS_MOST = 4096,
    SEGMENT_LEAST = 1000000 /* ns */
};

typedef struct {
    unsigned from, to;
    int64_t sent, received;
} Bound;

struct Causality {
    Clock *clocks;
    size_t count;
    GArray *bounds;
    Map seen; /* this round's bounds by pair and bucket: their index, plus 1 */
    bool broken, drifting;
    unsigned rounds;
};

Causality *causality_new(Clock *clocks, size_t count)
{
    Causality *causality = g_new(Causality, 1);
    *causality = (Causality){clocks, count, .bounds = g_array_new(FALSE, FALSE, sizeof(Bound))};
    return causality;
}

void causality_free(Causality *causality)
{
    g_array_unref(causality->bounds);
    map_clear(&causality->seen, NULL);
    g_free(causality);
}

static int64_t slack(const Causality *causality, const Bound *bound)
{
    return clock_time(&causality->clocks[bound->to], bound->received) -
           clock_time(&causality->clocks[bound->from], bound->sent);
}

void causality_see(Causality *causality, unsigned from, int64_t sent, unsigned to, int64_t received)
{
    Bound bound = {from, to, sent, received};
    int64_t left = slack(causality, &bound);
    causality->broken |= left < 0;
    /* Bounds that hold get half of the room, so that they cannot crowd out the broken ones. */
    if (left >= NEAR || causality->seen.count >= (left < 0 ? BOUNDS_MOST : BOUNDS_MOST / 2))
        return;
    const Clock *clock = &causality->clocks[from];
    int64_t bucket = (CLAMP(sent, clock->first, clock->last) - clock->first) /
                     ((clock->last - clock->first) / BUCKETS + 1);
    uint64_t key = ((uint64_t)from * causality->count + to) * BUCKETS + (uint64_t)bucket;
    gsize index = GPOINTER_TO_SIZE(map_get(&causality->seen, key));
    if (index == 0) {
        g_array_append_val(causality->bounds, bound);
        map_add(&causality->seen, key, GSIZE_TO_POINTER(causality->bounds->len));
    } else if (left < slack(causality, &g_array_index(causality->bounds, Bound, index - 1))) {
        g_array_index(causality->bounds, Bound, index - 1) = bound;
    }
}

/* Moves the clock by `amount` at `recorded`, with the least change of its knots. */
static void nudge(const Causality *causality, Clock *clock, int64_t recorded, int64_t amount)
{
    if (!causality->drifting) {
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

/* Returns whether all bounds are now met. */
static bool project(const Causality *causality)
{
    for (unsigned sweep = 0; sweep < SWEEPS_MOST; sweep++) {
        bool met = true;
        for (guint i = 0; i < causality->bounds->len; i++) {
            const Bound *bound = &g_array_index(causality->bounds, Bound, i);
            int64_t left = slack(causality, bound);
            if (left >= 0)
                continue;
            met = false;
            int64_t half = (MARGIN - left) / 2;
            nudge(causality, &causality->clocks[bound->to], bound->received, half);
            nudge(causality, &causality->clocks[bound->from], bound->sent, -half);
        }
        if (met)
            return true;
    }
    return false;
}

/* Returns false if the clocks have all the freedom that they may have. */
static bool loosen(Causality *causality)
{
    bool changed = !causality->drifting;
    for (Clock *clock = causality->clocks; clock < causality->clocks + causality->count; clock++) {
        int64_t most = MIN((clock->last - clock->first) / SEGMENT_LEAST, SEGMENTS_MOST);
        if (clock->segments == 0 || (causality->drifting && 2 * (int64_t)clock->segments <= most)) {
            clock_refine(clock);
            changed = true;
        }
    }
    causality->drifting = true;
    return changed;
}

/* Contradictory messages could otherwise make a clock run backwards. */
static void keep_forward(Clock *clock)
{
    for (size_t knot = 1; knot <= clock->segments; knot++) {
        int64_t most = (clock->last - clock->first) / (int64_t)clock->segments / 2;
        int64_t previous = clock->offsets[knot - 1];
        clock->offsets[knot] = CLAMP(clock->offsets[knot], previous - most, previous + most);
    }
}

bool causality_improve(Causality *causality)
{
    if (!causality->broken || causality->rounds++ >= ROUNDS_MOST)
        return false;
    causality->broken = false;
    map_clear(&causality->seen, NULL);
    while (!project(causality)) {
        if (!loosen(causality)) {
            causality->rounds = ROUNDS_MOST;
            break;
        }
    }
    for (size_t i = 0; i < causality->count; i++)
        keep_forward(&causality->clocks[i]);
    return true;
}
