/* Decodes the binary stream (the .obs file) of one thread.
 *
 * An event is a byte that gives its size, three letters, a 64-bit clock and a payload. Nothing
 * is aligned, and nothing marks where an event starts. The prescan reads each stream once to
 * find the extents that hold valid events, and cursors then read only those.
 *
 * A stream is in time order except for the events that are written late, such as the kernel's,
 * which may belong any distance back. So a cursor returns either the late events or the others,
 * and merging the two sorts the stream without holding it in memory.
 *
 * One thread prescans a stream, which is read-only once the trace is open. A cursor owns its
 * buffer, and one thread at a time may use it. */
#ifndef READ_OVNI_STREAM_H
#define READ_OVNI_STREAM_H

#include <string.h>

#include "input/block_reader.h"
#include "read/common/stalls.h"
#include "read/ovni/rules.h"
#include "util/endian.h"

enum {
    STREAM_HEADER = 8,
    EVENT_HEAD = 12,
    JUMBO_HEAD = 16,
    PLAIN_MAX = 28, /* bytes in an event that is not jumbo */
    JUMBO = 0x10,
    MARK_TYPES = 100,
    CPUS_MAX = 65535,
    COUNTERS_MAX = 500
};

/* A range of bytes in a stream. */
typedef struct {
    uint64_t start, end;
} OvniExtent;

/* The earliest or the latest event of a stream. */
typedef struct {
    OvniExtent event;
    int64_t neighbour; /* the clock of the nearest other event */
} OvniEdge;

typedef struct {
    Source source;
    bool has_header, swapped;
    bool headless; /* it begins with the start of its thread, as streams did before 1.0 */

    /* From the prescan: */
    GArray *extents;
    uint64_t count;
    int64_t first, last;
    OvniEdge head, tail;
    Stalls flushes;
    bool damaged; /* some of its bytes are left out */
    bool has_late, late_unsorted;
    bool starts, ends; /* it has the event that starts its thread; the one that ends it */
    unsigned models;   /* a bit for each */
    unsigned cpus;     /* one more than the highest CPU index in its events */
    unsigned counters;
    bool marks[MARK_TYPES];
} OvniStream;

typedef enum { PART_ALL, PART_IN_ORDER, PART_LATE } OvniStreamPart;

typedef struct {
    const uint8_t *at; /* the current event */
    size_t size;
    int64_t clock;
    const uint8_t *fast_end; /* a plain event that starts before this is whole, native and wanted */
    const uint8_t *end;
    /* Its `bytes` are NULL until the first event is asked for. Its `limit` is the end of the
     * current extent, or 0 if it holds sorted copies of the late events. */
    BlockReader blocks;
    guint extent; /* the index of the next extent */
    int64_t latest;
    bool after_gap; /* several events are lost before this one; the caller clears it */
    OvniStreamPart part;
    const OvniStream *stream;
} OvniCursor;

typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool swapped;
} OvniPayload;

/* Reads the header. */
void ovni_stream_open(OvniStream *stream, Source source);

/* Reads the whole stream, fills in the other members, and reports damage. */
void ovni_stream_prescan(OvniStream *stream, const OvniRules *rules);
void ovni_stream_clear(OvniStream *stream);

/* Leaves out the event of `stream->head` or `stream->tail`, and reports its clock as corrupt. */
void ovni_stream_drop_edge(OvniStream *stream, const OvniEdge *edge);

/* The events of PART_IN_ORDER and of PART_LATE come in time order. */
void ovni_cursor_init(OvniCursor *cursor, const OvniStream *stream, OvniStreamPart part,
                      size_t capacity);
void ovni_cursor_clear(OvniCursor *cursor);
bool ovni_cursor_next_slow(OvniCursor *cursor);

/* Makes `size` bytes readable at `cursor->at`. Returns false if they pass the block's limit. */
bool ovni_cursor_need(OvniCursor *cursor, size_t size);

static inline uint64_t ovni_cursor_offset(const OvniCursor *cursor)
{
    return block_reader_offset(&cursor->blocks, cursor->at);
}

static inline bool ovni_stream_has_header(const uint8_t *head, size_t length, bool swapped)
{
    return length >= STREAM_HEADER && memcmp(head, "ovni", 4) == 0 &&
           load_u32(head + 4, swapped) == 1;
}

static inline bool ovni_stream_is_headless(const uint8_t *head, size_t length)
{
    return length >= PLAIN_MAX && head[0] < JUMBO && memcmp(head + 1, "OHx", 3) == 0;
}

static inline size_t event_plain_size(const uint8_t *event)
{
    return EVENT_HEAD + (size_t)*event + (*event != 0);
}

static inline int64_t event_clock(const uint8_t *event, bool swapped)
{
    return (int64_t)load_u64(event + 4, swapped);
}

/* Loads the event at the cursor and returns its size, or 0 if no whole event is there. */
size_t ovni_cursor_measure(OvniCursor *cursor);

static inline bool ovni_cursor_next(OvniCursor *cursor)
{
    const uint8_t *at = cursor->at + cursor->size;
    if (G_UNLIKELY(at >= cursor->fast_end || *at >= JUMBO ||
                   event_clock(at, false) < cursor->clock))
        return ovni_cursor_next_slow(cursor);
    __builtin_prefetch(at + 128); /* the hardware cannot prefetch for so many streams */
    cursor->at = at;
    cursor->size = event_plain_size(at);
    cursor->clock = event_clock(at, false);
    return true;
}

static inline OvniPayload ovni_cursor_payload(const OvniCursor *cursor)
{
    size_t head = *cursor->at & JUMBO ? JUMBO_HEAD : EVENT_HEAD;
    return (OvniPayload){.bytes = cursor->at + head,
                         .size = cursor->size - head,
                         .swapped = cursor->stream->swapped};
}

/* The 32-bit word at `index`; 0 if the payload is too short. */
static inline uint32_t payload_word(OvniPayload payload, size_t index)
{
    return 4 * index + 4 <= payload.size ? load_u32(payload.bytes + 4 * index, payload.swapped) : 0;
}

static inline int64_t payload_long(OvniPayload payload, size_t index)
{
    return (int64_t)load_u64(payload.bytes + 8 * index, payload.swapped);
}

#endif
