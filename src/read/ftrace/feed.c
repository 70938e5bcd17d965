#include "read/ftrace/feed.h"

/* What all streams of a file hold at once: as a rule, and at most if their chunks are huge. */
enum { BLOCK_SIZE = 256 << 10, BLOCKS_SIZE = 4 << 20, CHUNKS_MAX = 1 << 30 };

enum { CHUNK_HEAD_SIZE = 8 };

static uint8_t *block_reserve(DatBlock *block, size_t size)
{
    if (block->size + size > block->capacity) {
        block->capacity = block->size + size;
        block->bytes = g_realloc(block->bytes, block->capacity);
    }
    return block->bytes + block->size;
}

static void read_pages(DatFeed *feed, DatBlock *block, size_t wanted)
{
    DatScan *scan = &feed->scan;
    size_t size = (size_t)MIN(wanted, scan->end - scan->offset);
    block->offset = scan->offset - block->size;
    size_t count = source_read(scan->source, block_reserve(block, size), size, scan->offset);
    block->size += count;
    scan->offset += count;
    block->last = count < size || scan->offset == scan->end;
    block->cut = feed->stream->cut;
}

/* The stream's size and its count of chunks disagree. All chunks within the size have been read. */
static void miscount(const DatFeed *feed, DatBlock *block)
{
    block->cut = feed->chunks > 0;
    if (feed->loader && !feed->stream->cut)
        dat_damage(feed->file, feed->stream->offset,
                   "the count of compressed chunks of CPU %u is corrupt; events may be lost",
                   feed->stream->cpu);
}

/* A chunk that does not unpack becomes an empty page that tells of a loss. */
static void read_chunk(DatFeed *feed, DatBlock *block)
{
    const DatFile *file = feed->file;
    size_t page_size = feed->stream->buffer->page_size;
    uint64_t offset = feed->scan.offset;
    size_t packed_size = (size_t)dat_scan_number(&feed->scan, 4);
    size_t size = (size_t)dat_scan_number(&feed->scan, 4);
    const uint8_t *packed = dat_scan_bytes(&feed->scan, packed_size);
    block->cut = !packed || size == 0 || size % page_size != 0 ||
                 size > MIN(DAT_PIECE_MAX, CHUNKS_MAX / file->streams->len);
    block->last = block->cut || feed->scan.end - feed->scan.offset < CHUNK_HEAD_SIZE;
    feed->chunks--;
    uint8_t *pages = block->cut ? NULL : block_reserve(block, size);
    if (pages && file->packing->unpack(pages, size, packed, packed_size)) {
        block->size += size;
        if (block->last && feed->chunks != 0)
            miscount(feed, block);
        return;
    }
    if (feed->loader && (packed || !feed->stream->cut))
        dat_damage(file, offset, "compressed data of CPU %u is corrupt; its events are lost",
                   feed->stream->cpu);
    if (pages) {
        size_t long_size = file->catalogue.long_size;
        memset(pages, 0, 8 + long_size);
        pages[8 + (file->big_endian ? long_size - 4 : 3)] = DAT_PAGE_LOST >> 24;
        block->size += page_size;
    }
}

static void load(void *data)
{
    DatFeed *feed = data;
    const DatBlock *before = &feed->block;
    DatBlock *block = &feed->ahead;
    size_t page_size = feed->stream->buffer->page_size;
    size_t share = feed->loader ? MIN(BLOCK_SIZE, BLOCKS_SIZE / feed->file->streams->len) : 0;
    size_t wanted = MAX(share / page_size, (size_t)2 * DAT_PAGES_AHEAD) * page_size;
    size_t kept = before->size - before->usable;
    block->size = 0;
    if (kept > 0)
        memcpy(block_reserve(block, kept), before->bytes + before->usable, kept);
    block->size = kept;
    if (feed->stream->buffer->packed) {
        block->offset = feed->scan.offset;
        do
            read_chunk(feed, block);
        while (!block->last && block->size < wanted);
    } else {
        read_pages(feed, block, wanted);
    }
    block->usable = block->size - (block->last ? 0 : DAT_PAGES_AHEAD * page_size);
}

void dat_feed_init(DatFeed *feed, const DatFile *file, const DatStream *stream, FutureQueue *loader)
{
    *feed = (DatFeed){
        .file = file, .stream = stream, .loader = loader, .future = {.run = load, .data = feed}};
    feed->scan = dat_scan_file(&file->source, stream->offset, stream->end, file->big_endian);
    if (stream->buffer->packed)
        feed->chunks = (int64_t)dat_scan_number(&feed->scan, 4);
    feed->block.last =
        stream->offset == stream->end || (stream->buffer->packed && feed->chunks == 0 &&
                                          feed->scan.end - feed->scan.offset < CHUNK_HEAD_SIZE);
    feed->block.cut = stream->cut;
    if (loader && !feed->block.last)
        future_submit(feed->loader, &feed->future);
}

void dat_feed_clear(DatFeed *feed)
{
    g_free(feed->block.bytes);
    g_free(feed->ahead.bytes);
    dat_scan_clear(&feed->scan);
}

void dat_feed_turn(DatFeed *feed)
{
    if (feed->loader)
        future_wait(feed->loader, &feed->future);
    else
        load(feed);
    DatBlock used = feed->block;
    feed->block = feed->ahead;
    feed->ahead = used;
    if (!feed->loader)
        return;
    diag_advance(feed->file->source.diag, feed->scan.offset - feed->block.offset);
    if (!feed->block.last)
        future_submit(feed->loader, &feed->future);
}
