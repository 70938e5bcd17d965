/* Buffered reading of a Source at any offset. The reader holds one block of the file, and loads
 * another when a request falls outside it. One thread at a time may use a BlockReader.
 *
 * A decoder whose inner loop must be fast walks from the returned pointer to block_reader_end() by
 * itself, and calls again only when it gets there. */
#ifndef INPUT_BLOCK_READER_H
#define INPUT_BLOCK_READER_H

#include "input/source.h"

typedef struct {
    const Source *source;
    size_t block_size; /* how much to load at once, unless a request needs more */
    uint64_t limit;    /* nothing is loaded from this offset on; the caller may change it */
    /* The current block: */
    uint8_t *bytes;
    uint64_t offset;
    size_t size, capacity;
} BlockReader;

/* Allocates nothing until the first request. */
static inline BlockReader block_reader_open(const Source *source, size_t block_size)
{
    return (BlockReader){.source = source, .block_size = block_size, .limit = source->size};
}

void block_reader_clear(BlockReader *reader);

/* Loads the block that starts at `offset`. Otherwise like block_reader_get(). */
const uint8_t *block_reader_load(BlockReader *reader, uint64_t offset, uint64_t size);

/* Returns the `size` bytes at `offset`, which are valid until the next call. Returns NULL if they
 * are not all there, or after a failed read. */
static inline const uint8_t *block_reader_get(BlockReader *reader, uint64_t offset, uint64_t size)
{
    uint64_t start = offset - reader->offset;
    if (G_LIKELY(start < reader->size && size <= reader->size - start))
        return reader->bytes + start;
    return block_reader_load(reader, offset, size);
}

/* The end of the current block. Call it only after a request has succeeded. */
static inline const uint8_t *block_reader_end(const BlockReader *reader)
{
    return reader->bytes + reader->size;
}

/* The offset in the file of a byte of the current block. */
static inline uint64_t block_reader_offset(const BlockReader *reader, const uint8_t *byte)
{
    return reader->offset + (uint64_t)(byte - reader->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BlockReader, block_reader_clear)

#endif
