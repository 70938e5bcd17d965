#include "read/ftrace/page_reader.h"

/* BLOCK_SIZE is the usual size of a block, unless the blocks of all streams would then exceed
 * BLOCKS_SIZE. A chunk is corrupt if one of its size for each stream would exceed CHUNKS_MAX. */
enum { BLOCK_SIZE = 256 << 10, BLOCKS_SIZE = 4 << 20, CHUNKS_MAX = 1 << 30 };

enum { CHUNK_HEAD_SIZE = 8 };

static void read_pages(DatPageReader *reader, ReadaheadBuffer *block, size_t wanted)
{
    ByteCursor *bytes = &reader->bytes;
    size_t size = (size_t)MIN(wanted, byte_cursor_left(bytes));
    block->offset = bytes->offset - reader->tail;
    block->size =
        source_read(&reader->file->source, readahead_reserve(block, size), size, bytes->offset);
    byte_cursor_skip(bytes, block->size);
    block->last = block->size < size || byte_cursor_left(bytes) == 0;
    reader->truncated = reader->stream->truncated;
}

/* The stream's size and its count of chunks disagree. All chunks within the size have been read. */
static void report_chunk_count(DatPageReader *reader)
{
    reader->truncated = reader->chunks > 0;
    if (reader->queue && !reader->stream->truncated)
        dat_damage(reader->file, reader->stream->offset,
                   "the count of compressed chunks of CPU %u is corrupt; events may be lost",
                   reader->stream->cpu);
}

/* A chunk that cannot be decompressed becomes an empty page with the flag for lost events. */
static void read_chunk(DatPageReader *reader, ReadaheadBuffer *block)
{
    const DatFile *file = reader->file;
    size_t page_size = reader->stream->buffer->page_size;
    uint64_t offset = reader->bytes.offset;
    size_t compressed_size = (size_t)byte_cursor_number(&reader->bytes, 4);
    size_t size = (size_t)byte_cursor_number(&reader->bytes, 4);
    const uint8_t *compressed = dat_take_piece(&reader->bytes, compressed_size);
    reader->truncated = !compressed || size == 0 || size % page_size != 0 ||
                        size > MIN(DAT_PIECE_MAX, CHUNKS_MAX / file->streams->len);
    block->last = reader->truncated || byte_cursor_left(&reader->bytes) < CHUNK_HEAD_SIZE;
    reader->chunks--;
    uint8_t *pages = reader->truncated ? NULL : readahead_reserve(block, size);
    if (pages && file->compression->decompress(pages, size, compressed, compressed_size)) {
        block->size += size;
        if (block->last && reader->chunks != 0)
            report_chunk_count(reader);
        return;
    }
    if (reader->queue && (compressed || !reader->stream->truncated))
        dat_damage(file, offset, "compressed data of CPU %u is corrupt; its events are lost",
                   reader->stream->cpu);
    if (pages) {
        size_t long_size = file->formats.long_size;
        memset(pages, 0, 8 + long_size);
        pages[8 + (file->big_endian ? long_size - 4 : 3)] = DAT_PAGE_LOST >> 24;
        block->size += page_size;
    }
}

static size_t tail_size(const DatStream *stream)
{
    return (size_t)DAT_PAGES_AHEAD * stream->buffer->page_size;
}

static void fill_block(void *data, ReadaheadBuffer *block, bool helped G_GNUC_UNUSED)
{
    DatPageReader *reader = data;
    uint64_t start = reader->bytes.offset;
    size_t page_size = reader->stream->buffer->page_size;
    size_t share = reader->queue ? MIN(BLOCK_SIZE, BLOCKS_SIZE / reader->file->streams->len) : 0;
    size_t wanted = MAX(share / page_size, (size_t)2 * DAT_PAGES_AHEAD) * page_size;
    if (reader->stream->buffer->compressed) {
        block->offset = start;
        do
            read_chunk(reader, block);
        while (!block->last && reader->tail + block->size < wanted);
    } else {
        read_pages(reader, block, wanted);
    }
    reader->tail = tail_size(reader->stream);
    if (reader->queue)
        diag_advance(reader->file->source.diag, reader->bytes.offset - start);
}

void dat_page_reader_init(DatPageReader *reader, const DatFile *file, const DatStream *stream,
                          FutureQueue *queue)
{
    *reader = (DatPageReader){.file = file,
                              .stream = stream,
                              .queue = queue,
                              .bytes = dat_byte_cursor(file, stream->offset, stream->end)};
    if (stream->buffer->compressed)
        reader->chunks = (int64_t)byte_cursor_number(&reader->bytes, 4);
    bool has_no_chunks = stream->buffer->compressed && reader->chunks == 0 &&
                         byte_cursor_left(&reader->bytes) < CHUNK_HEAD_SIZE;
    if (stream->offset == stream->end || has_no_chunks)
        reader->block = (DatBlock){.last = true, .truncated = stream->truncated};
    else
        reader->readahead = readahead_new(queue, fill_block, reader, tail_size(stream));
}

void dat_page_reader_clear(DatPageReader *reader)
{
    g_clear_pointer(&reader->readahead, readahead_free);
    byte_cursor_clear(&reader->bytes);
}

void dat_page_reader_next(DatPageReader *reader)
{
    InputBlock next = readahead_next(reader->readahead, reader->block.size - reader->block.usable);
    size_t size = (size_t)(next.end - next.start);
    /* Only after the last block is it certain that no other thread writes `truncated`. */
    reader->block = (DatBlock){.bytes = next.start,
                               .size = size,
                               .usable = next.last ? size : size - tail_size(reader->stream),
                               .offset = next.offset,
                               .last = next.last,
                               .truncated = next.last && reader->truncated};
}
