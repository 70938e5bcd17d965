#include "input/readahead.h"

#include <string.h>

#include "parallel/future.h"

/* A helper reads enough to be worth the call. The owner reads what stays in its cache. */
enum { READAHEAD_MAX = 768 << 10 };

struct Readahead {
    Stream *stream;
    FutureQueue *future_queue;
    Future future;
    uint8_t *filling, *used; /* each with room for kept bytes at its start */
    size_t wanted, count;
    const uint8_t *end;
    bool helped; /* last time */
};

static void fill(void *data)
{
    Readahead *ahead = data;
    ahead->count = stream_read(ahead->stream, ahead->filling + READAHEAD_MIN, ahead->wanted);
}

Readahead *readahead_new(Stream *stream, ThreadPool *thread_pool)
{
    Readahead *ahead = g_new(Readahead, 1);
    *ahead = (Readahead){.stream = stream,
                         .future_queue = future_queue_new(thread_pool),
                         .future = {.run = fill, .data = ahead},
                         .filling = g_malloc(READAHEAD_MIN + READAHEAD_MAX),
                         .used = g_malloc(READAHEAD_MIN + READAHEAD_MAX),
                         .wanted = READAHEAD_MIN};
    ahead->end = ahead->used;
    fill(ahead);
    return ahead;
}

void readahead_free(Readahead *ahead)
{
    future_queue_free(ahead->future_queue);
    g_free(ahead->filling);
    g_free(ahead->used);
    g_free(ahead);
}

Block readahead_next(Readahead *ahead, size_t kept)
{
    future_wait(ahead->future_queue, &ahead->future);
    uint8_t *full = ahead->filling;
    Block block = {.start = memcpy(full + READAHEAD_MIN - kept, ahead->end - kept, kept),
                   .end = full + READAHEAD_MIN + ahead->count,
                   .last = ahead->count < ahead->wanted};
    ahead->filling = ahead->used;
    ahead->used = full;
    ahead->end = block.end;
    ahead->wanted = ahead->helped ? READAHEAD_MAX : READAHEAD_MIN;
    if (!block.last)
        ahead->helped = future_submit(ahead->future_queue, &ahead->future);
    return block;
}
