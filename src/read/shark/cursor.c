#include "read/shark/cursor.h"

#include "util/text.h"

enum { STRIDE = 1 << 16 }; /* records between two reports of progress */

static void rebase(SharkCursor *cursor, uint64_t cycles)
{
    cursor->base_cycles = cycles;
    cursor->base_time = MIN(cursor->time, (int64_t)SHARK_TIME_MAX);
}

void shark_cursor_set_rate(SharkCursor *cursor)
{
    rebase(cursor, cursor->record.cycles);
    cursor->cycle_ns = (double)NS_PER_MS / cursor->record.par2;
}

bool shark_cursor_advance(SharkCursor *cursor)
{
    const SharkSegment *segment = cursor->segment;
    if (!segment || cursor->index == segment->end) {
        if (g_sequence_iter_is_end(cursor->next_segment))
            return false;
        segment = g_sequence_get(cursor->next_segment);
        cursor->next_segment = g_sequence_iter_next(cursor->next_segment);
        if (!cursor->segment || cursor->segment->run != segment->run)
            rebase(cursor, segment->first);
        cursor->segment = segment;
        cursor->index = segment->start;
        cursor->after_gap = segment->after_gap;
        cursor->location = shark_location(segment->source, segment->start);
        if (cursor->blocks.source != segment->source) {
            block_reader_clear(&cursor->blocks);
            cursor->blocks = shark_blocks_open(segment->source);
        }
    }
    cursor->end = MIN(cursor->index + STRIDE, segment->end);
    diag_advance(segment->source->diag, cursor->end - cursor->index);
    return !diag_failed(segment->source->diag);
}

SharkCursor shark_cursor_open(const SharkPrescan *prescan, double rate, int64_t start)
{
    return (SharkCursor){.time = start,
                         .next_segment = g_sequence_get_begin_iter(prescan->segments),
                         .cycle_ns = NS_PER_MS / rate};
}

void shark_cursor_clear(SharkCursor *cursor)
{
    block_reader_clear(&cursor->blocks);
}

double shark_initial_rate(const SharkPrescan *prescan)
{
    g_auto(SharkCursor) cursor = shark_cursor_open(prescan, NS_PER_MS, 0);
    /* A later change of the rate does not tell what the rate was before it. */
    for (bool first = true; shark_next(&cursor); first = false)
        if (shark_gives_rate(&cursor.record))
            return first || cursor.record.type == SHARK_START ? cursor.record.par2 : 0;
    return 0;
}
