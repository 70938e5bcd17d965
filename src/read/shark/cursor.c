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

bool shark_cursor_turn(SharkCursor *cursor)
{
    const Piece *piece = cursor->piece;
    if (!piece || cursor->index == piece->end) {
        if (g_sequence_iter_is_end(cursor->next_piece))
            return false;
        piece = g_sequence_get(cursor->next_piece);
        cursor->next_piece = g_sequence_iter_next(cursor->next_piece);
        if (!cursor->piece || cursor->piece->run != piece->run)
            rebase(cursor, piece->first);
        cursor->piece = piece;
        cursor->index = piece->start;
        cursor->after_gap = piece->after_gap;
        cursor->location = shark_location(piece->source, piece->start);
        if (cursor->blocks.source != piece->source) {
            block_reader_clear(&cursor->blocks);
            cursor->blocks = block_reader_open(piece->source, SHARK_BLOCK_SIZE);
        }
    }
    cursor->end = MIN(cursor->index + STRIDE, piece->end);
    diag_advance(piece->source->diag, cursor->end - cursor->index);
    return !diag_failed(piece->source->diag);
}

SharkCursor shark_cursor_open(const SharkSurvey *survey, double rate, int64_t start)
{
    return (SharkCursor){.time = start,
                         .next_piece = g_sequence_get_begin_iter(survey->pieces),
                         .cycle_ns = NS_PER_MS / rate};
}

void shark_cursor_clear(SharkCursor *cursor)
{
    block_reader_clear(&cursor->blocks);
}

double shark_initial_rate(const SharkSurvey *survey)
{
    g_auto(SharkCursor) cursor = shark_cursor_open(survey, NS_PER_MS, 0);
    /* A later change of the rate does not tell what the rate was before it. */
    for (bool first = true; shark_next(&cursor); first = false)
        if (shark_gives_rate(&cursor.record))
            return first || cursor.record.type == SHARK_START ? cursor.record.par2 : 0;
    return 0;
}
