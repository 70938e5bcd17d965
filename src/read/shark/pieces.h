/* Puts the parts of a recording in time order. Files do not show where the tracer's chunks end: a
 * fall of the clock is all that tells of a cyclic chunk that wrapped, of packets that overtook each
 * other, or of another run. */
#ifndef READ_SHARK_PIECES_H
#define READ_SHARK_PIECES_H

#include "read/shark/file.h"

/* Sound records that lie side by side in a file, and whose times do not fall. */
typedef struct {
    const Source *source;
    uint64_t start, end;  /* indexes */
    uint64_t first, last; /* cycles */
    uint32_t run;         /* counts how often the clock has started again */
    bool after_gap;       /* records are missing before it */
    bool starts_trace;
} Piece;

/* Adds a copy of `piece`, or its parts, to a sequence that frees with g_free(). Pieces must come in
 * the order of the files. */
void pieces_add(GSequence *pieces, const Piece *piece);

#endif
