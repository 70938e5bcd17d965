#include "read/ftrace/salvage.h"

/* A packed stream counts its chunks. */
static void pass_chunks(DatScan *scan)
{
    for (uint64_t count = dat_scan_number(scan, 4); count > 0 && !scan->failed; count--)
        dat_scan_skip(scan, 4 + dat_scan_number(scan, 4));
}

/* The next plain stream starts where time goes back. */
static void pass_pages(DatScan *scan, size_t page_size)
{
    uint64_t before = 0;
    for (const uint8_t *page; (page = dat_scan_bytes(scan, page_size));) {
        uint64_t time = dat_number(page, 8, scan->big_endian);
        if (time < before) {
            scan->offset -= page_size;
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
        g_auto(DatScan) scan = dat_scan_file(&file->source, start, end, file->big_endian);
        if (scan.offset == scan.end)
            return;
        if (buffer->packed)
            pass_chunks(&scan);
        else
            pass_pages(&scan, page_size);
        DatStream stream = {.buffer = buffer,
                            .cpu = cpu,
                            .offset = start,
                            .end = scan.failed ? scan.end : scan.offset,
                            .cut = scan.failed && end > scan.end};
        g_array_append_val(file->streams, stream);
        start = stream.end;
    }
}
