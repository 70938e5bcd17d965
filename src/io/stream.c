#include "io/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#include "io/file.h"

enum { PACKED_SIZE = 128 << 10 };

/* Data may unpack to this many MiB, plus so many times its size. Traces reach about 100 times. */
enum { UNPACKED_FREE_MIB = 64, UNPACKED_RATIO_MOST = 500 };

typedef struct {
    uint8_t *at;
    size_t left;
} Bytes;

typedef enum { STEP_MORE, STEP_FRAME_END, STEP_CORRUPT } Step;

typedef struct {
    const char *name;
    const char *magic;
    void *(*create)(void); /* NULL when the library is not in this build */
    Step (*step)(void *state, Bytes *in, Bytes *out);
    void (*destroy)(void *state);
} Codec;

struct Stream {
    const Input *input;
    Report *report;
    int fd;
    int64_t offset;
    const Codec *codec;
    void *state;
    uint8_t *packed;
    Bytes pending;
    uint64_t unpacked;
    bool in_frame;
    const char *damage;
};

#ifdef HAVE_ZLIB
static void *gzip_create(void)
{
    z_stream *z = g_new0(z_stream, 1);
    if (inflateInit2(z, MAX_WBITS + 16) != Z_OK)
        g_clear_pointer(&z, g_free);
    return z;
}

static Step gzip_step(void *state, Bytes *in, Bytes *out)
{
    z_stream *z = state;
    z->next_in = in->at;
    z->avail_in = (uInt)in->left;
    z->next_out = out->at;
    z->avail_out = (uInt)out->left;
    int result = inflate(z, Z_NO_FLUSH);
    *in = (Bytes){z->next_in, z->avail_in};
    *out = (Bytes){z->next_out, z->avail_out};
    if (result == Z_STREAM_END)
        return inflateReset(z) == Z_OK ? STEP_FRAME_END : STEP_CORRUPT;
    return result == Z_OK || result == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}

static void gzip_destroy(void *state)
{
    inflateEnd(state);
    g_free(state);
}
#define GZIP_FUNCTIONS gzip_create, gzip_step, gzip_destroy
#else
#define GZIP_FUNCTIONS NULL, NULL, NULL
#endif

#ifdef HAVE_ZSTD
static void *zstd_create(void)
{
    return ZSTD_createDStream();
}

static Step zstd_step(void *state, Bytes *in, Bytes *out)
{
    ZSTD_inBuffer from = {in->at, in->left, 0};
    ZSTD_outBuffer to = {out->at, out->left, 0};
    size_t result = ZSTD_decompressStream(state, &to, &from);
    *in = (Bytes){in->at + from.pos, in->left - from.pos};
    *out = (Bytes){out->at + to.pos, out->left - to.pos};
    if (ZSTD_isError(result))
        return STEP_CORRUPT;
    return result == 0 ? STEP_FRAME_END : STEP_MORE;
}

static void zstd_destroy(void *state)
{
    ZSTD_freeDStream(state);
}
#define ZSTD_FUNCTIONS zstd_create, zstd_step, zstd_destroy
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

static const Codec codecs[] = {
    {"gzip", "\x1f\x8b\x08", GZIP_FUNCTIONS},
    {"zstd", "\x28\xb5\x2f\xfd", ZSTD_FUNCTIONS},
    {"zstd", "\x50\x2a\x4d\x18", ZSTD_FUNCTIONS}, /* pzstd starts with a skippable frame */
};

static size_t stream_read_stored(Stream *stream, void *buffer, size_t size)
{
    const Input *input = stream->input;
    size = (size_t)MIN(size, input->size - (uint64_t)stream->offset);
    if (report_failed(stream->report))
        return 0;
    ssize_t count = file_read(stream->fd, buffer, size, input->start + stream->offset);
    if (count != (ssize_t)size) {
        report_fail(stream->report, T2P_ERROR_FAILED, "%s: cannot read: %s", input->path,
                    count < 0 ? g_strerror(errno) : "it shrank while it was being read");
        return 0;
    }
    stream->offset += count;
    report_advance(stream->report, (uint64_t)count);
    return (size_t)count;
}

static bool stream_choose_codec(Stream *stream)
{
    char magic[5] = "";
    stream_read_stored(stream, magic, sizeof magic - 1);
    stream->offset = 0;
    for (const Codec *codec = codecs; codec < codecs + G_N_ELEMENTS(codecs); codec++) {
        if (!g_str_has_prefix(magic, codec->magic))
            continue;
        stream->state = codec->create ? codec->create() : NULL;
        if (!stream->state) {
            report_fail(stream->report, T2P_ERROR_FAILED,
                        "%s: this build cannot read %s files; decompress it first",
                        stream->input->path, codec->name);
            return false;
        }
        stream->codec = codec;
        stream->packed = g_malloc(PACKED_SIZE);
        stream->pending.at = stream->packed;
    }
    return true;
}

Stream *stream_open(const Input *input, Report *report)
{
    int fd = input_open(input, report);
    if (fd < 0)
        return NULL;
    g_autoptr(Stream) stream = g_new(Stream, 1);
    *stream = (Stream){.input = input, .report = report, .fd = fd};
    return stream_choose_codec(stream) ? g_steal_pointer(&stream) : NULL;
}

void stream_close(Stream *stream)
{
    if (stream->codec)
        stream->codec->destroy(stream->state);
    input_check(stream->input, stream->fd, stream->report);
    close(stream->fd);
    g_free(stream->packed);
    g_free(stream);
}

/* Against what has been consumed rather than the file's size, so that the refusal comes early. */
static void stream_limit(Stream *stream)
{
    uint64_t packed = (uint64_t)stream->offset - stream->pending.left;
    if (stream->unpacked > ((uint64_t)UNPACKED_FREE_MIB << 20) + UNPACKED_RATIO_MOST * packed)
        report_fail(stream->report, T2P_ERROR_FAILED,
                    "%s: it unpacks to more than %d times its size, which is the limit; if it is "
                    "a real trace, decompress it first",
                    stream->input->path, UNPACKED_RATIO_MOST);
}

size_t stream_read(Stream *stream, void *buffer, size_t size)
{
    if (!stream->codec)
        return stream_read_stored(stream, buffer, size);
    Bytes out = {buffer, size};
    while (out.left > 0 && !stream->damage && !report_failed(stream->report)) {
        if (stream->pending.left == 0)
            stream->pending =
                (Bytes){stream->packed, stream_read_stored(stream, stream->packed, PACKED_SIZE)};
        bool exhausted = stream->pending.left == 0;
        if (exhausted && !stream->in_frame)
            break;
        size_t room = out.left;
        Step step = stream->codec->step(stream->state, &stream->pending, &out);
        stream->in_frame = step == STEP_MORE;
        stream->unpacked += room - out.left;
        stream_limit(stream);
        if (step == STEP_CORRUPT)
            stream->damage = "the compressed data is corrupt";
        else if (exhausted && stream->in_frame && out.left == room)
            stream->damage = "the compressed data is cut short";
    }
    return size - out.left;
}

bool stream_is_compressed(const Stream *stream)
{
    return stream->codec != NULL;
}

const char *stream_damage(const Stream *stream)
{
    return stream->damage;
}
