/* Reads the records of a file by their index, through a buffer. */
#ifndef READ_SHARK_REEL_H
#define READ_SHARK_REEL_H

#include "input/source.h"
#include "read/shark/record.h"

enum { REEL_RECORDS = 8192, REEL_BEHIND = 8 };

typedef struct {
    const Source *source;
    uint64_t first, count;
    uint8_t bytes[REEL_RECORDS * SHARK_RECORD_SIZE];
} Reel;

static inline void reel_open(Reel *reel, const Source *source)
{
    if (reel->source != source)
        reel->count = 0;
    reel->source = source;
}

/* What cannot be read comes as empty slots. */
static inline SharkRecord reel_record(Reel *reel, uint64_t index)
{
    if (G_UNLIKELY(index - reel->first >= reel->count)) {
        reel->first = index - MIN(index, REEL_BEHIND);
        reel->count = REEL_RECORDS;
        size_t size = source_read(reel->source, reel->bytes, sizeof reel->bytes,
                                  reel->first * SHARK_RECORD_SIZE);
        memset(reel->bytes + size, 0, sizeof reel->bytes - size);
    }
    return shark_decode(reel->bytes + (index - reel->first) * SHARK_RECORD_SIZE);
}

/* Reads a single record, without the buffer. */
static inline SharkRecord shark_record_at(const Source *source, uint64_t index)
{
    uint8_t bytes[SHARK_RECORD_SIZE] = {0};
    source_read(source, bytes, sizeof bytes, index * SHARK_RECORD_SIZE);
    return shark_decode(bytes);
}

static inline Location shark_location(const Source *source, uint64_t index)
{
    return input_location(source->input, (int64_t)(index * SHARK_RECORD_SIZE));
}

#endif
