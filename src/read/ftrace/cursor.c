#include "read/ftrace/cursor.h"

/* An entry starts with a kind and a time step. Kinds from 1 to 28 are an event's size in words. */
enum { ENTRY_LONG = 0, ENTRY_PADDING = 29, ENTRY_EXTEND = 30, ENTRY_STAMP = 31 };
enum { KIND_BITS = 5, STEP_BITS = 27, STEP_MASK = (1 << STEP_BITS) - 1, STAMP_BITS = 59 };

/* A page may end so many ticks after the next begins, and still count as sound. */
enum { OVERLAP_MAX = 10000 };

/* No stream is silent for so many ticks, which are 52 days of nanoseconds. */
#define SILENCE_MAX ((int64_t)1 << 52)

/* How far the last page of a stream may be past the end of the recording, since the clocks of CPUs
 * differ; and, if that end is unknown, past the time before it. The latter is 4.9 hours. */
#define STOP_TOLERANCE ((int64_t)1000000000)
#define LAST_JUMP_MAX ((int64_t)1 << 44)

typedef struct {
    const uint8_t *entries;
    size_t size, room; /* of the entries: in use, and in the file */
    int64_t time;
    uint32_t flags;
    bool sound;
} Page;

void dat_cursor_init(DatCursor *cursor, const DatFile *file, const DatStream *stream,
                     FutureQueue *loader, int64_t origin)
{
    *cursor = (DatCursor){.page_time = -1, .origin = origin};
    cursor->event = (DatEvent){.data.big_endian = file->big_endian, .stream = stream};
    dat_feed_init(&cursor->feed, file, stream, loader);
}

void dat_cursor_clear(DatCursor *cursor)
{
    dat_feed_clear(&cursor->feed);
}

uint64_t dat_cursor_offset(const DatCursor *cursor)
{
    const DatBlock *block = &cursor->feed.block;
    bool exact = cursor->next && !cursor->event.stream->buffer->packed;
    return block->offset + (exact ? (uint64_t)(cursor->next - block->bytes) : 0);
}

static void lose_page(DatCursor *cursor)
{
    cursor->end = cursor->next;
    cursor->in_gap = cursor->uncounted = true;
}

static void skip_page(DatCursor *cursor, const char *fault)
{
    if (cursor->feed.loader && !cursor->partial)
        dat_damage(cursor->feed.file, dat_cursor_offset(cursor),
                   "%s of CPU %u is corrupt; the rest of its page is lost", fault,
                   cursor->event.stream->cpu);
    lose_page(cursor);
}

/* The kernel writes no page without a time. A file system leaves such pages after a crash. */
static void skip_zeros(DatCursor *cursor)
{
    if (cursor->feed.loader)
        dat_damage(cursor->feed.file, dat_cursor_offset(cursor),
                   "pages of CPU %u hold only zeros, as after a crash; their events are lost",
                   cursor->event.stream->cpu);
    lose_page(cursor);
}

static Page page_at(const DatCursor *cursor, size_t offset)
{
    const DatFile *file = cursor->feed.file;
    const DatBlock *block = &cursor->feed.block;
    size_t page_size = cursor->event.stream->buffer->page_size;
    size_t head = 8 + file->catalogue.long_size;
    if (offset + head > block->size)
        return (Page){.sound = false};
    const uint8_t *bytes = block->bytes + offset;
    uint64_t time = dat_number(bytes, 8, file->big_endian);
    uint32_t commit = (uint32_t)dat_number(bytes + 8, head - 8, file->big_endian);
    size_t size = commit & STEP_MASK;
    return (Page){.entries = bytes + head,
                  .size = size,
                  .room = MIN(page_size, block->size - offset) - head,
                  .time = (int64_t)(time & DAT_TIME_MAX),
                  .flags = commit,
                  .sound = size <= page_size - head && time <= DAT_TIME_MAX};
}

/* The latest credible time after `known`, in a page that no later page vouches for. */
static int64_t last_page_ceiling(const DatCursor *cursor, int64_t known)
{
    int64_t first = cursor->event.stream->buffer->first_time;
    int64_t stop = cursor->feed.file->stop_time;
    if (first < 0)
        return DAT_TIME_MAX;
    /* The stop time says nothing about a buffer that was kept from an earlier boot. */
    known = MAX(known, first);
    if (stop > 0 && first <= stop && known <= stop + STOP_TOLERANCE)
        return stop + STOP_TOLERANCE;
    return known + MAX(LAST_JUMP_MAX, known - first);
}

/* Judges the page's time by its neighbours', since one wrong time would misplace all that follow.
 * Sets the ceiling. */
static bool time_fits(DatCursor *cursor, const Page *page)
{
    size_t page_size = cursor->event.stream->buffer->page_size;
    int64_t earliest = INT64_MAX;
    int64_t latest = -1;
    for (size_t i = 0; i < DAT_PAGES_AHEAD; i++) {
        Page later = page_at(cursor, cursor->next_page + i * page_size);
        if (later.sound && later.size > 0 && later.time >= cursor->page_time) {
            earliest = MIN(earliest, later.time);
            latest = MAX(latest, later.time);
        }
    }
    cursor->ceiling = MIN(page->time + SILENCE_MAX, DAT_TIME_MAX);
    if (latest >= 0)
        cursor->ceiling = MIN(cursor->ceiling, latest + OVERLAP_MAX);
    else if (page->time <= last_page_ceiling(cursor, cursor->clock))
        cursor->ceiling = MIN(cursor->ceiling, last_page_ceiling(cursor, page->time));
    else
        return false;
    if (cursor->page_time < 0)
        return latest < 0 || (page->time <= latest && earliest - page->time < SILENCE_MAX);
    return page->time >= cursor->page_time && page->time <= cursor->ceiling &&
           page->time - cursor->page_time < SILENCE_MAX;
}

static void note_loss(DatCursor *cursor, const Page *page)
{
    const DatFile *file = cursor->feed.file;
    size_t long_size = file->catalogue.long_size;
    cursor->in_gap = true;
    if (cursor->feed.loader && page->size > 0) {
        Location location = input_location(file->source.input, (int64_t)dat_cursor_offset(cursor));
        diag_add(file->source.diag, DIAG_WARNING, &location,
                 "the kernel dropped events of CPU %u; record with a larger buffer (-b)",
                 cursor->event.stream->cpu);
    }
    if (page->flags & DAT_PAGE_COUNTED && page->size + long_size <= page->room)
        cursor->lost += dat_number(page->entries + page->size, long_size, file->big_endian);
    else
        cursor->uncounted = true;
}

/* Enters the next page that has entries. */
static bool turn_page(DatCursor *cursor)
{
    const DatBlock *block = &cursor->feed.block;
    while (cursor->next == cursor->end) {
        if (cursor->next_page >= block->usable) {
            if (block->last)
                return false;
            dat_feed_turn(&cursor->feed);
            cursor->next_page = 0;
            cursor->next = cursor->end = NULL;
            continue;
        }
        Page page = page_at(cursor, cursor->next_page);
        cursor->next = cursor->end = block->bytes + cursor->next_page;
        cursor->next_page += cursor->event.stream->buffer->page_size;
        cursor->partial = cursor->next_page > block->size && block->cut;
        if (!page.sound || (page.size > page.room && !cursor->partial)) {
            skip_page(cursor, "the head of a page");
            continue;
        }
        if (page.time == 0 && page.flags == 0) {
            skip_zeros(cursor);
            continue;
        }
        if (page.flags & DAT_PAGE_LOST)
            note_loss(cursor, &page);
        if (page.size > 0 && !time_fits(cursor, &page)) {
            skip_page(cursor, "a time");
        } else if (page.size > 0) {
            cursor->clock = cursor->page_time = page.time;
            cursor->next = page.entries;
            cursor->end = page.entries + MIN(page.size, page.room);
        }
    }
    return true;
}

static inline int64_t time_now(const DatCursor *cursor)
{
    int64_t time = dat_time(cursor->feed.file, cursor->event.stream, cursor->clock);
    return MAX(time - cursor->origin, cursor->event.time);
}

/* Takes an entry whose kind is not its size, given the word that follows. Returns that size. */
static size_t take_special(DatCursor *cursor, unsigned kind, uint32_t step, uint32_t word)
{
    int64_t wide = (int64_t)word << STEP_BITS | step;
    if (kind == ENTRY_STAMP)
        cursor->clock = cursor->clock >> STAMP_BITS << STAMP_BITS | wide;
    else
        cursor->clock += kind == ENTRY_EXTEND ? wide : step;
    if (kind == ENTRY_PADDING && step == 0) /* fills the rest of the page */
        return (size_t)(cursor->end - cursor->next);
    return kind >= ENTRY_EXTEND ? 8 : 4 + (((size_t)word + 3) & ~(size_t)3);
}

/* Returns whether the entry was an event. */
static inline bool take_entry(DatCursor *cursor)
{
    DatBytes *data = &cursor->event.data;
    const uint8_t *entry = cursor->next;
    size_t left = (size_t)(cursor->end - entry);
    uint32_t head = left >= 4 ? (uint32_t)dat_number(entry, 4, data->big_endian) : 0;
    unsigned kind = data->big_endian ? head >> STEP_BITS : head & ((1 << KIND_BITS) - 1);
    uint32_t step = data->big_endian ? head & STEP_MASK : head >> KIND_BITS;
    size_t size = 4 + 4 * kind;
    size_t start = 4;
    if (G_LIKELY(kind != ENTRY_LONG && kind < ENTRY_PADDING)) {
        cursor->clock += step;
    } else {
        uint32_t word = left >= 8 ? (uint32_t)dat_number(entry + 4, 4, data->big_endian) : 0;
        size = take_special(cursor, kind, step, word);
        start = 8;
    }
    bool is_event = kind < ENTRY_PADDING;
    if (G_UNLIKELY(size > left || (is_event && size < start + DAT_COMMON_SIZE))) {
        cursor->clock = cursor->page_time;
        skip_page(cursor, "an event");
        return false;
    }
    if (G_UNLIKELY(cursor->clock > cursor->ceiling)) {
        cursor->clock = cursor->page_time;
        skip_page(cursor, "a time");
        return false;
    }
    cursor->next += size;
    data->bytes = entry + start;
    data->size = size - start;
    return is_event;
}

static bool give_gap(DatCursor *cursor, bool resumes)
{
    DatEvent *event = &cursor->event;
    event->data.bytes = NULL;
    event->resumed = resumes ? time_now(cursor) : DAT_NEVER;
    event->lost = cursor->uncounted ? 0 : cursor->lost;
    cursor->in_gap = cursor->uncounted = false;
    cursor->lost = 0;
    return true;
}

bool dat_cursor_next(DatCursor *cursor)
{
    do {
        if (G_LIKELY(cursor->next != cursor->end))
            continue;
        bool more = turn_page(cursor);
        if (!more && cursor->feed.block.cut) {
            cursor->feed.block.cut = false;
            cursor->in_gap = cursor->uncounted = true;
        }
        if (cursor->in_gap)
            return give_gap(cursor, more);
        if (!more)
            return false;
    } while (!take_entry(cursor));
    cursor->event.time = time_now(cursor);
    return true;
}

int64_t dat_first_time(DatFile *file)
{
    int64_t first = DAT_NEVER;
    g_autofree int64_t *recorded = g_new(int64_t, file->streams->len);
    for (guint i = 0; i < file->streams->len; i++) {
        DatCursor cursor;
        dat_cursor_init(&cursor, file, &g_array_index(file->streams, DatStream, i), NULL,
                        -DAT_TIME_MAX);
        while (dat_cursor_next(&cursor) && !cursor.event.data.bytes)
            continue;
        recorded[i] = cursor.event.time > 0 ? cursor.clock : -1;
        if (cursor.event.time > 0)
            first = MIN(first, cursor.event.time - DAT_TIME_MAX);
        dat_cursor_clear(&cursor);
    }
    /* Only now, because the cursors above must not be judged by the streams before them. */
    for (guint i = 0; i < file->streams->len; i++) {
        DatBuffer *buffer = g_array_index(file->streams, DatStream, i).buffer;
        if (recorded[i] >= 0 && (buffer->first_time < 0 || recorded[i] < buffer->first_time))
            buffer->first_time = recorded[i];
    }
    return first;
}
