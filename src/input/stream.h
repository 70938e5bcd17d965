/* Reads an input sequentially, and decompresses it if needed. One thread at a time may use a
 * Stream. Failures go to the diagnostics, and the stored bytes that are read count as progress. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/input.h"

typedef struct Stream Stream;

/* NULL after a failure. */
Stream *stream_open(const Input *input, Diagnostics *diag);
void stream_close(Stream *stream);

/* Returns fewer than `size` bytes only at the end, at damage, or once the conversion has failed. */
size_t stream_read(Stream *stream, void *buffer, size_t size);

bool stream_is_compressed(const Stream *stream);

/* These two are only for a stream that is not compressed. */
uint64_t stream_tell(const Stream *stream);
void stream_seek(Stream *stream, uint64_t offset);

/* Why decompression stopped early, or NULL. */
const char *stream_damage(const Stream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_close)

#endif
