#include "io/ahead.h"

#include <string.h>

#include "base/errands.h"

/* A helper reads enough to be worth the call. The owner reads what stays in its cache. */
enum { AHEAD_MOST = 768 << 10 };

struct Ahead {
    Stream *stream;
    Errands *errands;
    Errand errand;
    uint8_t *filling, *used; /* each with room for kept bytes at its start */
    size_t wanted, count;
    const uint8_t *end;
    bool helped; /* last time */
};

static void fill(void *data)
{
    Ahead *ahead = data;
    ahead->count = stream_read(ahead->stream, ahead->filling + AHEAD_LEAST, ahead->wanted);
}

Ahead *ahead_new(Stream *stream, Crew *crew)
{
    Ahead *ahead = g_new(Ahead, 1);
    *ahead = (Ahead){stream,
                     errands_new(crew),
                     {.run = fill, .data = ahead},
                     g_malloc(AHEAD_LEAST + AHEAD_MOST),
                     g_malloc(AHEAD_LEAST + AHEAD_MOST),
                     .wanted = AHEAD_LEAST};
    ahead->end = ahead->used;
    fill(ahead);
    return ahead;
}

void ahead_free(Ahead *ahead)
{
    errands_free(ahead->errands);
    g_free(ahead->filling);
    g_free(ahead->used);
    g_free(ahead);
}

Block ahead_next(Ahead *ahead, size_t kept)
{
    errands_await(ahead->errands, &ahead->errand);
    uint8_t *full = ahead->filling;
    Block block = {memcpy(full + AHEAD_LEAST - kept, ahead->end - kept, kept),
                   full + AHEAD_LEAST + ahead->count, ahead->count < ahead->wanted};
    ahead->filling = ahead->used;
    ahead->used = full;
    ahead->end = block.end;
    ahead->wanted = ahead->helped ? AHEAD_MOST : AHEAD_LEAST;
    if (!block.last)
        ahead->helped = errands_add(ahead->errands, &ahead->errand);
    return block;
}
