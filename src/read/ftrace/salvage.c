#include "read/ftrace/salvage.h"

/* A compressed stream begins with the count of its chunks. */
static void skip_chunks(ByteCursor *bytes)
{
    for (uint64_t count = byte_cursor_number(bytes, 4); count > 0 && !bytes->failed; count--)
        byte_cursor_skip(bytes, 4 + byte_cursor_number(bytes, 4));
}

/* An uncompressed stream ends before the first page whose time is earlier than the one before. */
static void skip_pages(ByteCursor *bytes, size_t page_size)
{
    uint64_t before = 0;
    for (const uint8_t *page; (page = dat_take_piece(bytes, page_size));) {
        uint64_t time = load_u64(page, bytes->swapped);
        if (time < before) {
            bytes->offset -= page_size;
            return;
        }
        before = time;
    }
}

void dat_salvage(DatFile *file, DatBuffer *buffer, uint64_t start, uint64_t end)
{
    size_t page_size = buffer->page_size;
    if (!dat_is_page_size(page_size))
        return;
    for (uint32_t cpu = 0; cpu < DAT_CPUS_MAX && file->streams->len < DAT_STREAMS_MAX; cpu++) {
        start = (start + page_size - 1) / page_size * page_size;
        g_auto(ByteCursor) bytes = dat_byte_cursor(file, start, end);
        if (bytes.offset == bytes.end)
            return;
        if (buffer->compressed)
            skip_chunks(&bytes);
        else
            skip_pages(&bytes, page_size);
        DatStream stream = {.buffer = buffer,
                            .cpu = cpu,
                            .offset = start,
                            .end = bytes.failed ? bytes.end : bytes.offset,
                            .truncated = bytes.failed && end > bytes.end};
        g_array_append_val(file->streams, stream);
        start = stream.end;
    }
}
