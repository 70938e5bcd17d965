#include "input/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "input/codec.h"
#include "util/file.h"

/* One layer for the stored bytes, and one for each compression: a file may be compressed twice. */
enum { LAYERS_MAX = 4 };

typedef struct {
    Stream *stream;
    Decoder *decoder; /* it reads the layer before; NULL for the stored bytes */

    /* The bytes that were read to detect a codec. layer_read() returns them again first. */
    uint8_t magic[CODEC_MAGIC_SIZE];
    size_t magic_length, magic_taken;
} Layer;

struct Stream {
    const Input *input;
    Diagnostics *diag;
    int fd;
    uint64_t offset; /* in the stored bytes */
    Layer layers[LAYERS_MAX];
    Layer *top;
};

static size_t read_stored(Stream *stream, void *buffer, size_t size)
{
    const Input *input = stream->input;
    size = (size_t)MIN(size, input->size - stream->offset);
    if (diag_failed(stream->diag))
        return 0;
    ssize_t count = file_read(stream->fd, buffer, size, input->start + (int64_t)stream->offset);
    if (count != (ssize_t)size) {
        diag_fail(stream->diag, T2P_ERROR_FAILED, "%s: cannot read: %s", input->path,
                  count < 0 ? g_strerror(errno) : "it shrank while it was being read");
        return 0;
    }
    stream->offset += size;
    diag_advance(stream->diag, size);
    return size;
}

static size_t layer_read(void *data, void *buffer, size_t size)
{
    Layer *layer = data;
    size_t again = MIN(size, layer->magic_length - layer->magic_taken);
    memcpy(buffer, layer->magic + layer->magic_taken, again);
    layer->magic_taken += again;
    char *rest = (char *)buffer + again;
    return again + (layer->decoder ? decoder_read(layer->decoder, rest, size - again)
                                   : read_stored(layer->stream, rest, size - again));
}

static bool add_decoders(Stream *stream)
{
    while (stream->top < stream->layers + LAYERS_MAX - 1) {
        Layer *layer = stream->top;
        layer->magic_length = layer_read(layer, layer->magic, sizeof layer->magic);
        const Codec *codec = codec_detect(layer->magic, layer->magic_length);
        if (!codec)
            break;
        Decoder *decoder = decoder_new(codec, layer_read, layer, stream->input->path, stream->diag);
        if (!decoder)
            return false;
        *++stream->top = (Layer){.stream = stream, .decoder = decoder};
    }
    return true;
}

static Stream *stream_new(const Input *input, Diagnostics *diag)
{
    int fd = input_open(input, diag);
    if (fd < 0)
        return NULL;
    g_autoptr(Stream) stream = g_new(Stream, 1);
    *stream = (Stream){.input = input, .diag = diag, .fd = fd, .top = stream->layers};
    stream->top->stream = stream;
    return add_decoders(stream) ? g_steal_pointer(&stream) : NULL;
}

/* Checks that this process sees the file that another process found, or an equal copy. */
static void verify(const Input *input, Diagnostics *diag)
{
    g_autoptr(Stream) stream = stream_new(input, diag);
    uint8_t head[INPUT_HEAD_SIZE];
    if (stream && input_hash_head(head, stream_read(stream, head, sizeof head)) != input->head_hash)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the file is not the same on all nodes", input->path);
    ((Input *)input)->unverified = false;
}

Stream *stream_open(const Input *input, Diagnostics *diag)
{
    if (input->unverified)
        verify(input, diag);
    return stream_new(input, diag);
}

void stream_close(Stream *stream)
{
    for (Layer *layer = stream->top; layer->decoder; layer--)
        decoder_free(layer->decoder);
    input_check(stream->input, stream->fd, stream->diag);
    close(stream->fd);
    g_free(stream);
}

size_t stream_read(Stream *stream, void *buffer, size_t size)
{
    return layer_read(stream->top, buffer, size);
}

bool stream_is_compressed(const Stream *stream)
{
    return stream->top->decoder != NULL;
}

uint64_t stream_tell(const Stream *stream)
{
    return stream->offset - (stream->layers->magic_length - stream->layers->magic_taken);
}

void stream_seek(Stream *stream, uint64_t offset)
{
    stream->layers->magic_taken = stream->layers->magic_length;
    stream->offset = MIN(offset, stream->input->size);
}

const char *stream_damage(const Stream *stream)
{
    for (const Layer *layer = stream->layers + 1; layer <= stream->top; layer++)
        if (decoder_damage(layer->decoder))
            return decoder_damage(layer->decoder);
    return NULL;
}
