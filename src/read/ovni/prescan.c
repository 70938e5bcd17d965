/* The prescan of a stream: finds the bytes that are valid events, and the models, CPUs, marks
 * and counters that these use. */
#include <inttypes.h>

#include "read/ovni/stream.h"

#define SECOND ((int64_t)1000000000)
#define GAP_MAX (SECOND * 3600 * 24 * 30) /* between two events of a thread */
#define CLOCK_MAX ((int64_t)1 << 61)

enum { SCAN_BUFFER = 128 << 10, NO_FLUSH = -1 };

typedef struct {
    OvniStream *stream;
    const OvniRules *rules;
    OvniCursor cursor;
    bool in_region; /* where events may be late */
    bool lost;      /* it is looking for the next valid event */
    uint64_t since; /* where the current extent, or the search, began */
    int64_t last_late;
    int64_t flush_start; /* of the flush in progress, or NO_FLUSH */
} OvniPrescan;

void ovni_stream_open(OvniStream *stream, Source source)
{
    uint8_t head[PLAIN_MAX];
    size_t length = source_read(&source, head, sizeof head, 0);
    *stream = (OvniStream){.source = source,
                           .swapped = ovni_stream_has_header(head, length, true),
                           .extents = g_array_new(FALSE, FALSE, sizeof(OvniExtent))};
    stream->has_header = stream->swapped || ovni_stream_has_header(head, length, false);
    stream->headless = ovni_stream_is_headless(head, length);
}

void ovni_stream_clear(OvniStream *stream)
{
    g_clear_pointer(&stream->extents, g_array_unref);
}

static Location prescan_location(const OvniPrescan *prescan, uint64_t offset)
{
    return input_location(prescan->stream->source.input, (int64_t)offset);
}

static void prescan_begin_damage(OvniPrescan *prescan, uint64_t offset)
{
    if (prescan->lost)
        return;
    if (offset > prescan->since)
        g_array_append_vals(prescan->stream->extents,
                            &(OvniExtent){.start = prescan->since, .end = offset}, 1);
    prescan->lost = true;
    prescan->flush_start = NO_FLUSH;
    prescan->since = offset;
}

static void prescan_end_damage(OvniPrescan *prescan, uint64_t offset)
{
    if (!prescan->lost)
        return;
    Location location = prescan_location(prescan, prescan->since);
    diag_add(prescan->stream->source.diag, DIAG_DAMAGE, &location,
             "corrupt data; %" PRIu64 " bytes are left out", offset - prescan->since);
    prescan->stream->damaged = true;
    prescan->lost = false;
    prescan->since = offset;
}

/* Drops the previous event, and returns true, if `clock` shows that its clock was corrupt. */
static bool prescan_drop_previous(OvniPrescan *prescan, int64_t clock, uint64_t offset)
{
    OvniStream *stream = prescan->stream;
    bool alone = stream->count == 1;
    if (prescan->lost || stream->tail.event.end != offset ||
        (!alone && (clock < stream->tail.neighbour || clock > stream->last)))
        return false;
    prescan_begin_damage(prescan, stream->tail.event.start);
    stream->count--;
    stream->last = stream->tail.neighbour;
    return true;
}

static bool prescan_accepts_clock(OvniPrescan *prescan, int64_t clock, uint64_t offset, bool known)
{
    const OvniStream *stream = prescan->stream;
    if (clock < 0 || (clock == 0 && stream->last > 0) || clock > CLOCK_MAX ||
        (prescan->lost && !known))
        return false;
    int64_t earliest = stream->last - (prescan->in_region ? GAP_MAX : SECOND);
    return stream->count == 0 || (clock >= earliest && clock <= stream->last + GAP_MAX) ||
           (known && prescan_drop_previous(prescan, clock, offset));
}

static void prescan_note_time(OvniPrescan *prescan, int64_t clock, uint64_t offset)
{
    OvniStream *stream = prescan->stream;
    OvniExtent event = {.start = offset, .end = offset + prescan->cursor.size};
    if (stream->count == 0 || clock < stream->first) {
        stream->head =
            (OvniEdge){.event = event, .neighbour = stream->count ? stream->first : CLOCK_MAX};
        stream->first = clock;
    } else {
        stream->head.neighbour = MIN(stream->head.neighbour, clock);
    }
    stream->count++;
    if (clock >= stream->last) {
        stream->tail = (OvniEdge){.event = event, .neighbour = stream->last};
        stream->last = clock;
        return;
    }
    stream->tail.neighbour = MAX(stream->tail.neighbour, clock);
    stream->late_unsorted |= clock < prescan->last_late;
    stream->has_late = true;
    prescan->last_late = clock;
    Location location = prescan_location(prescan, offset);
    if (!prescan->in_region)
        diag_add(stream->source.diag, DIAG_WARNING, &location,
                 "event %.3s: its clock is earlier than the last one; it is sorted into place",
                 prescan->cursor.at + 1);
}

static void prescan_note_usage(OvniPrescan *prescan, const OvniRule *rule)
{
    OvniStream *stream = prescan->stream;
    OvniPayload payload = ovni_cursor_payload(&prescan->cursor);
    stream->models |= 1U << rule->model;
    if (rule->action == ACTION_UNSORTED)
        prescan->in_region = rule->argument;
    stream->starts |= rule->action == ACTION_EXECUTE;
    stream->ends |= rule->action == ACTION_BECOME && rule->argument == THREAD_DEAD;
    bool names_cpu = rule->action == ACTION_EXECUTE || rule->action == ACTION_MOVE ||
                     rule->action == ACTION_MOVE_OTHER;
    if (names_cpu && payload_word(payload, 0) < CPUS_MAX)
        stream->cpus = MAX(stream->cpus, payload_word(payload, 0) + 1);
    if (rule->action == ACTION_MARK && payload_word(payload, 2) < MARK_TYPES)
        stream->marks[payload_word(payload, 2)] = true;
    if (rule->action == ACTION_COUNTERS && payload.size / 8 <= COUNTERS_MAX)
        stream->counters = MAX(stream->counters, (unsigned)(payload.size / 8));
}

static void prescan_note_flush(OvniPrescan *prescan, const OvniRule *rule, int64_t clock)
{
    if (rule->action == ACTION_POP && prescan->flush_start != NO_FLUSH)
        stalls_add(&prescan->stream->flushes, clock - prescan->flush_start);
    prescan->flush_start = rule->action == ACTION_PUSH ? clock : NO_FLUSH;
}

/* Checks and accepts the event at the cursor, or else skips one byte. */
static void prescan_checked(OvniPrescan *prescan)
{
    OvniCursor *cursor = &prescan->cursor;
    uint64_t offset = ovni_cursor_offset(cursor);
    const OvniRule *rule = rules_find(prescan->rules, cursor->at + 1);
    bool printable = true;
    for (size_t i = 1; i <= 3; i++)
        printable &= g_ascii_isgraph(cursor->at[i]) != 0;
    int64_t clock = event_clock(cursor->at, prescan->stream->swapped);
    if (!printable || !(cursor->size = ovni_cursor_measure(cursor)) ||
        !prescan_accepts_clock(prescan, clock, offset, rule->action != ACTION_UNKNOWN)) {
        prescan_begin_damage(prescan, offset);
        /* A failed read leaves the buffer empty. */
        cursor->at += cursor->at < cursor->end;
        return;
    }
    prescan_end_damage(prescan, offset);
    prescan_note_time(prescan, clock, offset);
    prescan_note_usage(prescan, rule);
    if (rule->channel == CHANNEL_FLUSH)
        prescan_note_flush(prescan, rule, clock);
    cursor->at += cursor->size;
}

/* The fast path: accepts plain events while they are in order and only their model matters. */
static void prescan_fast(OvniPrescan *prescan)
{
    OvniStream *stream = prescan->stream;
    const uint8_t *at = prescan->cursor.at;
    const uint8_t *previous = NULL;
    int64_t last = stream->last;
    int64_t before = 0;
    unsigned seen = 0;
    uint64_t count = 0;
    for (; at < prescan->cursor.fast_end; previous = at, at += event_plain_size(at), count++) {
        const OvniRule *rule = rules_find(prescan->rules, at + 1);
        int64_t clock = event_clock(at, false);
        bool special = rule->action == ACTION_UNKNOWN || rule->channel == CHANNEL_FLUSH ||
                       (rule->action >= ACTION_UNSORTED && rule->action <= ACTION_COUNTERS);
        if (*at >= JUMBO || (at[1] | at[2] | at[3]) > LETTER_MASK || special ||
            (uint64_t)clock - (uint64_t)last > GAP_MAX)
            break;
        seen |= 1U << rule->model;
        before = last;
        last = clock;
    }
    if (!previous)
        return;
    prescan->cursor.at = at;
    uint64_t offset = ovni_cursor_offset(&prescan->cursor);
    stream->tail = (OvniEdge){.event = {.start = offset - (uint64_t)(at - previous), .end = offset},
                              .neighbour = before};
    stream->last = last;
    stream->models |= seen;
    stream->count += count;
}

void ovni_stream_prescan(OvniStream *stream, const OvniRules *rules)
{
    uint64_t size = stream->source.size;
    OvniPrescan prescan = {.stream = stream,
                           .rules = rules,
                           .since = stream->has_header ? STREAM_HEADER : 0,
                           .flush_start = NO_FLUSH};
    OvniCursor *cursor = &prescan.cursor;
    ovni_cursor_init(cursor, stream, PART_ALL, SCAN_BUFFER);
    cursor->blocks.offset = prescan.since;
    cursor->blocks.limit = size;
    while (ovni_cursor_need(cursor, EVENT_HEAD)) {
        prescan_checked(&prescan);
        if (!prescan.lost && stream->count > 1)
            prescan_fast(&prescan);
    }
    prescan_begin_damage(&prescan,
                         cursor->blocks.bytes ? ovni_cursor_offset(cursor) : cursor->blocks.offset);
    Location location = prescan_location(&prescan, prescan.since);
    stream->damaged |= prescan.since < size;
    if (prescan.since < size)
        diag_add(stream->source.diag, DIAG_DAMAGE, &location,
                 "the stream is cut short or corrupt; its last %" PRIu64 " bytes are left out",
                 size - prescan.since);
    diag_advance(stream->source.diag, size);
    ovni_cursor_clear(cursor);
}

/* Splits the extent that holds `event` into the parts before and after it. */
static void extents_remove(GArray *extents, OvniExtent event)
{
    for (guint i = 0; i < extents->len; i++) {
        OvniExtent whole = g_array_index(extents, OvniExtent, i);
        if (event.start < whole.start || event.end > whole.end)
            continue;
        g_array_remove_index(extents, i);
        if (event.end < whole.end)
            g_array_insert_vals(extents, i, &(OvniExtent){.start = event.end, .end = whole.end}, 1);
        if (event.start > whole.start)
            g_array_insert_vals(extents, i, &(OvniExtent){.start = whole.start, .end = event.start},
                                1);
        return;
    }
}

void ovni_stream_drop_edge(OvniStream *stream, const OvniEdge *edge)
{
    bool is_head = edge == &stream->head;
    int64_t *clock = is_head ? &stream->first : &stream->last;
    Location location = input_location(stream->source.input, (int64_t)edge->event.start);
    diag_add(stream->source.diag, DIAG_DAMAGE, &location,
             "the clock of the stream's %s event is corrupt, %" PRId64
             " s away from the rest; the event is left out",
             is_head ? "first" : "last", ABS(*clock - edge->neighbour) / SECOND);
    extents_remove(stream->extents, edge->event);
    *clock = edge->neighbour;
    stream->count--;
    stream->starts &= !is_head;
    stream->damaged = true;
}
