/* Gives a stream in blocks. While one is in use, an idle thread reads and unpacks the next. */
#ifndef INPUT_READAHEAD_H
#define INPUT_READAHEAD_H

#include "input/stream.h"
#include "parallel/thread_pool.h"

enum { READAHEAD_MIN = 128 << 10 };

typedef struct Readahead Readahead;

typedef struct {
    const uint8_t *start, *end;
    bool last; /* the stream is the caller's again */
} Block;

Readahead *readahead_new(Stream *stream, ThreadPool *thread_pool);
void readahead_free(Readahead *ahead);

/* The last `kept` bytes of the block before, at most READAHEAD_MIN, and then at least that many new
 * ones unless the stream ends. */
Block readahead_next(Readahead *ahead, size_t kept);

#endif
