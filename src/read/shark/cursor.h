/* Iterates over the valid records of a recording in time order, and converts their cycles to
 * nanoseconds. A cursor borrows the prescan, and one thread uses it. */
#ifndef READ_SHARK_CURSOR_H
#define READ_SHARK_CURSOR_H

#include "read/shark/prescan.h"

typedef struct {
    SharkRecord record;
    int64_t time;
    bool after_gap; /* records are missing before this one; the user clears it */
    Location location;

    GSequenceIter *next_segment;
    const SharkSegment *segment;
    uint64_t index, end;
    /* The clock, since the rate last changed: */
    uint64_t base_cycles;
    int64_t base_time;
    double cycle_ns;
    BlockReader blocks;
} SharkCursor;

/* The clock rate at the start of the recording in cycles per millisecond, or 0 if no record has
 * it. */
double shark_initial_rate(const SharkPrescan *prescan);

/* `rate` is the initial rate, and `start` is the time that the first record is to have. */
SharkCursor shark_cursor_open(const SharkPrescan *prescan, double rate, int64_t start);
void shark_cursor_clear(SharkCursor *cursor);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharkCursor, shark_cursor_clear)

/* The slow paths of shark_next(). */
bool shark_cursor_advance(SharkCursor *cursor);
void shark_cursor_set_rate(SharkCursor *cursor);

/* The maximum time in nanoseconds. It is low enough that the sum of two times cannot overflow. */
#define SHARK_TIME_MAX 2e18

static inline bool shark_next(SharkCursor *cursor)
{
    if (G_UNLIKELY(cursor->index == cursor->end) && !shark_cursor_advance(cursor))
        return false;
    cursor->location.offset = (int64_t)(cursor->index * SHARK_RECORD_SIZE);
    cursor->record = shark_record_get(&cursor->blocks, cursor->index++);
    /* A record with a corrupt time is kept if it gives a rate, and then takes its segment's
     * time. */
    cursor->record.cycles =
        CLAMP(cursor->record.cycles, cursor->segment->first, cursor->segment->last);
    double elapsed = (double)(cursor->record.cycles - cursor->base_cycles) * cursor->cycle_ns + 0.5;
    cursor->time = cursor->base_time + (int64_t)MIN(elapsed, SHARK_TIME_MAX);
    if (G_UNLIKELY(shark_gives_rate(&cursor->record)))
        shark_cursor_set_rate(cursor);
    return true;
}

#endif
