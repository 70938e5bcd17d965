#include "input/block_reader.h"

void block_reader_clear(BlockReader *reader)
{
    g_clear_pointer(&reader->bytes, g_free);
    reader->size = reader->capacity = 0;
}

const uint8_t *block_reader_load(BlockReader *reader, uint64_t offset, uint64_t size)
{
    /* The size is checked first, so that a corrupt length in a file allocates nothing. */
    uint64_t limit = MIN(reader->limit, reader->source->size);
    if (offset > limit || size > limit - offset)
        return NULL;
    size_t wanted = (size_t)MIN(MAX(size, reader->block_size), limit - offset);
    if (!reader->bytes || wanted > reader->capacity) {
        g_free(reader->bytes);
        reader->capacity = MAX(wanted, 1);
        reader->bytes = g_malloc(reader->capacity);
    }
    reader->offset = offset;
    reader->size = source_read(reader->source, reader->bytes, wanted, offset);
    return reader->size >= size ? reader->bytes : NULL;
}
