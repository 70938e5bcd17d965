#include "input/byte_cursor.h"

ByteCursor byte_cursor_of_source(const Source *source, uint64_t offset, uint64_t end, bool swapped,
                                 size_t block_size)
{
    ByteCursor cursor = {.blocks = block_reader_open(source, block_size),
                         .end = MIN(end, source->size),
                         .swapped = swapped};
    cursor.blocks.limit = cursor.end;
    byte_cursor_seek(&cursor, offset);
    return cursor;
}

ByteCursor byte_cursor_of_memory(void *bytes, size_t size, bool swapped)
{
    size = bytes ? size : 0;
    return (ByteCursor){.blocks = {.bytes = bytes, .size = size, .capacity = size},
                        .end = size,
                        .swapped = swapped,
                        .failed = !bytes};
}

void byte_cursor_clear(ByteCursor *cursor)
{
    block_reader_clear(&cursor->blocks);
}

void byte_cursor_seek(ByteCursor *cursor, uint64_t offset)
{
    cursor->failed = offset > cursor->end;
    cursor->offset = MIN(offset, cursor->end);
}

void byte_cursor_skip(ByteCursor *cursor, uint64_t size)
{
    cursor->failed |= size > byte_cursor_left(cursor);
    cursor->offset += cursor->failed ? 0 : size;
}

const uint8_t *byte_cursor_take(ByteCursor *cursor, uint64_t size)
{
    uint64_t offset = cursor->offset;
    byte_cursor_skip(cursor, size);
    if (cursor->failed)
        return NULL;
    BlockReader *blocks = &cursor->blocks;
    const uint8_t *bytes =
        blocks->source ? block_reader_get(blocks, offset, size) : blocks->bytes + offset;
    cursor->failed = !bytes;
    return bytes;
}

uint64_t byte_cursor_number(ByteCursor *cursor, size_t size)
{
    const uint8_t *bytes = byte_cursor_take(cursor, size);
    return bytes ? load_unsigned(bytes, size, cursor->swapped) : 0;
}

char *byte_cursor_string(ByteCursor *cursor, size_t max_length)
{
    GString *text = g_string_new(NULL);
    for (const uint8_t *byte; (byte = byte_cursor_take(cursor, 1)) && *byte;) {
        cursor->failed = text->len == max_length;
        g_string_append_c(text, (char)*byte);
    }
    return g_string_free(g_string_truncate(text, cursor->failed ? 0 : text->len), FALSE);
}
