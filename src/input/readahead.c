#include "input/readahead.h"

#include <string.h>

/* A helper thread reads enough to be worth the hand-over. The decoder's own thread reads only what
 * stays in its cache. */
enum { READAHEAD_STREAM_MAX = 768 << 10 };

struct Readahead {
    FutureQueue *queue;
    Future future; /* fills `next` */
    ReadaheadFill fill;
    void *data;
    ReadaheadBuffer current, next;
    const uint8_t *end; /* of the current block */
    bool helped;        /* for the coming fill */
    bool found_helper;  /* at the latest submission */
};

static void fill_next(void *data)
{
    Readahead *readahead = data;
    readahead->next.size = 0;
    readahead->fill(readahead->data, &readahead->next, readahead->helped);
}

static void start_fill(Readahead *readahead)
{
    readahead->helped = readahead->found_helper;
    if (readahead->queue)
        readahead->found_helper = future_submit(readahead->queue, &readahead->future);
}

Readahead *readahead_new(FutureQueue *queue, ReadaheadFill fill, void *data, size_t tail_max)
{
    Readahead *readahead = g_new(Readahead, 1);
    *readahead = (Readahead){.queue = queue,
                             .future = {.run = fill_next, .data = readahead},
                             .fill = fill,
                             .data = data,
                             .current = {.tail_max = tail_max},
                             .next = {.tail_max = tail_max}};
    start_fill(readahead);
    return readahead;
}

void readahead_free(Readahead *readahead)
{
    if (readahead->queue)
        future_cancel(readahead->queue, &readahead->future);
    g_free(readahead->current.memory);
    g_free(readahead->next.memory);
    g_free(readahead);
}

InputBlock readahead_next(Readahead *readahead, size_t tail)
{
    if (readahead->queue)
        future_wait(readahead->queue, &readahead->future);
    else
        fill_next(readahead);
    ReadaheadBuffer *filled = &readahead->next;
    uint8_t *end = readahead_reserve(filled, 0);
    uint8_t *start = end - filled->size - tail;
    if (tail > 0)
        memcpy(start, readahead->end - tail, tail);
    InputBlock block = {.start = start, .end = end, .last = filled->last, .offset = filled->offset};

    ReadaheadBuffer used = readahead->current;
    readahead->current = *filled;
    readahead->next = used;
    readahead->end = end;
    if (!block.last)
        start_fill(readahead);
    return block;
}

uint8_t *readahead_reserve(ReadaheadBuffer *buffer, size_t size)
{
    if (!buffer->memory || buffer->size + size > buffer->capacity) {
        buffer->capacity = MAX(buffer->size + size, 1);
        buffer->memory = g_realloc(buffer->memory, buffer->tail_max + buffer->capacity);
    }
    return buffer->memory + buffer->tail_max + buffer->size;
}

void readahead_fill_from_stream(void *stream, ReadaheadBuffer *buffer, bool helped)
{
    size_t wanted = helped ? READAHEAD_STREAM_MAX : READAHEAD_STREAM_MIN;
    buffer->size = stream_read(stream, readahead_reserve(buffer, wanted), wanted);
    buffer->last = buffer->size < wanted;
}
