/* Double buffering for input that is read from start to end. While the decoder works on one block,
 * an idle thread reads and decompresses the next. If no thread is idle, the decoder's own thread
 * does so when it needs the block.
 *
 * A record may straddle two blocks, so each block begins with the tail of the one before. */
#ifndef INPUT_READAHEAD_H
#define INPUT_READAHEAD_H

#include "input/stream.h"
#include "parallel/future.h"

/* The bytes that one call of a ReadaheadFill produces. */
typedef struct {
    uint8_t *memory; /* begins with room for the tail of the block before */
    size_t tail_max, size, capacity;
    bool last;       /* the fill function sets it at the end of the input */
    uint64_t offset; /* free for the fill function to use, such as for a position in the file */
} ReadaheadBuffer;

/* Appends to the empty `buffer`. It may run on any thread, but never on two at once. `helped` says
 * that an idle thread took the last call, so a large block is worth its cost in cache misses. */
typedef void (*ReadaheadFill)(void *data, ReadaheadBuffer *buffer, bool helped);

typedef struct {
    const uint8_t *start; /* of the tail that was kept */
    const uint8_t *end;
    bool last;
    uint64_t offset; /* from the ReadaheadBuffer */
} InputBlock;

typedef struct Readahead Readahead;

/* Starts to fill the first block. With a NULL `queue`, blocks are filled only when they are asked
 * for. Several Readaheads may share a queue, which must outlive them. */
Readahead *readahead_new(FutureQueue *queue, ReadaheadFill fill, void *data, size_t tail_max);
void readahead_free(Readahead *readahead);

/* Returns the last `tail` bytes of the current block, followed by the next block. It must not be
 * called after the last block, at which point the fill function is no longer running. */
InputBlock readahead_next(Readahead *readahead, size_t tail);

/* For a fill function: room for `size` more bytes. It adds what it writes to `buffer->size`. */
uint8_t *readahead_reserve(ReadaheadBuffer *buffer, size_t size);

/* A fill function whose data is a Stream. Every block but the last has at least this many bytes. */
enum { READAHEAD_STREAM_MIN = 128 << 10 };
void readahead_fill_from_stream(void *stream, ReadaheadBuffer *buffer, bool helped);

#endif
