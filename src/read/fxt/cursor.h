/* Decodes an FxT file: 32- or 64-bit, in either byte order.
 *
 * After a header, a record is a 64-bit time, a word of thread id, a word of `code << 8 | n + 1` and
 * n words of payload. Nothing is aligned, and nothing marks where a record starts.
 *
 * A cursor owns its stream and buffers, and one thread at a time may use it. Its event is valid
 * until the next call of fxt_next(). */
#ifndef READ_FXT_CURSOR_H
#define READ_FXT_CURSOR_H

#include <string.h>

#include "input/readahead.h"
#include "read/common/clock.h"
#include "read/fxt/codes.h"
#include "util/endian.h"

enum { FXT_WORDS_MAX = 254, FXT_CODE_MAX = 0xffffff, FXT_HEAD_SIZE = 24 };

typedef struct {
    bool swapped;
    unsigned word_size;
} FxtEncoding;

/* What the prescan has found out about a file. Several threads may read it. */
typedef struct {
    const Input *input;
    ThreadPool *thread_pool;
    FxtEncoding encoding;
    char *system; /* the output of uname, cleaned */
    char *host;
    int64_t started; /* seconds since 1970 */
    int64_t
        header_span; /* nanoseconds from the start to the first write of the file; 0 if unknown */
    int64_t first, last; /* recorded times */
    bool first_is_wild;  /* the first record's own time is corrupt */
    int number;          /* its MPI rank, or else its index among the files */
    char prefix[16];     /* "NUMBER_" before its names, or nothing if it is the only file */
    Clock clock;
} FxtFile;

typedef struct {
    int64_t time; /* as recorded */
    uint64_t thread;
    uint32_t code;
    uint32_t count;
    const uint8_t *payload; /* as in the file */
    const uint8_t *words;   /* as native 64-bit numbers */
    unsigned word_size;
} FxtEvent;

typedef struct {
    FxtEvent event;
    Location location;
    const uint8_t *at;
    const uint8_t *fast_end; /* a native record that starts before this is whole in the buffer */
    const uint8_t *end;
    const uint8_t *buffer;
    int64_t buffer_offset;
    uint64_t earliest; /* the plausible times start here */
    uint64_t range;
    uint64_t steady; /* the times that need no further check start here */
    uint64_t steady_range;
    int64_t latest; /* the latest of the times that had that check */
    int64_t declared_end;
    bool exhausted;
    bool damaged; /* something read so far was cut short or corrupt */
    bool header_damaged;
    bool wild_next;             /* the next record's time is known to be corrupt */
    bool flushed;               /* a flush has been read */
    int64_t first, deadline;    /* the first time, and the latest that the header allows or 0 */
    void (*on_gap)(void *data); /* called where records are lost and others follow; may be NULL */
    void *gap_data;
    FxtEncoding encoding;
    Stream *stream;
    FutureQueue *queue;
    Readahead *readahead;
    Diagnostics *diag; /* for damage; NULL to pass over it in silence */
    uint64_t widened[FXT_WORDS_MAX];
} FxtCursor;

bool fxt_recognises(const uint8_t *head, size_t length);

/* Reads the header into `file`, whose input and thread pool are set, and stops before the first
 * record. Returns why the file has no records to read, or NULL. Close the cursor either way. */
const char *fxt_open_first(FxtCursor *cursor, FxtFile *file, Diagnostics *diag);

/* Opens a file again after the prescan. This time, damage is reported. */
void fxt_open(FxtCursor *cursor, const FxtFile *file, Diagnostics *diag);

void fxt_close(FxtCursor *cursor);
void fxt_file_clear(FxtFile *file);

/* Points `event->words` at its payload's numbers, using `space` if they are not native. */
void fxt_widen(FxtEvent *event, FxtEncoding encoding, uint64_t space[FXT_WORDS_MAX]);

bool fxt_next_slow(FxtCursor *cursor);

static inline bool fxt_tag_plausible(uint64_t tag)
{
    return (tag & 0xff) != 0 && tag >> 8 <= FXT_CODE_MAX;
}

static inline void fxt_take(FxtCursor *cursor, uint64_t time, uint64_t thread, uint64_t tag,
                            size_t word_size)
{
    FxtEvent *event = &cursor->event;
    event->time = (int64_t)time;
    event->thread = thread;
    event->code = (uint32_t)(tag >> 8);
    event->count = (uint32_t)(tag & 0xff) - 1;
    event->words = event->payload = cursor->at + sizeof time + 2 * word_size;
    cursor->location.offset = cursor->buffer_offset + (cursor->at - cursor->buffer);
    cursor->at = event->payload + event->count * word_size;
}

/* Whether a native record may take the fast path: its code is not among libfxt's own, which are
 * 0xfff0 to 0xffff, and the tag of the record after it is not zero. */
static inline bool fxt_is_ordinary(const uint8_t *record)
{
    uint64_t tag = load_u64(record + 16, false);
    const uint8_t *next = record + 16 + (tag & 0xff) * sizeof tag;
    return fxt_tag_plausible(tag) && tag >> 12 != FXT_SETUP >> 4 && load_u64(next + 16, false) != 0;
}

/* Moves `cursor->event` to the next record, in file order. */
static inline bool fxt_next(FxtCursor *cursor)
{
    const uint8_t *at = cursor->at;
    if (G_UNLIKELY(at >= cursor->fast_end ||
                   load_u64(at, false) - cursor->steady >= cursor->steady_range ||
                   !fxt_is_ordinary(at)))
        return fxt_next_slow(cursor);
    fxt_take(cursor, load_u64(at, false), load_u64(at + 8, false), load_u64(at + 16, false),
             sizeof(uint64_t));
    return true;
}

/* A word past the end of the payload reads as 0. */
static inline uint64_t fxt_word(const FxtEvent *event, unsigned index)
{
    return index < event->count ? load_u64(event->words + index * sizeof(uint64_t), false) : 0;
}

/* A word that was a C long. */
static inline int64_t fxt_long(const FxtEvent *event, unsigned index)
{
    uint64_t word = fxt_word(event, index);
    return event->word_size == 4 ? (int32_t)(uint32_t)word : (int64_t)word;
}

/* A word that was a C int. */
static inline int32_t fxt_int(const FxtEvent *event, unsigned index)
{
    return (int32_t)(uint32_t)fxt_word(event, index);
}

/* The string that starts at a word. It may lack a NUL, and junk may follow one. */
static inline const char *fxt_string(const FxtEvent *event, unsigned index, size_t *length)
{
    index = MIN(index, event->count);
    const char *string = (const char *)event->payload + (size_t)index * event->word_size;
    *length = strnlen(string, (size_t)(event->count - index) * event->word_size);
    return string;
}

/* A recorded time as a time of the trace. */
static inline int64_t fxt_time(const FxtFile *file, int64_t recorded)
{
    int64_t time = clock_time(&file->clock, recorded);
    return MAX(time, 0);
}

#endif
