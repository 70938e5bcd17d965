/* Decompression of whole files: gzip, zstd, xz, bzip2 and lz4.
 *
 * gzip and zstd do not go through libarchive. Its gzip filter does not verify the checksum, so a
 * corrupt trace would pass for a good one. Its zstd filter refuses the windows that zstd --long
 * asks for. Both are still so in libarchive 3.8. */
#ifndef INPUT_CODEC_H
#define INPUT_CODEC_H

#include "input/input.h"

enum { CODEC_MAGIC_SIZE = 10 };

typedef struct Codec Codec;
typedef struct Decoder Decoder;

/* The codec of data that starts with these bytes, or NULL. */
const Codec *codec_detect(const uint8_t *head, size_t length);

/* Decompresses the bytes that `read` returns. Returns NULL after a failure, whose message names
 * `path`. One thread at a time may use a Decoder. */
Decoder *decoder_new(const Codec *codec, ReadFunction read, void *data, const char *path,
                     Diagnostics *diag);
void decoder_free(Decoder *decoder);

/* Gives fewer than `size` bytes only at the end, at damage, or after a failure. */
size_t decoder_read(Decoder *decoder, void *buffer, size_t size);

/* Why decompression stopped early, or NULL. */
const char *decoder_damage(const Decoder *decoder);

/* Guards against decompression bombs: fails and returns false if `packed` bytes have expanded
 * more than any real trace would. */
bool codec_check_ratio(uint64_t packed, uint64_t unpacked, const char *path, Diagnostics *diag);

/* Updates the count of zero bytes at the end of a stream, which was `before`, for more bytes. */
uint64_t count_trailing_zeros(uint64_t before, const uint8_t *bytes, size_t length);

#endif
