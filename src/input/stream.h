/* Reads an input from its start, undoing any compression. Failures go to the report. */
#ifndef INPUT_STREAM_H
#define INPUT_STREAM_H

#include "input/input.h"

typedef struct Stream Stream;

/* NULL after a failure. */
Stream *stream_open(const Input *input, Diagnostics *diag);
void stream_close(Stream *stream);

/* Gives fewer than `size` bytes only at the end, which a failure anywhere brings forward. */
size_t stream_read(Stream *stream, void *buffer, size_t size);

bool stream_is_compressed(const Stream *stream);

/* These two are only for a stream that is not compressed. */
uint64_t stream_tell(const Stream *stream);
void stream_seek(Stream *stream, uint64_t offset);

/* Why decompression stopped early, or NULL. */
const char *stream_damage(const Stream *stream);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stream, stream_close)

#endif
