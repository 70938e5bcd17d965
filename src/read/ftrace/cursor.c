#include "read/ftrace/cursor.h"

/* An entry starts with a kind and a time delta. Kinds from 1 to 28 are an event's size in
 * words. */
enum { ENTRY_LONG = 0, ENTRY_PADDING = 29, ENTRY_EXTEND = 30, ENTRY_STAMP = 31 };
enum { KIND_BITS = 5, DELTA_BITS = 27, DELTA_MASK = (1 << DELTA_BITS) - 1, STAMP_BITS = 59 };

/* A page is still valid if it ends up to this many ticks after the next page begins. */
enum { OVERLAP_MAX = 10000 };

/* A longer interval between two events is taken as corruption. In nanoseconds, this is 52 days. */
#define SILENCE_MAX ((int64_t)1 << 52)

/* The last page of a stream may be STOP_TOLERANCE past the end of the recording, since the clocks
 * of CPUs differ. If that end is unknown, the page may be LAST_JUMP_MAX (4.9 hours) past the time
 * before it. */
#define STOP_TOLERANCE ((int64_t)1000000000)
#define LAST_JUMP_MAX ((int64_t)1 << 44)

typedef struct {
    const uint8_t *entries;
    size_t size, room; /* the bytes of entries that are in use, and that the file holds */
    int64_t time;
    uint32_t flags;
    bool valid;
} DatPage;

void dat_cursor_init(DatCursor *cursor, const DatFile *file, const DatStream *stream,
                     FutureQueue *queue, int64_t origin)
{
    *cursor = (DatCursor){.page_time = -1, .origin = origin};
    cursor->event = (DatEvent){.data.swapped = file->swapped, .stream = stream};
    dat_page_reader_init(&cursor->reader, file, stream, queue);
}

void dat_cursor_clear(DatCursor *cursor)
{
    dat_page_reader_clear(&cursor->reader);
}

uint64_t dat_cursor_offset(const DatCursor *cursor)
{
    const DatBlock *block = &cursor->reader.block;
    bool exact = cursor->next && !cursor->event.stream->buffer->compressed;
    return block->offset + (exact ? (uint64_t)(cursor->next - block->bytes) : 0);
}

static void lose_page(DatCursor *cursor)
{
    cursor->end = cursor->next;
    cursor->in_gap = cursor->uncounted = true;
}

static void skip_page(DatCursor *cursor, const char *part)
{
    if (cursor->reader.queue && !cursor->partial)
        dat_damage(cursor->reader.file, dat_cursor_offset(cursor),
                   "%s of CPU %u is corrupt; the rest of its page is lost", part,
                   cursor->event.stream->cpu);
    lose_page(cursor);
}

/* The kernel writes no page without a time, but a file system leaves pages of zeros after a
 * crash. */
static void skip_zeros(DatCursor *cursor)
{
    if (cursor->reader.queue)
        dat_damage(cursor->reader.file, dat_cursor_offset(cursor),
                   "pages of CPU %u hold only zeros, as after a crash; their events are lost",
                   cursor->event.stream->cpu);
    lose_page(cursor);
}

static DatPage page_at(const DatCursor *cursor, size_t offset)
{
    const DatFile *file = cursor->reader.file;
    const DatBlock *block = &cursor->reader.block;
    size_t page_size = cursor->event.stream->buffer->page_size;
    size_t head = 8 + file->formats.long_size;
    if (offset + head > block->size)
        return (DatPage){.valid = false};
    const uint8_t *bytes = block->bytes + offset;
    uint64_t time = load_u64(bytes, file->swapped);
    uint32_t commit = (uint32_t)load_unsigned(bytes + 8, head - 8, file->swapped);
    size_t size = commit & DELTA_MASK;
    return (DatPage){.entries = bytes + head,
                     .size = size,
                     .room = MIN(page_size, block->size - offset) - head,
                     .time = (int64_t)(time & DAT_TIME_MAX),
                     .flags = commit,
                     .valid = size <= page_size - head && time <= DAT_TIME_MAX};
}

/* The latest plausible time after `known`, in a page that has no later page to compare with. */
static int64_t last_page_ceiling(const DatCursor *cursor, int64_t known)
{
    int64_t first = cursor->event.stream->buffer->first_time;
    int64_t stop = cursor->reader.file->stop_time;
    if (first < 0)
        return DAT_TIME_MAX;
    /* The stop time says nothing about a buffer that was kept from an earlier boot. */
    known = MAX(known, first);
    if (stop > 0 && first <= stop && known <= stop + STOP_TOLERANCE)
        return stop + STOP_TOLERANCE;
    return known + MAX(LAST_JUMP_MAX, known - first);
}

/* Checks the page's time against those of its neighbours, since one wrong time would misplace all
 * later events. Also sets `cursor->ceiling`. */
static bool time_is_plausible(DatCursor *cursor, const DatPage *page)
{
    size_t page_size = cursor->event.stream->buffer->page_size;
    int64_t earliest = INT64_MAX;
    int64_t latest = -1;
    for (size_t i = 0; i < DAT_PAGES_AHEAD; i++) {
        DatPage later = page_at(cursor, cursor->next_page + i * page_size);
        if (later.valid && later.size > 0 && later.time >= cursor->page_time) {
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

static void note_loss(DatCursor *cursor, const DatPage *page)
{
    const DatFile *file = cursor->reader.file;
    size_t long_size = file->formats.long_size;
    cursor->in_gap = true;
    if (cursor->reader.queue && page->size > 0) {
        Location location = input_location(file->source.input, (int64_t)dat_cursor_offset(cursor));
        diag_add(file->source.diag, DIAG_WARNING, &location,
                 "the kernel dropped events of CPU %u; record with a larger buffer (-b)",
                 cursor->event.stream->cpu);
    }
    if (page->flags & DAT_PAGE_COUNTED && page->size + long_size <= page->room)
        cursor->lost += load_unsigned(page->entries + page->size, long_size, file->swapped);
    else
        cursor->uncounted = true;
}

/* Enters the next page that has entries. */
static bool enter_next_page(DatCursor *cursor)
{
    const DatBlock *block = &cursor->reader.block;
    while (cursor->next == cursor->end) {
        if (cursor->next_page >= block->usable) {
            if (block->last)
                return false;
            dat_page_reader_next(&cursor->reader);
            cursor->next_page = 0;
            cursor->next = cursor->end = NULL;
            continue;
        }
        DatPage page = page_at(cursor, cursor->next_page);
        cursor->next = cursor->end = block->bytes + cursor->next_page;
        cursor->next_page += cursor->event.stream->buffer->page_size;
        cursor->partial = cursor->next_page > block->size && block->truncated;
        if (!page.valid || (page.size > page.room && !cursor->partial)) {
            skip_page(cursor, "the head of a page");
            continue;
        }
        if (page.time == 0 && page.flags == 0) {
            skip_zeros(cursor);
            continue;
        }
        if (page.flags & DAT_PAGE_LOST)
            note_loss(cursor, &page);
        if (page.size > 0 && !time_is_plausible(cursor, &page)) {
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
    int64_t time = dat_time(cursor->reader.file, cursor->event.stream, cursor->clock);
    return MAX(time - cursor->origin, cursor->event.time);
}

/* Applies the time of an entry whose kind is not its size. `word` is the entry's second word.
 * Returns the size of the entry. */
static size_t take_special(DatCursor *cursor, unsigned kind, uint32_t delta, uint32_t word)
{
    int64_t wide = (int64_t)word << DELTA_BITS | delta;
    if (kind == ENTRY_STAMP)
        cursor->clock = cursor->clock >> STAMP_BITS << STAMP_BITS | wide;
    else
        cursor->clock += kind == ENTRY_EXTEND ? wide : delta;
    if (kind == ENTRY_PADDING && delta == 0) /* fills the rest of the page */
        return (size_t)(cursor->end - cursor->next);
    return kind >= ENTRY_EXTEND ? 8 : 4 + (((size_t)word + 3) & ~(size_t)3);
}

/* Returns whether the entry was an event. */
static inline bool take_entry(DatCursor *cursor)
{
    DatBytes *data = &cursor->event.data;
    const uint8_t *entry = cursor->next;
    size_t left = (size_t)(cursor->end - entry);
    uint32_t head = left >= 4 ? load_u32(entry, data->swapped) : 0;
    bool big_endian = data->swapped == SWAP_IF_BIG_ENDIAN_DATA;
    unsigned kind = big_endian ? head >> DELTA_BITS : head & ((1 << KIND_BITS) - 1);
    uint32_t delta = big_endian ? head & DELTA_MASK : head >> KIND_BITS;
    size_t size = 4 + 4 * kind;
    size_t start = 4;
    if (G_LIKELY(kind != ENTRY_LONG && kind < ENTRY_PADDING)) {
        cursor->clock += delta;
    } else {
        uint32_t word = left >= 8 ? load_u32(entry + 4, data->swapped) : 0;
        size = take_special(cursor, kind, delta, word);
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

static bool return_gap(DatCursor *cursor, bool resumes)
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
        bool more = enter_next_page(cursor);
        if (!more && cursor->reader.block.truncated) {
            cursor->reader.block.truncated = false;
            cursor->in_gap = cursor->uncounted = true;
        }
        if (cursor->in_gap)
            return return_gap(cursor, more);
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
    /* This is a second loop because the cursors above use `first_time` to validate pages, and
     * their results must not depend on the order of the streams. */
    for (guint i = 0; i < file->streams->len; i++) {
        DatBuffer *buffer = g_array_index(file->streams, DatStream, i).buffer;
        if (recorded[i] >= 0 && (buffer->first_time < 0 || recorded[i] < buffer->first_time))
            buffer->first_time = recorded[i];
    }
    return first;
}
