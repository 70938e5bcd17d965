#include "read/fxt/cursor.h"

#include <inttypes.h>

#include "util/endian.h"
#include "util/text.h"

enum {
    BUFFER_SIZE = READAHEAD_STREAM_MIN,
    RECORD_MAX = FXT_HEAD_SIZE + FXT_WORDS_MAX * 8,
    RESYNC_RECORDS = 4,        /* plausible heads in a row that are taken for real records */
    LOOKAHEAD_SIZE = 32 << 10, /* the bytes in which a step in time must be confirmed */
    SECTOR_SIZE = 512,         /* storage loses data in multiples of this */
    TICKS_PER_SECOND = 100,    /* of times(), on Linux and macOS */

    ARCHITECTURE_SIZE = 4,
    BLOCK_HEAD_SIZE = 16,
    BLOCK_INFO = 1,
    BLOCK_GENERAL = 0x10,
    BLOCK_UNAME = 0x11,
    BLOCK_KERNEL_32 = 0x100,
    BLOCK_KERNEL_64 = 0x101,
    BLOCK_USER_32 = 0x200,
    BLOCK_USER_64 = 0x201
};

/* Only the first record's time is not checked against another. A time slightly before it can be
 * real, but a time a year later cannot. */
#define FIRST_TIME_MAX ((uint64_t)1 << 62)
#define EARLY_MAX ((uint64_t)1000000000)
#define LATE_MAX ((uint64_t)1 << 55)

/* A record is stamped late if its thread is preempted, or by the length of a flush. Those that
 * follow a longer step than these must confirm it. */
#define STEP_MAX ((int64_t)2000000000)
#define FLUSH_MAX ((int64_t)3600 * 1000000000)

#define SECOND ((int64_t)1000000000)

/* The last record has none after it to confirm its time. Unless the header dates it, its step may
 * be as long as the run before it. A run that never filled its buffer may be sparse, so there the
 * step may always be this long. */
#define SPARSE_STEP_MAX (60 * SECOND)

/* The clocks of two cores may disagree by this much. */
#define JITTER_MAX (SECOND / 1000)

static const char cut_header[] = "the file ends inside its FxT header";

static size_t available(const FxtCursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static int64_t position(const FxtCursor *cursor)
{
    return cursor->buffer_offset + (cursor->at - cursor->buffer);
}

/* Whether `size` bytes, at most a buffer, can be read at the cursor. */
static bool need(FxtCursor *cursor, size_t size)
{
    size_t left = available(cursor);
    if (left >= size || cursor->exhausted)
        return left >= size;
    cursor->buffer_offset = position(cursor);
    InputBlock block = readahead_next(cursor->readahead, left);
    cursor->exhausted = block.last;
    cursor->at = cursor->fast_end = cursor->buffer = block.start;
    cursor->end = block.end;
    return available(cursor) >= size;
}

static bool skip(FxtCursor *cursor, uint64_t size)
{
    while (size > 0 && need(cursor, 1)) {
        size_t step = (size_t)MIN(size, available(cursor));
        cursor->at += step;
        size -= step;
    }
    return size == 0;
}

/* There is no magic number, but the first two blocks are always of the same types. */
static bool starts_like_fxt(const uint8_t *head, bool swapped)
{
    const uint8_t *info = head + ARCHITECTURE_SIZE;
    const uint8_t *general = info + BLOCK_HEAD_SIZE;
    return load_unsigned(info + 8, 4, swapped) == BLOCK_INFO &&
           load_unsigned(info + 12, 4, swapped) == 0 &&
           load_unsigned(general + 8, 4, swapped) == BLOCK_GENERAL &&
           load_unsigned(general, 8, swapped) < load_unsigned(info, 8, swapped);
}

bool fxt_recognises(const uint8_t *head, size_t length)
{
    return length >= ARCHITECTURE_SIZE + 2 * BLOCK_HEAD_SIZE &&
           (starts_like_fxt(head, false) || starts_like_fxt(head, true));
}

/* `times` has the start and the stop in seconds, and then both in clock ticks. */
static int64_t header_span(const uint8_t *times, bool swapped)
{
    uint64_t seconds = load_unsigned(times + 8, 8, swapped) - load_unsigned(times, 8, swapped);
    uint64_t ticks = load_unsigned(times + 24, 8, swapped) - load_unsigned(times + 16, 8, swapped);
    if (seconds > LATE_MAX / SECOND)
        return 0;
    uint64_t tick_seconds = ticks / TICKS_PER_SECOND;
    bool agree = load_unsigned(times + 16, 8, swapped) != 0 && tick_seconds <= seconds &&
                 seconds <= tick_seconds + 1;
    return agree ? (int64_t)(ticks + 1) * (SECOND / TICKS_PER_SECOND) : 0;
}

static void note_block(FxtFile *file, uint64_t type, const uint8_t *body, size_t size, bool swapped)
{
    if (type == BLOCK_GENERAL && size >= 8) {
        uint64_t start =
            16 + 4 * load_unsigned(body + 4, 4, swapped); /* past a speed for each CPU */
        if (start + 8 <= size)
            file->started = (int64_t)(load_unsigned(body + start, 8, swapped) % FIRST_TIME_MAX);
        if (start + 32 <= size)
            file->header_span = header_span(body + start, swapped);
    } else if (type == BLOCK_UNAME && size >= 4 && !file->system) {
        g_autofree char *raw = g_strndup((const char *)body + 4, size - 4);
        file->system = text_clean(raw);
        g_auto(GStrv) words = g_strsplit(file->system, " ", 3);
        file->host = g_strdup(words[0] ? words[1] : NULL);
    }
}

/* For a file whose header has lost its word size; 0 if the architecture does not tell. */
static unsigned architecture_word_size(const uint8_t *head)
{
    enum {
        I386 = 0,
        X86_64 = 2,
        ARM = 4,
        ARM64 = 5,
        PPC64EL = 8,
        RISCV64 = 9,
        PPC64 = 0x20000,
        S390X = 0x80000
    };
    switch (load_unsigned(head, ARCHITECTURE_SIZE, SWAP_IF_BIG_ENDIAN_DATA)) {
    case I386:
    case ARM:
        return 4;
    case X86_64:
    case ARM64:
    case PPC64EL:
    case RISCV64:
    case PPC64:
    case S390X:
        return 8;
    default:
        return 0;
    }
}

static const char *read_info(FxtCursor *cursor, FxtFile *file)
{
    if (!need(cursor, ARCHITECTURE_SIZE + 2 * BLOCK_HEAD_SIZE))
        return cut_header;
    if (!fxt_recognises(cursor->at, available(cursor)))
        return "not an FxT file";
    bool swapped = cursor->encoding.swapped = !starts_like_fxt(cursor->at, false);
    uint64_t left = load_unsigned(cursor->at + ARCHITECTURE_SIZE, 8, swapped);
    cursor->encoding.word_size = architecture_word_size(cursor->at);
    cursor->at += ARCHITECTURE_SIZE;
    for (uint64_t size = BLOCK_HEAD_SIZE;; size = load_unsigned(cursor->at, 8, swapped)) {
        if (size < BLOCK_HEAD_SIZE || size > left) {
            cursor->header_damaged = true;
            size = left;
        } else if (file && size <= BUFFER_SIZE && need(cursor, (size_t)size))
            note_block(file, load_unsigned(cursor->at + 8, 4, swapped),
                       cursor->at + BLOCK_HEAD_SIZE, (size_t)size - BLOCK_HEAD_SIZE, swapped);
        if (!skip(cursor, size) || !need(cursor, BLOCK_HEAD_SIZE))
            return cut_header;
        left -= size;
        if (left == 0)
            return NULL;
    }
}

static const char *read_header(FxtCursor *cursor, FxtFile *file)
{
    const char *fault = read_info(cursor, file);
    if (fault)
        return fault;
    bool swapped = cursor->encoding.swapped;
    uint64_t type = load_unsigned(cursor->at + 8, 4, swapped);
    if (type == BLOCK_KERNEL_32 || type == BLOCK_KERNEL_64)
        return "an FxT kernel trace, whereas only those of user programs can be read";
    if (type == BLOCK_USER_32 || type == BLOCK_USER_64)
        cursor->encoding.word_size = type == BLOCK_USER_32 ? 4 : 8;
    else if (cursor->encoding.word_size == 0)
        return "the FxT header is corrupt";
    else
        cursor->header_damaged = true;
    cursor->damaged = cursor->header_damaged;
    cursor->event.word_size = cursor->encoding.word_size;
    cursor->declared_end =
        position(cursor) + (int64_t)(load_unsigned(cursor->at, 8, swapped) % FIRST_TIME_MAX);
    cursor->at += BLOCK_HEAD_SIZE;
    return NULL;
}

static const char *cursor_open(FxtCursor *cursor, const FxtFile *known, FxtFile *file,
                               Diagnostics *diag)
{
    static const uint8_t empty[1];
    *cursor = (FxtCursor){.location = input_location(known->input, 0),
                          .at = empty,
                          .fast_end = empty,
                          .end = empty,
                          .buffer = empty,
                          .stream = stream_open(known->input, diag)};
    cursor->exhausted = !cursor->stream;
    if (cursor->stream) {
        cursor->queue = future_queue_new(known->thread_pool);
        cursor->readahead =
            readahead_new(cursor->queue, readahead_fill_from_stream, cursor->stream, BUFFER_SIZE);
    }
    const char *fault = read_header(cursor, file);
    if (fault) {
        cursor->at = cursor->end;
        cursor->exhausted = true;
    }
    return fault && cursor->stream && stream_damage(cursor->stream)
               ? g_intern_string(stream_damage(cursor->stream))
               : fault;
}

static void expect_times_near(FxtCursor *cursor, const FxtFile *file)
{
    int64_t first = cursor->first = file->first;
    cursor->wild_next = file->first_is_wild;
    /* The margin is for slewed clocks. A simulated clock starts at 0, and the header does not bound
     * it. */
    if (file->header_span > 0 && first > SECOND)
        cursor->deadline = first + file->header_span + file->header_span / 1000 + SECOND / 10;
    cursor->earliest = (uint64_t)first - MIN((uint64_t)first, EARLY_MAX);
    cursor->range = LATE_MAX;
    cursor->event.time = cursor->latest = first;
}

typedef struct {
    uint64_t time, thread, tag;
    size_t size; /* of the whole record; 0 if its head is not in the buffer */
} FxtRecordHead;

static FxtRecordHead head_at(const FxtCursor *cursor, const uint8_t *at)
{
    size_t word = cursor->encoding.word_size;
    bool swapped = cursor->encoding.swapped;
    if (cursor->end - at < (ptrdiff_t)(8 + 2 * word) || word == 0)
        return (FxtRecordHead){0};
    uint64_t tag = load_unsigned(at + 8 + word, word, swapped);
    return (FxtRecordHead){.time = load_unsigned(at, 8, swapped),
                           .thread = load_unsigned(at + 8, word, swapped),
                           .tag = tag,
                           .size = 8 + word + word * (size_t)(tag & 0xff)};
}

static bool is_plausible(const FxtCursor *cursor, FxtRecordHead head)
{
    return head.time - cursor->earliest < cursor->range && fxt_tag_plausible(head.tag);
}

static bool is_record(const FxtCursor *cursor, const uint8_t *at, FxtRecordHead head)
{
    return head.size > 0 && is_plausible(cursor, head) && head.size <= (size_t)(cursor->end - at);
}

/* Whether several records in a row, or all up to the end of the file, start at the cursor. The
 * words of a payload can pass for a head, but seldom with a code and with the time of the next. */
static bool looks_like_records(FxtCursor *cursor)
{
    need(cursor, (size_t)RESYNC_RECORDS * RECORD_MAX);
    const uint8_t *at = cursor->at;
    uint64_t time = head_at(cursor, at).time;
    for (int i = 0; i < RESYNC_RECORDS && at < cursor->end; i++) {
        FxtRecordHead head = head_at(cursor, at);
        if (!is_record(cursor, at, head) || head.tag >> 8 == 0 ||
            ABS((int64_t)(head.time - time)) > FLUSH_MAX)
            return false;
        at += head.size;
    }
    return at > cursor->at;
}

/* Moves to the next offset that looks like records. Returns false if the file ends first. */
static bool resynchronise(FxtCursor *cursor)
{
    while (skip(cursor, MAX(cursor->encoding.word_size, 1)))
        if (looks_like_records(cursor))
            return true;
    return false;
}

/* How the times of the next records compare with that of the record at the cursor. */
typedef struct {
    unsigned count;
    bool back, forward; /* one of the first two is a long step away */
    bool confirmed;     /* two in a row are near it */
} FxtLookahead;

static FxtLookahead look_ahead(FxtCursor *cursor, FxtRecordHead own)
{
    need(cursor, LOOKAHEAD_SIZE + RECORD_MAX);
    FxtLookahead lookahead = {0};
    bool was_near = false;
    FxtRecordHead head;
    for (const uint8_t *at = cursor->at + own.size;
         at - cursor->at < LOOKAHEAD_SIZE && is_record(cursor, at, head = head_at(cursor, at));
         at += head.size) {
        int64_t step = (int64_t)(head.time - own.time);
        lookahead.back |= lookahead.count < 2 && step < -STEP_MAX;
        lookahead.forward |= lookahead.count < 2 && step > STEP_MAX;
        lookahead.count++;
        bool near = ABS(step) <= STEP_MAX;
        lookahead.confirmed = near && was_near;
        was_near = near;
        if (lookahead.confirmed)
            break;
    }
    return lookahead;
}

/* The slow path has asked for more than a record, so the buffer ends here only if the file does. */
static bool is_last(const FxtCursor *cursor, FxtRecordHead head)
{
    return cursor->exhausted && available(cursor) == head.size;
}

/* The header is written once, at the first flush or else at the end of the run. */
static bool header_bounds(const FxtCursor *cursor, FxtRecordHead head)
{
    return !cursor->flushed && cursor->deadline >= cursor->event.time && cursor->deadline > 0 &&
           head.tag >> 8 != FXT_FLUSH_START;
}

/* The same as is_wild(), for a record that no other follows. */
static bool is_wild_at_end(const FxtCursor *cursor, FxtRecordHead head, int64_t ahead)
{
    if (header_bounds(cursor, head))
        return (int64_t)head.time > cursor->deadline;
    bool dense = cursor->flushed && head.tag >> 8 != FXT_FLUSH_STOP;
    return ahead >
           CLAMP(cursor->event.time - cursor->first, dense ? STEP_MAX : SPARSE_STEP_MAX, FLUSH_MAX);
}

/* Whether the record at the cursor has a time far from those both before and after it. */
static bool is_wild(FxtCursor *cursor, FxtRecordHead head)
{
    int64_t previous = cursor->event.time;
    int64_t ahead = (int64_t)head.time - MAX(previous, cursor->latest);
    bool behind = previous - (int64_t)head.time > STEP_MAX && cursor->event.code != FXT_FLUSH_STOP;
    if (!behind && is_last(cursor, head))
        return is_wild_at_end(cursor, head, ahead);
    if (!behind && ahead <= (head.tag >> 8 == FXT_FLUSH_STOP ? FLUSH_MAX : STEP_MAX))
        return false;
    FxtLookahead lookahead = look_ahead(cursor, head);
    if (lookahead.count == 0)
        return behind || is_wild_at_end(cursor, head, ahead);
    return !lookahead.confirmed && (behind ? lookahead.forward : lookahead.back);
}

/* libfxt writes its setup and calibration records from one thread, so they are in time order. */
static bool is_late_setup(const FxtCursor *cursor, FxtRecordHead head)
{
    uint64_t code = head.tag >> 8;
    if (code != FXT_SETUP && (code < FXT_CALIBRATE_FIRST || code > FXT_CALIBRATE_LAST))
        return false;
    FxtRecordHead next = head_at(cursor, cursor->at + head.size);
    return next.size > 0 && is_plausible(cursor, next) &&
           (int64_t)next.time >= cursor->event.time &&
           (int64_t)(head.time - next.time) > JITTER_MAX;
}

/* Sets the time of the record at the cursor, and lets the fast path take those near it. A record
 * that takes the slow path only because a block ends must change nothing, since the sizes of blocks
 * depend on the timing of threads. */
static uint64_t settle_time(FxtCursor *cursor, FxtRecordHead head)
{
    bool wild = cursor->wild_next || is_late_setup(cursor, head);
    if (!wild && !is_last(cursor, head) && head.time - cursor->steady < cursor->steady_range)
        return head.time;
    wild = wild || is_wild(cursor, head);
    uint64_t time = wild ? (uint64_t)cursor->event.time : head.time;
    cursor->wild_next = false;
    cursor->damaged |= wild;
    if (wild && cursor->diag)
        diag_add(cursor->diag, DIAG_DAMAGE,
                 &(Location){.path = cursor->location.path,
                             .order = cursor->location.order,
                             .offset = position(cursor)},
                 "a corrupt time, %.*f s from its neighbours; the record is given that of "
                 "its neighbour",
                 ABS((int64_t)(head.time - time)) < STEP_MAX ? 3 : 0,
                 (double)ABS((int64_t)(head.time - time)) / 1e9);
    cursor->latest = MAX(cursor->latest, (int64_t)time);
    cursor->steady = time - MIN(time - cursor->earliest, (uint64_t)STEP_MAX / 2);
    cursor->steady_range =
        MIN((uint64_t)STEP_MAX, cursor->earliest + cursor->range - cursor->steady);
    return time;
}

/* The first record has no predecessor, so its time is rejected if the next two agree with each
 * other. libfxt writes its own first records in one go and from one thread, so a smaller step is
 * allowed between those. */
static void find_first_time(FxtCursor *cursor, FxtFile *file)
{
    need(cursor, (size_t)3 * RECORD_MAX);
    file->first = file->last = (int64_t)head_at(cursor, cursor->at).time;
    FxtRecordHead heads[3];
    const uint8_t *at = cursor->at;
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        heads[i] = head_at(cursor, at);
        if (!is_record(cursor, at, heads[i]))
            return;
        at += heads[i].size;
    }
    bool setup = heads[0].tag >> 8 == FXT_SETUP || heads[1].tag >> 8 == FXT_SETUP;
    int64_t step_max = setup ? SECOND / 2 : STEP_MAX;
    int64_t second = (int64_t)heads[1].time;
    int64_t third = (int64_t)heads[2].time;
    bool early = second - file->first > step_max;
    bool late = file->first - MAX(second, third) > (setup ? JITTER_MAX : (int64_t)EARLY_MAX / 2);
    file->first_is_wild = (early || late) && ABS(third - second) <= step_max;
    if (file->first_is_wild)
        file->first = file->last = second;
}

const char *fxt_open_first(FxtCursor *cursor, FxtFile *file, Diagnostics *diag)
{
    const char *fault = cursor_open(cursor, file, file, diag);
    if (fault)
        return fault;
    file->encoding = cursor->encoding;
    cursor->range = FIRST_TIME_MAX;
    need(cursor, RECORD_MAX);
    if (!is_record(cursor, cursor->at, head_at(cursor, cursor->at))) {
        cursor->damaged = true;
        if (!resynchronise(cursor))
            return "the FxT file has no whole and intact record";
    }
    find_first_time(cursor, file);
    expect_times_near(cursor, file);
    return NULL;
}

void fxt_open(FxtCursor *cursor, const FxtFile *file, Diagnostics *diag)
{
    if (cursor_open(cursor, file, NULL, diag))
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the file changed while it was being read",
                  file->input->path);
    expect_times_near(cursor, file);
    cursor->diag = diag;
    if (cursor->header_damaged)
        diag_add(diag, DIAG_DAMAGE,
                 &(Location){.path = cursor->location.path,
                             .order = cursor->location.order,
                             .offset = NO_OFFSET},
                 "part of the FxT header is corrupt; the records after it are converted");
}

void fxt_close(FxtCursor *cursor)
{
    g_clear_pointer(&cursor->readahead, readahead_free);
    g_clear_pointer(&cursor->queue, future_queue_free);
    g_clear_pointer(&cursor->stream, stream_close);
}

void fxt_file_clear(FxtFile *file)
{
    g_free(file->system);
    g_free(file->host);
    clock_clear(&file->clock);
}

void fxt_widen(FxtEvent *event, FxtEncoding encoding, uint64_t space[FXT_WORDS_MAX])
{
    event->words = event->payload;
    event->word_size = encoding.word_size;
    if (encoding.word_size == 8 && !encoding.swapped)
        return;
    for (size_t i = 0; i < event->count; i++)
        space[i] = load_unsigned(event->payload + i * encoding.word_size, encoding.word_size,
                                 encoding.swapped);
    event->words = (const uint8_t *)space;
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0)
        size--;
    return size == 0;
}

/* Whether zeros have replaced the end of the record at the cursor, and the head after it. */
static bool ends_in_hole(const FxtCursor *cursor, FxtRecordHead head)
{
    const uint8_t *next = cursor->at + head.size;
    int64_t end = position(cursor) + (int64_t)head.size;
    size_t tail = (size_t)(end % SECTOR_SIZE); /* its bytes in the last sector */
    return end != cursor->declared_end && tail > 0 && tail < head.size &&
           cursor->end - next >= FXT_HEAD_SIZE && is_zero(next - tail, tail + FXT_HEAD_SIZE);
}

/* At the end of the file. The records stopped at `cursor->location`, for `cause` if that is not
 * NULL.
 */
static void report_ending(FxtCursor *cursor, const char *cause)
{
    const Location *location = &cursor->location;
    int64_t size = position(cursor);
    bool cut = size < cursor->declared_end || size > location->offset;
    cursor->damaged |= cut || (cursor->stream && stream_damage(cursor->stream));
    Diagnostics *diag = g_steal_pointer(&cursor->diag);
    if (!diag || diag_failed(diag))
        return;
    if (stream_damage(cursor->stream))
        diag_add(diag, DIAG_DAMAGE, location, "%s; converted up to here",
                 stream_damage(cursor->stream));
    else if (cause)
        diag_add(diag, DIAG_DAMAGE, location, "%s from here on; converted up to here", cause);
    else if (cut)
        diag_add(diag, DIAG_DAMAGE, location,
                 "the file is cut short; converted up to here (was the disk full, or a copy "
                 "interrupted?)");
    else if (size > cursor->declared_end && !cursor->header_damaged)
        diag_add(diag, DIAG_WARNING,
                 &(Location){.path = location->path,
                             .order = location->order,
                             .offset = cursor->declared_end},
                 "more records follow than the header counts, as when a run is killed while "
                 "writing; they are converted");
}

/* Moves past bytes that are not a record. Returns false at the end of the file. */
static bool skip_damage(FxtCursor *cursor, FxtRecordHead head, bool torn)
{
    cursor->location.offset = position(cursor);
    const char *cause = NULL;
    if (torn || (head.size > 0 && !is_plausible(cursor, head)))
        cause = torn || head.tag == 0 ? "corrupt (overwritten with zeros)" : "corrupt";
    if (!resynchronise(cursor)) {
        report_ending(cursor, cause);
        return false;
    }
    cursor->damaged = true;
    cursor->wild_next = false;
    if (cursor->diag)
        diag_add(cursor->diag, DIAG_DAMAGE, &cursor->location,
                 "corrupt; skipped %" PRId64 " bytes to the next records%s",
                 position(cursor) - cursor->location.offset,
                 torn || head.tag == 0 ? " (they were overwritten with zeros)" : "");
    if (cursor->on_gap)
        cursor->on_gap(cursor->gap_data);
    return true;
}

bool fxt_next_slow(FxtCursor *cursor)
{
    need(cursor, (size_t)2 * RECORD_MAX);
    FxtRecordHead head = head_at(cursor, cursor->at);
    bool whole = is_record(cursor, cursor->at, head);
    if (!whole || ends_in_hole(cursor, head)) {
        if (!skip_damage(cursor, head, whole))
            return false;
        head = head_at(cursor, cursor->at);
    }
    uint64_t time = settle_time(cursor, head);
    cursor->flushed |= head.tag >> 8 == FXT_FLUSH_START;
    bool native = cursor->encoding.word_size == 8 && !cursor->encoding.swapped;
    if (native && available(cursor) >= RECORD_MAX + FXT_HEAD_SIZE)
        cursor->fast_end = cursor->end - (RECORD_MAX + FXT_HEAD_SIZE);
    fxt_take(cursor, time, head.thread, head.tag, cursor->encoding.word_size);
    fxt_widen(&cursor->event, cursor->encoding, cursor->widened);
    return true;
}
