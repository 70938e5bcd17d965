#include "input/codec.h"

#include <errno.h>
#include <string.h>
#ifdef HAVE_LIBARCHIVE
#include <archive.h>
#endif
#ifdef HAVE_ZLIB
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

enum { PACKED_SIZE = 128 << 10 };

/* The limit on decompressed size: this many MiB, plus this multiple of the compressed size. Real
 * traces reach a ratio of about 100. */
enum { UNPACKED_FREE_MIB = 64, UNPACKED_RATIO_MAX = 500 };

typedef struct {
    uint8_t *at;
    size_t left;
} Bytes;

typedef enum {
    STEP_MORE,      /* in the middle of a frame */
    STEP_FRAME_END, /* padding or another frame may follow */
    STEP_END,
    STEP_CUT,
    STEP_CORRUPT,
    STEP_NO_MEMORY
} Step;

typedef struct {
    void *(*create)(void);
    Step (*step)(Decoder *decoder, Bytes *out);
    void (*destroy)(void *state);
} Library;

struct Codec {
    const char *name;
    const char *magic; /* a question mark stands for any byte */
    const char *library_name;
    const Library *library; /* NULL if it is not in this build */
};

struct Decoder {
    const Codec *codec;
    void *state;
    ReadFunction read;
    void *data;
    const char *path;
    Diagnostics *diag;

    uint8_t *buffer;
    Bytes pending;   /* the part of the buffer that has not been decoded */
    bool exhausted;  /* `read` has nothing more */
    uint64_t packed; /* read so far */
    uint64_t trailing_zeros;
    uint64_t unpacked;
    Step last;
};

uint64_t count_trailing_zeros(uint64_t before, const uint8_t *bytes, size_t length)
{
    size_t end = length;
    while (end > 0 && bytes[end - 1] == 0)
        end--;
    return end > 0 ? length - end : before + length;
}

static void refill(Decoder *decoder)
{
    size_t count = decoder->read(decoder->data, decoder->buffer, PACKED_SIZE);
    decoder->pending = (Bytes){.at = decoder->buffer, .left = count};
    decoder->exhausted = count == 0;
    decoder->packed += count;
    decoder->trailing_zeros = count_trailing_zeros(decoder->trailing_zeros, decoder->buffer, count);
}

/* Checks what follows the first `decoded` bytes of the input. Tapes and dd pad a file with
 * zeros, which is accepted. Anything else is taken for a frame whose start is corrupt. */
static Step check_padding(Decoder *decoder, uint64_t decoded)
{
    while (!decoder->exhausted && decoder->packed - decoder->trailing_zeros <= decoded)
        refill(decoder);
    return decoder->packed - decoder->trailing_zeros <= decoded ? STEP_END : STEP_CORRUPT;
}

/* One step of a library that decodes from `pending`, one frame at a time. */
G_GNUC_UNUSED static Step step_frames(Decoder *decoder, Bytes *out,
                                      Step (*decode)(void *state, Bytes *in, Bytes *out))
{
    if (decoder->pending.left == 0)
        refill(decoder);
    if (decoder->last == STEP_FRAME_END && (decoder->exhausted || *decoder->pending.at == 0))
        return check_padding(decoder, decoder->packed - decoder->pending.left);
    size_t room = out->left;
    Step step = decode(decoder->state, &decoder->pending, out);
    return step == STEP_MORE && decoder->exhausted && out->left == room ? STEP_CUT : step;
}

#ifdef HAVE_ZLIB
static void *gzip_create(void)
{
    z_stream *z = g_new0(z_stream, 1);
    if (inflateInit2(z, MAX_WBITS + 16) != Z_OK)
        g_clear_pointer(&z, g_free);
    return z;
}

static Step gzip_decode(void *state, Bytes *in, Bytes *out)
{
    z_stream *z = state;
    z->next_in = in->at;
    z->avail_in = (uInt)in->left;
    z->next_out = out->at;
    z->avail_out = (uInt)out->left;
    int result = inflate(z, Z_NO_FLUSH);
    *in = (Bytes){.at = z->next_in, .left = z->avail_in};
    *out = (Bytes){.at = z->next_out, .left = z->avail_out};
    if (result == Z_STREAM_END)
        return inflateReset(z) == Z_OK ? STEP_FRAME_END : STEP_CORRUPT;
    if (result == Z_MEM_ERROR)
        return STEP_NO_MEMORY;
    return result == Z_OK || result == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}

static Step gzip_step(Decoder *decoder, Bytes *out)
{
    return step_frames(decoder, out, gzip_decode);
}

static void gzip_destroy(void *state)
{
    inflateEnd(state);
    g_free(state);
}

#define ZLIB (&(const Library){.create = gzip_create, .step = gzip_step, .destroy = gzip_destroy})
#else
#define ZLIB NULL
#endif

#ifdef HAVE_ZSTD
static void *zstd_create(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static Step zstd_decode(void *state, Bytes *in, Bytes *out)
{
    ZSTD_inBuffer from = {.src = in->at, .size = in->left};
    ZSTD_outBuffer to = {.dst = out->at, .size = out->left};
    size_t result = ZSTD_decompressStream(state, &to, &from);
    *in = (Bytes){.at = in->at + from.pos, .left = in->left - from.pos};
    *out = (Bytes){.at = out->at + to.pos, .left = out->left - to.pos};
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return STEP_NO_MEMORY;
    if (ZSTD_isError(result))
        return STEP_CORRUPT;
    return result == 0 ? STEP_FRAME_END : STEP_MORE;
}

static Step zstd_step(Decoder *decoder, Bytes *out)
{
    return step_frames(decoder, out, zstd_decode);
}

static void zstd_destroy(void *state)
{
    ZSTD_freeDCtx(state);
}

#define LIBZSTD \
    (&(const Library){.create = zstd_create, .step = zstd_step, .destroy = zstd_destroy})
#else
#define LIBZSTD NULL
#endif

#ifdef HAVE_LIBARCHIVE
static la_ssize_t filter_supply(struct archive *archive G_GNUC_UNUSED, void *data,
                                const void **buffer)
{
    Decoder *decoder = data;
    refill(decoder);
    *buffer = decoder->buffer;
    return (la_ssize_t)decoder->pending.left;
}

static void *filter_create(void)
{
    struct archive *archive = archive_read_new();
    if (archive) {
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_lz4(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
    return archive;
}

static Step filter_error(const Decoder *decoder)
{
    if (archive_errno(decoder->state) == ENOMEM)
        return STEP_NO_MEMORY;
    return decoder->exhausted ? STEP_CUT : STEP_CORRUPT;
}

static Step filter_step(Decoder *decoder, Bytes *out)
{
    struct archive *archive = decoder->state;
    int result = ARCHIVE_OK;
    if (decoder->packed == 0) {
        struct archive_entry *entry;
        result = archive_read_open(archive, decoder, NULL, filter_supply, NULL);
        if (result == ARCHIVE_OK && archive_filter_count(archive) == 1)
            return STEP_CORRUPT; /* no filter accepts the header */
        if (result == ARCHIVE_OK)
            result = archive_read_next_header(archive, &entry);
    }
    la_ssize_t count = result == ARCHIVE_OK    ? archive_read_data(archive, out->at, out->left)
                       : result == ARCHIVE_EOF ? 0
                                               : -1;
    if (count < 0)
        return filter_error(decoder);
    if (count == 0)
        return check_padding(decoder, (uint64_t)archive_filter_bytes(archive, -1));
    *out = (Bytes){.at = out->at + count, .left = out->left - (size_t)count};
    return STEP_MORE;
}

static void filter_destroy(void *state)
{
    archive_read_free(state);
}

#define LIBARCHIVE \
    (&(const Library){.create = filter_create, .step = filter_step, .destroy = filter_destroy})
#else
#define LIBARCHIVE NULL
#endif

static const Codec codecs[] = {
    {.name = "gzip", .magic = "\x1f\x8b\x08", .library_name = "zlib", .library = ZLIB},
    {.name = "zstd", .magic = "\x28\xb5\x2f\xfd", .library_name = "libzstd", .library = LIBZSTD},
    /* A skippable frame, as pzstd writes first. */
    {.name = "zstd", .magic = "?\x2a\x4d\x18", .library_name = "libzstd", .library = LIBZSTD},
    {.name = "xz", .magic = "\3757zXZ", .library_name = "libarchive", .library = LIBARCHIVE},
    {.name = "bzip2", .magic = "BZh?1AY&SY", .library_name = "libarchive", .library = LIBARCHIVE},
    /* A stream without data. */
    {.name = "bzip2", .magic = "BZh?\027rE8P", .library_name = "libarchive", .library = LIBARCHIVE},
    {.name = "lz4", .magic = "\4\"M\30", .library_name = "libarchive", .library = LIBARCHIVE},
};

const Codec *codec_detect(const uint8_t *head, size_t length)
{
    for (const Codec *codec = codecs; codec < codecs + G_N_ELEMENTS(codecs); codec++) {
        const uint8_t *magic = (const uint8_t *)codec->magic;
        size_t i = 0;
        while (i < length && magic[i] && (magic[i] == '?' || magic[i] == head[i]))
            i++;
        if (!magic[i])
            return codec;
    }
    return NULL;
}

bool codec_check_ratio(uint64_t packed, uint64_t unpacked, const char *path, Diagnostics *diag)
{
    if (unpacked <= ((uint64_t)UNPACKED_FREE_MIB << 20) + UNPACKED_RATIO_MAX * packed)
        return true;
    diag_fail(diag, T2P_ERROR_FAILED,
              "%s: it unpacks to more than %d times its size, which is the limit; if it is a "
              "real trace, decompress it first",
              path, UNPACKED_RATIO_MAX);
    return false;
}

static void fail_for_memory(const Decoder *decoder)
{
    diag_fail(decoder->diag, T2P_ERROR_FAILED,
              "%s: not enough memory for the window that it was compressed with; decompress it "
              "first",
              decoder->path);
}

Decoder *decoder_new(const Codec *codec, ReadFunction read, void *data, const char *path,
                     Diagnostics *diag)
{
    if (!codec->library) {
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: this build cannot read %s files; decompress it first, or build "
                  "trace2paje with %s",
                  path, codec->name, codec->library_name);
        return NULL;
    }
    Decoder *decoder = g_new(Decoder, 1);
    *decoder = (Decoder){.codec = codec, .read = read, .data = data, .path = path, .diag = diag};
    decoder->state = codec->library->create();
    if (!decoder->state) {
        fail_for_memory(decoder);
        g_free(decoder);
        return NULL;
    }
    decoder->buffer = g_malloc(PACKED_SIZE);
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    decoder->codec->library->destroy(decoder->state);
    g_free(decoder->buffer);
    g_free(decoder);
}

size_t decoder_read(Decoder *decoder, void *buffer, size_t size)
{
    Bytes out = {.at = buffer, .left = size};
    while (out.left > 0 && decoder->last < STEP_END && !diag_failed(decoder->diag)) {
        size_t room = out.left;
        decoder->last = decoder->codec->library->step(decoder, &out);
        if (decoder->last == STEP_NO_MEMORY)
            fail_for_memory(decoder);
        decoder->unpacked += room - out.left;
        /* Compare with the bytes read so far, not the file's size, so that a refusal comes
         * early. */
        codec_check_ratio(decoder->packed, decoder->unpacked, decoder->path, decoder->diag);
    }
    return size - out.left;
}

const char *decoder_damage(const Decoder *decoder)
{
    return decoder->last == STEP_CUT       ? "the compressed data is cut short"
           : decoder->last == STEP_CORRUPT ? "the compressed data is corrupt"
                                           : NULL;
}
