/* Gives a stream in blocks. While one is in use, an idle thread reads and unpacks the next. */
#ifndef IO_AHEAD_H
#define IO_AHEAD_H

#include "base/crew.h"
#include "io/stream.h"

enum { AHEAD_LEAST = 128 << 10 };

typedef struct Ahead Ahead;

typedef struct {
    const uint8_t *start, *end;
    bool last; /* the stream is the caller's again */
} Block;

Ahead *ahead_new(Stream *stream, Crew *crew);
void ahead_free(Ahead *ahead);

/* The last `kept` bytes of the block before, at most AHEAD_LEAST, and then at least that many new
 * ones unless the stream ends. */
Block ahead_next(Ahead *ahead, size_t kept);

#endif
