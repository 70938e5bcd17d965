#include "read/shark/pieces.h"
#include "util/memory.h"

enum { PIECES_MAX = 250000 };

/* A piece goes after those that start when it does. */
static int piece_compare(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Piece *left = a;
    const Piece *right = b;
    if (left->run != right->run)
        return left->run < right->run ? -1 : 1;
    return (left->first > right->first) - (left->first < right->first);
}

static void insert(GSequenceIter *before, const Piece *piece)
{
    g_sequence_insert_before(before, memory_copy(piece, sizeof *piece));
}

/* Cuts off and returns the records after `cycles`, which is from the first time to before the last.
 */
static Piece piece_cut(Piece *piece, uint64_t cycles)
{
    Piece tail = {.source = piece->source,
                  .start = piece->end - 1,
                  .end = piece->end,
                  .first = piece->last,
                  .last = piece->last,
                  .run = piece->run};
    piece->last = piece->first;
    for (uint64_t low = piece->start; low + 1 < tail.start;) {
        uint64_t middle = low + (tail.start - low) / 2;
        uint64_t found = shark_record_at(piece->source, middle).cycles;
        if (found <= cycles) {
            low = middle;
            piece->last = found;
        } else {
            tail.start = middle;
            tail.first = found;
        }
    }
    piece->end = tail.start;
    return tail;
}

/* Tries to put `piece` into a pause of the latest run, and what is left of it after `latest`. */
static bool fit(GSequence *pieces, Piece piece, const Piece *latest)
{
    uint64_t end = latest->last;
    GSequenceIter *next = g_sequence_search(pieces, &piece, piece_compare, NULL);
    Piece *before =
        g_sequence_iter_is_begin(next) ? NULL : g_sequence_get(g_sequence_iter_prev(next));
    if (before && before->run == piece.run && before->last > piece.first) {
        if (piece.starts_trace)
            return false;
        Piece tail = piece_cut(before, piece.first);
        insert(next, &tail);
        next = g_sequence_iter_prev(next);
    }
    const Piece *after = g_sequence_iter_is_end(next) ? NULL : g_sequence_get(next);
    if (after && piece.last > after->first) {
        Piece rest = piece_cut(&piece, after->first);
        if (rest.first < end)
            return false;
        insert(g_sequence_get_end_iter(pieces), &rest);
    }
    insert(next, &piece);
    return true;
}

void pieces_add(GSequence *pieces, const Piece *piece)
{
    Diagnostics *diag = piece->source->diag;
    Location location = shark_location(piece->source, piece->start);
    GSequenceIter *end = g_sequence_get_end_iter(pieces);
    if (g_sequence_is_empty(pieces)) {
        insert(end, piece);
        return;
    }
    if (g_sequence_get_length(pieces) >= PIECES_MAX) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: the records are corrupt or out of order in more than %d places, the limit",
                  location.path, PIECES_MAX);
        return;
    }
    const Piece *latest = g_sequence_get(g_sequence_iter_prev(end));
    Piece added = *piece;
    added.run = latest->run;
    if (fit(pieces, added, latest))
        return;
    if (piece->start == 0) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: its times overlap those of %s, so it is no chunk of the same run; convert "
                  "each run on its own",
                  location.path, latest->source->input->path);
        return;
    }
    diag_add(diag, DIAG_WARNING, &location,
             "the clock starts again, as in another run; what follows is shown after the rest");
    added.run++;
    added.after_gap = true;
    insert(end, &added);
}
