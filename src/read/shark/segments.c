#include "read/shark/segments.h"
#include "util/memory.h"

enum { SEGMENTS_MAX = 250000 };

/* Orders segments by run and start. A new segment goes after those that start at the same time. */
static int segment_compare(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const SharkSegment *left = a;
    const SharkSegment *right = b;
    if (left->run != right->run)
        return left->run < right->run ? -1 : 1;
    return (left->first > right->first) - (left->first < right->first);
}

static void insert(GSequenceIter *before, const SharkSegment *segment)
{
    g_sequence_insert_before(before, memory_copy(segment, sizeof *segment));
}

/* Removes the records after `cycles` from the segment, and returns them as a new one. `cycles` is
 * at least the segment's first time, and less than its last. */
static SharkSegment segment_split(SharkSegment *segment, uint64_t cycles)
{
    SharkSegment tail = {.source = segment->source,
                         .start = segment->end - 1,
                         .end = segment->end,
                         .first = segment->last,
                         .last = segment->last,
                         .run = segment->run};
    segment->last = segment->first;
    for (uint64_t low = segment->start; low + 1 < tail.start;) {
        uint64_t middle = low + (tail.start - low) / 2;
        uint64_t found = shark_record_at(segment->source, middle).cycles;
        if (found <= cycles) {
            low = middle;
            segment->last = found;
        } else {
            tail.start = middle;
            tail.first = found;
        }
    }
    segment->end = tail.start;
    return tail;
}

/* Tries to insert `segment` into a pause of the latest run, and to append what does not fit after
 * `latest`. Returns false if the times overlap in any other way. */
static bool fit(GSequence *segments, SharkSegment segment, const SharkSegment *latest)
{
    uint64_t end = latest->last;
    GSequenceIter *next = g_sequence_search(segments, &segment, segment_compare, NULL);
    SharkSegment *before =
        g_sequence_iter_is_begin(next) ? NULL : g_sequence_get(g_sequence_iter_prev(next));
    if (before && before->run == segment.run && before->last > segment.first) {
        if (segment.starts_trace)
            return false;
        SharkSegment tail = segment_split(before, segment.first);
        insert(next, &tail);
        next = g_sequence_iter_prev(next);
    }
    const SharkSegment *after = g_sequence_iter_is_end(next) ? NULL : g_sequence_get(next);
    if (after && segment.last > after->first) {
        SharkSegment rest = segment_split(&segment, after->first);
        if (rest.first < end)
            return false;
        insert(g_sequence_get_end_iter(segments), &rest);
    }
    insert(next, &segment);
    return true;
}

void shark_segments_add(GSequence *segments, const SharkSegment *segment)
{
    Diagnostics *diag = segment->source->diag;
    Location location = shark_location(segment->source, segment->start);
    GSequenceIter *end = g_sequence_get_end_iter(segments);
    if (g_sequence_is_empty(segments)) {
        insert(end, segment);
        return;
    }
    if (g_sequence_get_length(segments) >= SEGMENTS_MAX) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: the records are corrupt or out of order in more than %d places, the limit",
                  location.path, SEGMENTS_MAX);
        return;
    }
    const SharkSegment *latest = g_sequence_get(g_sequence_iter_prev(end));
    SharkSegment added = *segment;
    added.run = latest->run;
    if (fit(segments, added, latest))
        return;
    if (segment->start == 0) {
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
