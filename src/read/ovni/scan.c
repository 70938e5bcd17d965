/* The first reading of a stream: which bytes are sound events, and what these need. */
#include <inttypes.h>

#include "read/ovni/obs.h"

#define SECOND ((int64_t)1000000000)
#define GAP_MAX (SECOND * 3600 * 24 * 30) /* between two events of a thread */
#define CLOCK_MAX ((int64_t)1 << 61)

enum { SCAN_BUFFER = 128 << 10, NO_FLUSH = -1 };

typedef struct {
    Obs *obs;
    const Rules *rules;
    ObsCursor cursor;
    bool in_region; /* where events may be late */
    bool lost;      /* it is looking for the next sound event */
    uint64_t since; /* where the current extent, or the search, began */
    int64_t last_late;
    int64_t flush_start; /* of the flush in progress, or NO_FLUSH */
} Scan;

void obs_open(Obs *obs, Source source)
{
    uint8_t head[PLAIN_MAX];
    size_t length = source_read(&source, head, sizeof head, 0);
    *obs = (Obs){.source = source,
                 .swapped = obs_has_header(head, length, true),
                 .extents = g_array_new(FALSE, FALSE, sizeof(Extent))};
    obs->has_header = obs->swapped || obs_has_header(head, length, false);
    obs->headless = obs_is_headless(head, length);
}

void obs_clear(Obs *obs)
{
    g_clear_pointer(&obs->extents, g_array_unref);
}

static Location scan_place(const Scan *scan, uint64_t offset)
{
    return input_location(scan->obs->source.input, (int64_t)offset);
}

static void scan_lose(Scan *scan, uint64_t offset)
{
    if (scan->lost)
        return;
    if (offset > scan->since)
        g_array_append_vals(scan->obs->extents, &(Extent){.start = scan->since, .end = offset}, 1);
    scan->lost = true;
    scan->flush_start = NO_FLUSH;
    scan->since = offset;
}

static void scan_find(Scan *scan, uint64_t offset)
{
    if (!scan->lost)
        return;
    Location location = scan_place(scan, scan->since);
    diag_add(scan->obs->source.diag, DIAG_DAMAGE, &location,
             "corrupt data; %" PRIu64 " bytes are left out", offset - scan->since);
    scan->obs->damaged = true;
    scan->lost = false;
    scan->since = offset;
}

/* Whether this clock shows that of the event just before it to be wild, which is then taken back.
 */
static bool scan_disown_previous(Scan *scan, int64_t clock, uint64_t offset)
{
    Obs *obs = scan->obs;
    bool alone = obs->count == 1;
    if (scan->lost || obs->tail.event.end != offset ||
        (!alone && (clock < obs->tail.neighbour || clock > obs->last)))
        return false;
    scan_lose(scan, obs->tail.event.start);
    obs->count--;
    obs->last = obs->tail.neighbour;
    return true;
}

static bool scan_believes(Scan *scan, int64_t clock, uint64_t offset, bool known)
{
    const Obs *obs = scan->obs;
    if (clock < 0 || (clock == 0 && obs->last > 0) || clock > CLOCK_MAX || (scan->lost && !known))
        return false;
    int64_t earliest = obs->last - (scan->in_region ? GAP_MAX : SECOND);
    return obs->count == 0 || (clock >= earliest && clock <= obs->last + GAP_MAX) ||
           (known && scan_disown_previous(scan, clock, offset));
}

static void scan_note_time(Scan *scan, int64_t clock, uint64_t offset)
{
    Obs *obs = scan->obs;
    Extent event = {.start = offset, .end = offset + scan->cursor.size};
    if (obs->count == 0 || clock < obs->first) {
        obs->head = (Edge){.event = event, .neighbour = obs->count ? obs->first : CLOCK_MAX};
        obs->first = clock;
    } else {
        obs->head.neighbour = MIN(obs->head.neighbour, clock);
    }
    obs->count++;
    if (clock >= obs->last) {
        obs->tail = (Edge){.event = event, .neighbour = obs->last};
        obs->last = clock;
        return;
    }
    obs->tail.neighbour = MAX(obs->tail.neighbour, clock);
    obs->late_unsorted |= clock < scan->last_late;
    obs->has_late = true;
    scan->last_late = clock;
    Location location = scan_place(scan, offset);
    if (!scan->in_region)
        diag_add(obs->source.diag, DIAG_WARNING, &location,
                 "event %.3s: its clock is earlier than the last one; it is sorted into place",
                 scan->cursor.at + 1);
}

static void scan_note_needs(Scan *scan, const Rule *rule)
{
    Obs *obs = scan->obs;
    Payload payload = obs_cursor_payload(&scan->cursor);
    obs->models |= 1U << rule->model;
    if (rule->action == ACTION_UNSORTED)
        scan->in_region = rule->argument;
    obs->starts |= rule->action == ACTION_EXECUTE;
    obs->ends |= rule->action == ACTION_BECOME && rule->argument == THREAD_DEAD;
    bool names_cpu = rule->action == ACTION_EXECUTE || rule->action == ACTION_MOVE ||
                     rule->action == ACTION_MOVE_OTHER;
    if (names_cpu && payload_word(payload, 0) < CPUS_MAX)
        obs->cpus = MAX(obs->cpus, payload_word(payload, 0) + 1);
    if (rule->action == ACTION_MARK && payload_word(payload, 2) < MARK_TYPES)
        obs->marks[payload_word(payload, 2)] = true;
    if (rule->action == ACTION_COUNTERS && payload.size / 8 <= COUNTERS_MAX)
        obs->counters = MAX(obs->counters, (unsigned)(payload.size / 8));
}

static void scan_note_flush(Scan *scan, const Rule *rule, int64_t clock)
{
    if (rule->action == ACTION_POP && scan->flush_start != NO_FLUSH)
        stalls_add(&scan->obs->flushes, clock - scan->flush_start);
    scan->flush_start = rule->action == ACTION_PUSH ? clock : NO_FLUSH;
}

/* Takes the event at the cursor, or else passes over one byte. */
static void scan_carefully(Scan *scan)
{
    ObsCursor *cursor = &scan->cursor;
    uint64_t offset = obs_cursor_offset(cursor);
    const Rule *rule = rules_find(scan->rules, cursor->at + 1);
    bool printable = true;
    for (size_t i = 1; i <= 3; i++)
        printable &= g_ascii_isgraph(cursor->at[i]) != 0;
    int64_t clock = event_clock(cursor->at, scan->obs->swapped);
    if (!printable || !(cursor->size = obs_cursor_measure(cursor)) ||
        !scan_believes(scan, clock, offset, rule->action != ACTION_UNKNOWN)) {
        scan_lose(scan, offset);
        /* A failed read leaves the buffer empty. */
        cursor->at += cursor->at < cursor->end;
        return;
    }
    scan_find(scan, offset);
    scan_note_time(scan, clock, offset);
    scan_note_needs(scan, rule);
    if (rule->channel == CHANNEL_FLUSH)
        scan_note_flush(scan, rule, clock);
    cursor->at += cursor->size;
}

/* Takes the plain events that closely follow each other, and tell nothing but their model. */
static void scan_quickly(Scan *scan)
{
    Obs *obs = scan->obs;
    const uint8_t *at = scan->cursor.at;
    const uint8_t *previous = NULL;
    int64_t last = obs->last;
    int64_t before = 0;
    unsigned seen = 0;
    uint64_t count = 0;
    for (; at < scan->cursor.fast_end; previous = at, at += event_plain_size(at), count++) {
        const Rule *rule = rules_find(scan->rules, at + 1);
        int64_t clock = event_clock(at, false);
        bool telling = rule->action == ACTION_UNKNOWN || rule->channel == CHANNEL_FLUSH ||
                       (rule->action >= ACTION_UNSORTED && rule->action <= ACTION_COUNTERS);
        if (*at >= JUMBO || (at[1] | at[2] | at[3]) > LETTER_MASK || telling ||
            (uint64_t)clock - (uint64_t)last > GAP_MAX)
            break;
        seen |= 1U << rule->model;
        before = last;
        last = clock;
    }
    if (!previous)
        return;
    scan->cursor.at = at;
    uint64_t offset = obs_cursor_offset(&scan->cursor);
    obs->tail = (Edge){.event = {.start = offset - (uint64_t)(at - previous), .end = offset},
                       .neighbour = before};
    obs->last = last;
    obs->models |= seen;
    obs->count += count;
}

void obs_scan(Obs *obs, const Rules *rules)
{
    uint64_t size = obs->source.size;
    Scan scan = {.obs = obs,
                 .rules = rules,
                 .since = obs->has_header ? OBS_HEADER : 0,
                 .flush_start = NO_FLUSH};
    ObsCursor *cursor = &scan.cursor;
    obs_cursor_init(cursor, obs, PART_ALL, SCAN_BUFFER);
    cursor->offset = scan.since;
    cursor->limit = size;
    while (obs_cursor_need(cursor, EVENT_HEAD)) {
        scan_carefully(&scan);
        if (!scan.lost && obs->count > 1)
            scan_quickly(&scan);
    }
    scan_lose(&scan, cursor->buffer ? obs_cursor_offset(cursor) : cursor->offset);
    Location location = scan_place(&scan, scan.since);
    obs->damaged |= scan.since < size;
    if (scan.since < size)
        diag_add(obs->source.diag, DIAG_DAMAGE, &location,
                 "the stream is cut short or corrupt; its last %" PRIu64 " bytes are left out",
                 size - scan.since);
    diag_advance(obs->source.diag, size);
    obs_cursor_clear(cursor);
}

/* Splits the extent that holds `event` into the parts before and after it. */
static void extents_remove(GArray *extents, Extent event)
{
    for (guint i = 0; i < extents->len; i++) {
        Extent whole = g_array_index(extents, Extent, i);
        if (event.start < whole.start || event.end > whole.end)
            continue;
        g_array_remove_index(extents, i);
        if (event.end < whole.end)
            g_array_insert_vals(extents, i, &(Extent){.start = event.end, .end = whole.end}, 1);
        if (event.start > whole.start)
            g_array_insert_vals(extents, i, &(Extent){.start = whole.start, .end = event.start}, 1);
        return;
    }
}

void obs_drop_edge(Obs *obs, const Edge *edge)
{
    bool is_head = edge == &obs->head;
    int64_t *clock = is_head ? &obs->first : &obs->last;
    Location location = input_location(obs->source.input, (int64_t)edge->event.start);
    diag_add(obs->source.diag, DIAG_DAMAGE, &location,
             "the clock of the stream's %s event is corrupt, %" PRId64
             " s away from the rest; the event is left out",
             is_head ? "first" : "last", ABS(*clock - edge->neighbour) / SECOND);
    extents_remove(obs->extents, edge->event);
    *clock = edge->neighbour;
    obs->count--;
    obs->starts &= !is_head;
    obs->damaged = true;
}
