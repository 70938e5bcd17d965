/* Reads the records of a file by their index, through a buffer. */
#ifndef READ_SHARK_WINDOW_H
#define READ_SHARK_WINDOW_H

#include "io/source.h"
#include "read/shark/record.h"

enum { WINDOW_RECORDS = 8192, WINDOW_BEHIND = 8 };

typedef struct {
    const Source *source;
    uint64_t first, count;
    uint8_t bytes[WINDOW_RECORDS * SHARK_RECORD_SIZE];
} Window;

static inline void window_open(Window *window, const Source *source)
{
    if (window->source != source)
        window->count = 0;
    window->source = source;
}

/* What cannot be read comes as empty slots. */
static inline SharkRecord window_record(Window *window, uint64_t index)
{
    if (G_UNLIKELY(index - window->first >= window->count)) {
        window->first = index - MIN(index, WINDOW_BEHIND);
        window->count = WINDOW_RECORDS;
        size_t size = source_read(window->source, window->bytes, sizeof window->bytes,
                                  window->first * SHARK_RECORD_SIZE);
        memset(window->bytes + size, 0, sizeof window->bytes - size);
    }
    return shark_decode(window->bytes + (index - window->first) * SHARK_RECORD_SIZE);
}

static inline Place shark_place(const Source *source, uint64_t index)
{
    return input_place(source->input, (int64_t)(index * SHARK_RECORD_SIZE));
}

#endif
