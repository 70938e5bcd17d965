/* Decodes the binary stream of one thread.
 *
 * An event is a byte that gives its size, three letters, a 64-bit clock and a payload. Nothing is
 * aligned, and nothing marks where an event starts. A stream is scanned once, to find the stretches
 * that hold sound events, and cursors then trust those.
 *
 * A stream is in time order but for the events that are written late, as the kernel's are, which
 * may belong any distance back. So a cursor gives either the late events or the others, and merging
 * the two sorts the stream without holding it in memory. */
#ifndef READ_OVNI_OBS_H
#define READ_OVNI_OBS_H

#include <string.h>

#include "input/source.h"
#include "read/common/stalls.h"
#include "read/ovni/rules.h"

enum {
    OBS_HEADER = 8,
    EVENT_HEAD = 12,
    JUMBO_HEAD = 16,
    PLAIN_MAX = 28, /* bytes in an event that is not jumbo */
    JUMBO = 0x10,
    MARK_TYPES = 100,
    CPUS_MAX = 65535,
    COUNTERS_MAX = 500
};

typedef struct {
    uint64_t start, end;
} Extent;

/* The earliest or the latest event of a stream. */
typedef struct {
    Extent event;
    int64_t neighbour; /* the clock of the nearest other event */
} Edge;

typedef struct {
    Source source;
    bool has_header, swapped;
    bool headless; /* it begins with the start of its thread, as streams did before 1.0 */

    /* From the scan: */
    GArray *extents;
    uint64_t count;
    int64_t first, last;
    Edge head, tail;
    Stalls flushes;
    bool damaged; /* some of its bytes are left out */
    bool has_late, late_unsorted;
    bool starts, ends; /* it has the events with which a thread does so */
    unsigned models;   /* a bit for each */
    unsigned cpus;     /* one more than the highest index that it names */
    unsigned counters;
    bool marks[MARK_TYPES];
} Obs;

typedef enum { PART_ALL, PART_IN_ORDER, PART_LATE } Part;

typedef struct {
    const uint8_t *at; /* the current event */
    size_t size;
    int64_t clock;
    const uint8_t *fast_end; /* a plain event that starts before this is whole, native and wanted */
    const uint8_t *end;
    uint8_t *buffer; /* NULL until the first event is asked for */
    size_t capacity;
    uint64_t offset; /* of the buffer */
    uint64_t limit;  /* of the current extent; 0 if the buffer holds sorted copies */
    guint extent;    /* the next */
    int64_t latest;
    bool after_gap; /* several events are lost before this one; the user clears it */
    Part part;
    const Obs *obs;
} ObsCursor;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool swapped;
} Payload;

/* Reads the header. */
void obs_open(Obs *obs, Source source);

/* Fills in the rest, and reports damage. */
void obs_scan(Obs *obs, const Rules *rules);
void obs_clear(Obs *obs);

/* Leaves out the event of `obs->head` or `obs->tail`, and reports its clock as corrupt. */
void obs_drop_edge(Obs *obs, const Edge *edge);

/* The events of PART_IN_ORDER and of PART_LATE come in time order. */
void obs_cursor_init(ObsCursor *cursor, const Obs *obs, Part part, size_t capacity);
void obs_cursor_clear(ObsCursor *cursor);
bool obs_cursor_next_slow(ObsCursor *cursor);

/* Makes `size` bytes readable at `cursor->at`, unless they would pass `cursor->limit`. */
bool obs_cursor_need(ObsCursor *cursor, size_t size);

static inline uint64_t obs_cursor_offset(const ObsCursor *cursor)
{
    return cursor->offset + (uint64_t)(cursor->at - cursor->buffer);
}

static inline uint32_t obs_load32(const uint8_t *bytes, bool swapped)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return swapped ? GUINT32_SWAP_LE_BE(word) : word;
}

static inline int64_t obs_load64(const uint8_t *bytes, bool swapped)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (int64_t)(swapped ? GUINT64_SWAP_LE_BE(word) : word);
}

static inline bool obs_has_header(const uint8_t *head, size_t length, bool swapped)
{
    return length >= OBS_HEADER && memcmp(head, "ovni", 4) == 0 &&
           obs_load32(head + 4, swapped) == 1;
}

static inline bool obs_is_headless(const uint8_t *head, size_t length)
{
    return length >= PLAIN_MAX && head[0] < JUMBO && memcmp(head + 1, "OHx", 3) == 0;
}

static inline size_t event_plain_size(const uint8_t *event)
{
    return EVENT_HEAD + (size_t)*event + (*event != 0);
}

static inline int64_t event_clock(const uint8_t *event, bool swapped)
{
    return obs_load64(event + 4, swapped);
}

/* The size of the event at the cursor, all of which is then readable; or 0 if it is none. */
size_t obs_cursor_measure(ObsCursor *cursor);

static inline bool obs_cursor_next(ObsCursor *cursor)
{
    const uint8_t *at = cursor->at + cursor->size;
    if (G_UNLIKELY(at >= cursor->fast_end || *at >= JUMBO ||
                   event_clock(at, false) < cursor->clock))
        return obs_cursor_next_slow(cursor);
    __builtin_prefetch(at + 128); /* a loom has more streams than the processor can follow */
    cursor->at = at;
    cursor->size = event_plain_size(at);
    cursor->clock = event_clock(at, false);
    return true;
}

static inline Payload obs_cursor_payload(const ObsCursor *cursor)
{
    size_t head = *cursor->at & JUMBO ? JUMBO_HEAD : EVENT_HEAD;
    return (Payload){
        .bytes = cursor->at + head, .size = cursor->size - head, .swapped = cursor->obs->swapped};
}

/* The 32-bit word at `index`; 0 if the payload is too short. */
static inline uint32_t payload_word(Payload payload, size_t index)
{
    return 4 * index + 4 <= payload.size ? obs_load32(payload.bytes + 4 * index, payload.swapped)
                                         : 0;
}

static inline int64_t payload_long(Payload payload, size_t index)
{
    return obs_load64(payload.bytes + 8 * index, payload.swapped);
}

#endif
