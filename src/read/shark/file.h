/* Reads the records of a file by their index. A record that cannot be read is returned as an empty
 * one, whose members are all 0. */
#ifndef READ_SHARK_FILE_H
#define READ_SHARK_FILE_H

#include "input/block_reader.h"
#include "read/shark/record.h"

enum { SHARK_BLOCK_SIZE = 8192 * SHARK_RECORD_SIZE };

/* The blocks hold only whole records, so shark_record_get() needs a single comparison. */
static inline BlockReader shark_blocks_open(const Source *source)
{
    BlockReader blocks = block_reader_open(source, SHARK_BLOCK_SIZE);
    blocks.limit -= blocks.limit % SHARK_RECORD_SIZE;
    return blocks;
}

static inline SharkRecord shark_record_get(BlockReader *blocks, uint64_t index)
{
    uint64_t offset = index * SHARK_RECORD_SIZE;
    if (G_UNLIKELY(offset - blocks->offset >= blocks->size) &&
        !block_reader_load(blocks, offset, SHARK_RECORD_SIZE))
        return (SharkRecord){0};
    return shark_decode(blocks->bytes + (offset - blocks->offset));
}

/* Reads a single record without loading a block. */
static inline SharkRecord shark_record_at(const Source *source, uint64_t index)
{
    uint8_t bytes[SHARK_RECORD_SIZE] = {0};
    source_read(source, bytes, sizeof bytes, index * SHARK_RECORD_SIZE);
    return shark_decode(bytes);
}

/* Like shark_record_get(), but keeps the current block if the record lies outside it. */
static inline SharkRecord shark_record_peek(BlockReader *blocks, uint64_t index)
{
    bool loaded = index * SHARK_RECORD_SIZE - blocks->offset < blocks->size;
    return loaded ? shark_record_get(blocks, index) : shark_record_at(blocks->source, index);
}

static inline Location shark_location(const Source *source, uint64_t index)
{
    return input_location(source->input, (int64_t)(index * SHARK_RECORD_SIZE));
}

#endif
