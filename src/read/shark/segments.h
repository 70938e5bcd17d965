/* Puts the segments of a recording in time order. The main thread does this during the prescan.
 *
 * Files do not show where the tracer's chunks end. A backward step of the clock is the only sign of
 * a cyclic chunk that wrapped, of network packets that were reordered, or of another run. */
#ifndef READ_SHARK_SEGMENTS_H
#define READ_SHARK_SEGMENTS_H

#include "read/shark/file.h"

/* Valid records that are consecutive in a file, and whose times do not decrease. */
typedef struct {
    const Source *source;
    uint64_t start, end;  /* indexes */
    uint64_t first, last; /* cycles */
    uint32_t run;         /* counts how often the clock has started again */
    bool after_gap;       /* records are missing before it */
    bool starts_trace;
} SharkSegment;

/* Adds a copy of `segment` to a sequence that frees with g_free(), and splits segments where they
 * interleave. Segments must be added in the order of the files. */
void shark_segments_add(GSequence *segments, const SharkSegment *segment);

#endif
