/* All of a trace.dat, version 6 or 7, but its events: the tables, and where each stream lies. */
#ifndef READ_FTRACE_FILE_H
#define READ_FTRACE_FILE_H

#include "driver/conversion.h"
#include "read/ftrace/catalogue.h"
#include "read/ftrace/clock.h"
#include "read/ftrace/names.h"
#include "read/ftrace/unpack.h"

enum { DAT_CPUS_MAX = 1 << 14, DAT_STREAMS_MAX = 1 << 16, DAT_MAGIC_SIZE = 10 };

/* Recorded times and offsets stay below this, so that no sum overflows. */
#define DAT_TIME_MAX (((int64_t)1 << 62) - 1)
#define DAT_SCALED_MAX 0x1.fp61L

typedef struct {
    char *name;  /* empty for the top one */
    char *clock; /* empty if the file does not tell */
    uint32_t page_size;
    bool packed;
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
    bool cut; /* the rest of it is missing, which has been reported */
} DatStream;

typedef struct {
    Source source;
    unsigned version;
    bool big_endian;
    uint32_t page_size;
    const DatPacking *packing;      /* or NULL */
    char *host, *release, *machine; /* clean text from uname, or NULL */
    char *clock;
    int64_t time_offset;
    bool has_date, has_user_offset; /* where the offset is from: --date or --ts-offset */
    DatTimeShift *time_shift;       /* of a guest; else NULL */
    int64_t stop_time; /* the clock after the recording had stopped, as recorded; 0 if unknown */
    uint64_t trace_id, statistics_hash,
        threads_hash;  /* these identify the recording; 0 if unknown */
    long double cycle; /* in nanoseconds, or 0 if the file does not tell */
    bool has_latency_text;
    DatCatalogue catalogue;
    DatNames names[DAT_TABLES];
    uint64_t symbols; /* where they are, until they are read; else 0 */
    GPtrArray *buffers;
    GArray *streams; /* in the order of their data */
} DatFile;

/* Check the report for a failure before using the file. */
DatFile *dat_file_open(T2pConversion *conversion, const Input *input);
void dat_file_free(DatFile *file);

/* Such as "Linux trace.dat version 7, zstd, 64-bit little-endian". The caller frees it. */
char *dat_file_format(const DatFile *file);

#define dat_damage(file, offset, ...) \
    diag_add((file)->source.diag, DIAG_DAMAGE, \
             &(Location){(file)->source.input->path, (file)->source.input->order, \
                         (int64_t)MIN((uint64_t)(offset), (file)->source.size)}, \
             __VA_ARGS__)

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
