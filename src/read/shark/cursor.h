/* Gives the sound records of a recording in time order, with their cycles made nanoseconds. */
#ifndef READ_SHARK_CURSOR_H
#define READ_SHARK_CURSOR_H

#include "read/shark/survey.h"

typedef struct {
    SharkRecord record;
    int64_t time;
    bool after_gap; /* records are missing before this one; the user clears it */
    Location location;

    GSequenceIter *next_piece;
    const Piece *piece;
    uint64_t index, end;
    /* The clock, since the rate last changed: */
    uint64_t base_cycles;
    int64_t base_time;
    double cycle_ns;
    BlockReader blocks;
} SharkCursor;

/* The clock rate at the start of the recording in cycles per millisecond, or 0 if no record has it.
 */
double shark_initial_rate(const SharkSurvey *survey);

/* `rate` is the initial rate, and `start` is the time that the first record is to have. */
SharkCursor shark_cursor_open(const SharkSurvey *survey, double rate, int64_t start);
void shark_cursor_clear(SharkCursor *cursor);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharkCursor, shark_cursor_clear)

/* The slow paths of what follows. */
bool shark_cursor_turn(SharkCursor *cursor);
void shark_cursor_set_rate(SharkCursor *cursor);

/* Leaves room to add two times. */
#define SHARK_TIME_MAX 2e18

static inline bool shark_next(SharkCursor *cursor)
{
    if (G_UNLIKELY(cursor->index == cursor->end) && !shark_cursor_turn(cursor))
        return false;
    cursor->location.offset = (int64_t)(cursor->index * SHARK_RECORD_SIZE);
    cursor->record = shark_record_get(&cursor->blocks, cursor->index++);
    /* A record that is kept for its rate has a corrupt time. */
    cursor->record.cycles = CLAMP(cursor->record.cycles, cursor->piece->first, cursor->piece->last);
    double elapsed = (double)(cursor->record.cycles - cursor->base_cycles) * cursor->cycle_ns + 0.5;
    cursor->time = cursor->base_time + (int64_t)MIN(elapsed, SHARK_TIME_MAX);
    if (G_UNLIKELY(shark_gives_rate(&cursor->record)))
        shark_cursor_set_rate(cursor);
    return true;
}

#endif
