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
        reel_open(&cursor->reel, piece->source);
    }
    cursor->end = MIN(cursor->index + STRIDE, piece->end);
    diag_advance(piece->source->diag, cursor->end - cursor->index);
    return !diag_failed(piece->source->diag);
}

static void cursor_rewind(SharkCursor *cursor, const SharkSurvey *survey)
{
    cursor->next_piece = g_sequence_get_begin_iter(survey->pieces);
    cursor->piece = NULL;
    cursor->index = cursor->end = 0;
}

/* In cycles a millisecond, or 0. A change of rate does not tell what the rate was before it. */
static double first_rate(SharkCursor *cursor, const SharkSurvey *survey)
{
    cursor_rewind(cursor, survey);
    for (bool first = true; shark_next(cursor); first = false)
        if (shark_gives_rate(&cursor->record))
            return first || cursor->record.type == SHARK_START ? cursor->record.par2 : 0;
    return 0;
}

SharkCursor *shark_cursor_new(T2pConversion *conversion, const SharkSurvey *survey)
{
    Diagnostics *diag = conversion->diag;
    const Piece *first = g_sequence_get(g_sequence_get_begin_iter(survey->pieces));
    g_autofree SharkCursor *cursor = g_new0(SharkCursor, 1);
    double recorded = first_rate(cursor, survey);
    double rate = recorded > 0 ? recorded : conversion->options->clock_rate / 1000;
    if (rate <= 0) {
        diag_fail(
            diag, T2P_ERROR_FAILED,
            "%s: the trace does not hold the clock rate at its start, as when a cyclic "
            "chunk has wrapped or the first chunk is missing; give the CPU's with --clock-rate, "
            "such as --clock-rate 1GHz",
            first->source->input->path);
        return NULL;
    }
    cursor_rewind(cursor, survey);
    cursor->cycle_ns = NS_PER_MS / rate;
    int64_t start = (int64_t)MIN((double)first->first * cursor->cycle_ns, SHARK_TIME_MAX);
    int64_t origin = start;
    if (!conversion_set_origin(conversion, &origin))
        return NULL;
    cursor->time = start - origin;

    diag_add_info(diag, "Format", "S.Ha.R.K. FTrace");
    diag_add_info(diag, "Clock rate", "%.3f MHz at the start%s", rate / 1000,
                  recorded > 0 ? "" : ", from --clock-rate");
    diag_count_events(diag, survey->count);
    diag_step(diag, "reading", survey->count);
    return g_steal_pointer(&cursor);
}
