/* The metadata of a trace.dat of version 6 or 7: its tables, its buffers, and the position of each
 * stream. The main thread opens the file. Afterwards one shard at a time may use it, because event
 * formats and kernel symbols are loaded on demand. */
#ifndef READ_FTRACE_FILE_H
#define READ_FTRACE_FILE_H

#include "read/context.h"
#include "read/ftrace/compression.h"
#include "read/ftrace/event_formats.h"
#include "read/ftrace/names.h"
#include "read/ftrace/time_shift.h"

enum { DAT_CPUS_MAX = 1 << 14, DAT_STREAMS_MAX = 1 << 16, DAT_MAGIC_SIZE = 10 };

#define DAT_MAGIC "\027\010Dtracing"

enum { DAT_PIECE_MAX = 128 << 20 }; /* bytes in one table, section or chunk, once decompressed */

/* Recorded times and offsets stay below this, so that no sum overflows. */
#define DAT_TIME_MAX (((int64_t)1 << 62) - 1)
#define DAT_SCALED_MAX 0x1.fp61L

typedef struct {
    char *name;  /* of the ftrace instance; empty for the top-level buffer */
    char *clock; /* empty if the file does not name it */
    uint32_t page_size;
    bool compressed;
    bool scaled;          /* the clock does not count nanoseconds */
    long double tick;     /* in nanoseconds, if scaled */
    long double rounding; /* added before the fraction of a nanosecond is dropped */
    int64_t first_time;   /* of its first event, as recorded; negative if that is not known */
} DatBuffer;

/* The pages of one CPU in one buffer. No two streams overlap. */
typedef struct {
    DatBuffer *buffer;
    uint32_t cpu;
    uint64_t offset, end;
    bool truncated; /* the rest of it is missing, which has been reported */
} DatStream;

typedef struct {
    Source source;
    unsigned version;
    bool big_endian, swapped;
    uint32_t page_size;
    const DatCompression *compression; /* or NULL */
    char *host, *release, *machine;    /* clean text from uname, or NULL */
    char *clock;
    int64_t time_offset;
    bool has_date, has_user_offset; /* where the offset is from: --date or --ts-offset */
    DatTimeShift *time_shift;       /* NULL unless this is the trace of a virtual machine */
    int64_t stop_time; /* the clock after the recording had stopped, as recorded; 0 if unknown */

    /* These three identify the recording. Each is 0 if unknown. */
    uint64_t trace_id, statistics_hash, threads_hash;
    long double cycle; /* in nanoseconds; 0 if unknown */
    bool has_latency_text;
    DatEventFormats formats;
    DatNames names[DAT_TABLES];
    uint64_t symbols; /* the offset of the kernel's symbols; 0 if absent or loaded */
    GPtrArray *buffers;
    GArray *streams; /* in the order of their data */
} DatFile;

/* The result must be freed, but may be used only if diag_failed() is false. */
DatFile *dat_file_open(const ReadContext *context, const Input *input);
void dat_file_free(DatFile *file);

/* Returns a new string such as "Linux trace.dat version 7, zstd, 64-bit little-endian". */
char *dat_file_format(const DatFile *file);

static inline Location dat_location(const DatFile *file, uint64_t offset)
{
    return input_location(file->source.input, (int64_t)MIN(offset, file->source.size));
}

/* Reports damage at `offset`. The other arguments are a format string and its values. */
#define dat_damage(file, offset, ...) \
    do { \
        Location damaged = dat_location(file, (uint64_t)(offset)); \
        diag_add((file)->source.diag, DIAG_DAMAGE, &damaged, __VA_ARGS__); \
    } while (0)

/* A cursor over the bytes of the file from `offset` up to `end`. */
static inline ByteCursor dat_byte_cursor(const DatFile *file, uint64_t offset, uint64_t end)
{
    return byte_cursor_of_source(&file->source, offset, end, file->swapped, 32 << 10);
}

/* Like byte_cursor_take(), but limited, so that a corrupt size in a large file loads nothing. */
static inline const uint8_t *dat_take_piece(ByteCursor *bytes, uint64_t size)
{
    bytes->failed |= size > DAT_PIECE_MAX;
    return byte_cursor_take(bytes, size);
}

static inline bool dat_is_page_size(size_t size)
{
    return size >= 256 && size <= 16 << 20;
}

/* The slow path of dat_time(). */
int64_t dat_convert_time(const DatFile *file, const DatStream *stream, int64_t recorded);

/* A recorded time in nanoseconds, with all of the file's corrections. */
static inline int64_t dat_time(const DatFile *file, const DatStream *stream, int64_t recorded)
{
    if (G_UNLIKELY(stream->buffer->scaled || file->time_shift))
        recorded = dat_convert_time(file, stream, recorded);
    return CLAMP(recorded + file->time_offset, -DAT_TIME_MAX, DAT_TIME_MAX);
}

#endif
