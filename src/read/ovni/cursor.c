/* Walks through the events of a stream. */
#include "read/ovni/stream.h"

enum { JUMBO_FLAGS = JUMBO | 3, JUMBO_MAX = 2 << 20 /* the writer's buffer */ };

/* Where a cursor points while it has no buffer. */
static const uint8_t nothing[1];

void ovni_cursor_init(OvniCursor *cursor, const OvniStream *stream, OvniStreamPart part,
                      size_t capacity)
{
    *cursor = (OvniCursor){.at = nothing,
                           .fast_end = nothing,
                           .end = nothing,
                           .clock = stream->first,
                           .blocks = block_reader_open(&stream->source, capacity),
                           .part = part,
                           .stream = stream};
    cursor->blocks.limit = 0;
}

void ovni_cursor_clear(OvniCursor *cursor)
{
    block_reader_clear(&cursor->blocks);
}

static void cursor_load(OvniCursor *cursor, uint64_t offset, size_t min)
{
    BlockReader *blocks = &cursor->blocks;
    block_reader_load(blocks, offset, min); /* the callers check how much it has loaded */
    bool fast = cursor->part != PART_LATE && !cursor->stream->swapped && blocks->size >= PLAIN_MAX;
    cursor->at = blocks->bytes;
    cursor->end = block_reader_end(blocks);
    cursor->fast_end = fast ? cursor->end - PLAIN_MAX : cursor->at;
}

bool ovni_cursor_need(OvniCursor *cursor, size_t size)
{
    if ((size_t)(cursor->end - cursor->at) >= size)
        return true;
    uint64_t offset = cursor->blocks.bytes ? ovni_cursor_offset(cursor) : cursor->blocks.offset;
    if (offset + size > cursor->blocks.limit)
        return false;
    cursor_load(cursor, offset, size);
    return (size_t)(cursor->end - cursor->at) >= size;
}

size_t ovni_cursor_measure(OvniCursor *cursor)
{
    if (!ovni_cursor_need(cursor, EVENT_HEAD))
        return 0;
    size_t size = event_plain_size(cursor->at);
    if (*cursor->at >= JUMBO) {
        if (*cursor->at != JUMBO_FLAGS || !ovni_cursor_need(cursor, JUMBO_HEAD))
            return 0;
        uint32_t length = load_u32(cursor->at + EVENT_HEAD, cursor->stream->swapped);
        if (length > JUMBO_MAX)
            return 0;
        size = JUMBO_HEAD + length;
    }
    return ovni_cursor_need(cursor, size) ? size : 0;
}

/* Goes to the next event, whether it is late or in order. */
static inline bool cursor_step(OvniCursor *cursor)
{
    cursor->at += cursor->size;
    if (cursor->end - cursor->at >= PLAIN_MAX && *cursor->at < JUMBO) {
        cursor->size = event_plain_size(cursor->at);
        return true;
    }
    const GArray *extents = cursor->stream->extents;
    while (!(cursor->size = ovni_cursor_measure(cursor))) {
        if (cursor->extent == extents->len)
            return false;
        OvniExtent extent = g_array_index(extents, OvniExtent, cursor->extent++);
        cursor->after_gap |= cursor->part == PART_IN_ORDER && cursor->extent > 1 &&
                             extent.start - cursor->blocks.limit > PLAIN_MAX;
        cursor->blocks.limit = extent.end;
        cursor_load(cursor, extent.start, 0);
    }
    return true;
}

static bool cursor_find(OvniCursor *cursor)
{
    const OvniStream *stream = cursor->stream;
    int64_t latest = cursor->blocks.bytes ? MAX(cursor->latest, cursor->clock) : 0;
    while (cursor_step(cursor)) {
        int64_t clock = event_clock(cursor->at, stream->swapped);
        OvniStreamPart part = clock < latest ? PART_LATE : PART_IN_ORDER;
        latest = MAX(latest, clock);
        /* The range is checked in case the file has changed since the prescan. */
        if ((part == cursor->part || cursor->part == PART_ALL) && clock >= stream->first &&
            clock <= stream->last) {
            cursor->latest = latest;
            cursor->clock = clock;
            return true;
        }
    }
    return false;
}

typedef struct {
    int64_t clock;
    size_t offset, size;
} OvniLateEvent;

static int late_compare(const void *a, const void *b)
{
    int64_t left = ((const OvniLateEvent *)a)->clock;
    int64_t right = ((const OvniLateEvent *)b)->clock;
    return (left > right) - (left < right);
}

/* Replaces the cursor's block with sorted copies of all the late events. This is needed only for
 * irregular input: the runtimes write their late events in order among themselves. */
static void cursor_sort_late(OvniCursor *cursor)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(OvniLateEvent));
    while (cursor_find(cursor)) {
        g_array_append_vals(
            events,
            &(OvniLateEvent){.clock = cursor->clock, .offset = bytes->len, .size = cursor->size},
            1);
        g_string_append_len(bytes, (const char *)cursor->at, (gssize)cursor->size);
    }
    g_array_sort(events, late_compare);
    ovni_cursor_clear(cursor);
    uint8_t *end = cursor->blocks.bytes = g_malloc(bytes->len + 1);
    for (guint i = 0; i < events->len; i++) {
        const OvniLateEvent *event = &g_array_index(events, OvniLateEvent, i);
        end = (uint8_t *)memcpy(end, bytes->str + event->offset, event->size) + event->size;
    }
    cursor->at = cursor->fast_end = cursor->blocks.bytes;
    cursor->end = end;
    cursor->blocks.size = cursor->blocks.capacity = bytes->len;
    cursor->blocks.offset = cursor->blocks.limit = cursor->size = 0;
    cursor->part = PART_ALL;
}

bool ovni_cursor_next_slow(OvniCursor *cursor)
{
    if (cursor->part == PART_LATE && cursor->stream->late_unsorted)
        cursor_sort_late(cursor);
    return cursor_find(cursor);
}
