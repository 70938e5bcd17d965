/* Walks through the events of a stream. */
#include "read/ovni/obs.h"

enum { JUMBO_FLAGS = JUMBO | 3, JUMBO_MAX = 2 << 20 /* the writer's buffer */ };

/* Where a cursor points while it has no buffer. */
static const uint8_t nothing[1];

void obs_cursor_init(ObsCursor *cursor, const Obs *obs, Part part, size_t capacity)
{
    *cursor = (ObsCursor){.at = nothing,
                          .fast_end = nothing,
                          .end = nothing,
                          .clock = obs->first,
                          .capacity = (size_t)MIN(capacity, obs->source.size),
                          .part = part,
                          .obs = obs};
}

void obs_cursor_clear(ObsCursor *cursor)
{
    g_clear_pointer(&cursor->buffer, g_free);
}

static void cursor_load(ObsCursor *cursor, uint64_t offset, size_t min)
{
    if (!cursor->buffer || min > cursor->capacity) {
        cursor->capacity = MAX(cursor->capacity, MAX(min, PLAIN_MAX));
        g_free(cursor->buffer);
        cursor->buffer = g_malloc(cursor->capacity);
    }
    size_t wanted = (size_t)MIN(cursor->capacity, cursor->limit - offset);
    size_t size = source_read(&cursor->obs->source, cursor->buffer, wanted, offset);
    bool fast = cursor->part != PART_LATE && !cursor->obs->swapped && size >= PLAIN_MAX;
    cursor->offset = offset;
    cursor->at = cursor->buffer;
    cursor->end = cursor->buffer + size;
    cursor->fast_end = fast ? cursor->end - PLAIN_MAX : cursor->buffer;
}

bool obs_cursor_need(ObsCursor *cursor, size_t size)
{
    if ((size_t)(cursor->end - cursor->at) >= size)
        return true;
    uint64_t offset = cursor->buffer ? obs_cursor_offset(cursor) : cursor->offset;
    if (offset + size > cursor->limit)
        return false;
    cursor_load(cursor, offset, size);
    return (size_t)(cursor->end - cursor->at) >= size;
}

size_t obs_cursor_measure(ObsCursor *cursor)
{
    if (!obs_cursor_need(cursor, EVENT_HEAD))
        return 0;
    size_t size = event_plain_size(cursor->at);
    if (*cursor->at >= JUMBO) {
        if (*cursor->at != JUMBO_FLAGS || !obs_cursor_need(cursor, JUMBO_HEAD))
            return 0;
        uint32_t length = obs_load32(cursor->at + EVENT_HEAD, cursor->obs->swapped);
        if (length > JUMBO_MAX)
            return 0;
        size = JUMBO_HEAD + length;
    }
    return obs_cursor_need(cursor, size) ? size : 0;
}

/* Goes to the next event, of whichever part. */
static inline bool cursor_step(ObsCursor *cursor)
{
    cursor->at += cursor->size;
    if (cursor->end - cursor->at >= PLAIN_MAX && *cursor->at < JUMBO) {
        cursor->size = event_plain_size(cursor->at);
        return true;
    }
    const GArray *extents = cursor->obs->extents;
    while (!(cursor->size = obs_cursor_measure(cursor))) {
        if (cursor->extent == extents->len)
            return false;
        Extent extent = g_array_index(extents, Extent, cursor->extent++);
        cursor->after_gap |= cursor->part == PART_IN_ORDER && cursor->extent > 1 &&
                             extent.start - cursor->limit > PLAIN_MAX;
        cursor->limit = extent.end;
        cursor_load(cursor, extent.start, 0);
    }
    return true;
}

static bool cursor_find(ObsCursor *cursor)
{
    const Obs *obs = cursor->obs;
    int64_t latest = cursor->buffer ? MAX(cursor->latest, cursor->clock) : 0;
    while (cursor_step(cursor)) {
        int64_t clock = event_clock(cursor->at, obs->swapped);
        Part part = clock < latest ? PART_LATE : PART_IN_ORDER;
        latest = MAX(latest, clock);
        /* The range is checked in case the file has changed since its scan. */
        if ((part == cursor->part || cursor->part == PART_ALL) && clock >= obs->first &&
            clock <= obs->last) {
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
} Late;

static int late_compare(const void *a, const void *b)
{
    int64_t left = ((const Late *)a)->clock;
    int64_t right = ((const Late *)b)->clock;
    return (left > right) - (left < right);
}

/* Leaves the cursor before a buffer of all the late events, sorted. No runtime needs this: their
 * late events are in order among themselves. */
static void cursor_sort_late(ObsCursor *cursor)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Late));
    while (cursor_find(cursor)) {
        g_array_append_vals(
            events, &(Late){.clock = cursor->clock, .offset = bytes->len, .size = cursor->size}, 1);
        g_string_append_len(bytes, (const char *)cursor->at, (gssize)cursor->size);
    }
    g_array_sort(events, late_compare);
    obs_cursor_clear(cursor);
    uint8_t *end = cursor->buffer = g_malloc(bytes->len + 1);
    for (guint i = 0; i < events->len; i++) {
        const Late *event = &g_array_index(events, Late, i);
        end = (uint8_t *)memcpy(end, bytes->str + event->offset, event->size) + event->size;
    }
    cursor->at = cursor->fast_end = cursor->buffer;
    cursor->end = end;
    cursor->offset = cursor->limit = cursor->size = 0;
    cursor->part = PART_ALL;
}

bool obs_cursor_next_slow(ObsCursor *cursor)
{
    if (cursor->part == PART_LATE && cursor->obs->late_unsorted)
        cursor_sort_late(cursor);
    return cursor_find(cursor);
}
