/* Reads the numbers and strings of a binary header or table one after the other, from a Source or
 * from memory, and checks every bound.
 *
 * Once something does not fit, `failed` is set, and all that follows reads as zero or empty until
 * the next seek. So a decoder can read a whole structure, and check once at the end. */
#ifndef INPUT_BYTE_CURSOR_H
#define INPUT_BYTE_CURSOR_H

#include "input/block_reader.h"
#include "util/endian.h"

typedef struct {
    BlockReader blocks; /* it has no source if the cursor reads memory */
    uint64_t offset, end;
    bool swapped; /* see util/endian.h */
    bool failed;
} ByteCursor;

/* Reads from `offset` up to `end`, or to the end of the source if that comes first. */
ByteCursor byte_cursor_of_source(const Source *source, uint64_t offset, uint64_t end, bool swapped,
                                 size_t block_size);

/* Takes ownership of `bytes`. If that is NULL, the cursor starts as failed. */
ByteCursor byte_cursor_of_memory(void *bytes, size_t size, bool swapped);

void byte_cursor_clear(ByteCursor *cursor);

/* Also clears `failed`, unless `offset` is past the end. */
void byte_cursor_seek(ByteCursor *cursor, uint64_t offset);

static inline uint64_t byte_cursor_left(const ByteCursor *cursor)
{
    return cursor->failed ? 0 : cursor->end - cursor->offset;
}

void byte_cursor_skip(ByteCursor *cursor, uint64_t size);

/* The next `size` bytes, which are valid until the next call; or NULL. */
const uint8_t *byte_cursor_take(ByteCursor *cursor, uint64_t size);

/* An unsigned number of up to 8 bytes. */
uint64_t byte_cursor_number(ByteCursor *cursor, size_t size);

/* Reads a NUL-terminated string of at most `max_length` bytes. The caller frees the result. */
char *byte_cursor_string(ByteCursor *cursor, size_t max_length);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ByteCursor, byte_cursor_clear)

#endif
