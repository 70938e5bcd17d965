#include "read/ftrace/scan.h"

enum { READ_SIZE = 32 << 10, STRING_MAX = 4096 };

DatScan dat_scan_file(const Source *source, uint64_t offset, uint64_t end, bool big_endian)
{
    end = MIN(end, source->size);
    return (DatScan){.source = source,
                     .offset = MIN(offset, end),
                     .end = end,
                     .big_endian = big_endian,
                     .failed = offset > end};
}

DatScan dat_scan_memory(void *bytes, size_t size, bool big_endian)
{
    return (DatScan){.source = NULL,
                     .offset = 0,
                     .end = size,
                     .big_endian = big_endian,
                     .failed = !bytes,
                     .held = bytes,
                     .held_offset = 0,
                     .held_size = size};
}

void dat_scan_clear(DatScan *scan)
{
    g_clear_pointer(&scan->held, g_free);
}

static void refill(DatScan *scan, size_t min)
{
    size_t size = MAX(min, READ_SIZE);
    g_free(scan->held);
    scan->held = g_malloc(size);
    scan->held_offset = scan->offset;
    scan->held_size = source_read(scan->source, scan->held, size, scan->offset);
    scan->failed = scan->held_size < min;
}

const uint8_t *dat_scan_bytes(DatScan *scan, uint64_t size)
{
    scan->failed |= size > scan->end - scan->offset || size > DAT_PIECE_MAX;
    if (!scan->failed && (!scan->held || scan->offset + size > scan->held_offset + scan->held_size))
        refill(scan, (size_t)size);
    if (scan->failed)
        return NULL;
    scan->offset += size;
    return scan->held + (scan->offset - size - scan->held_offset);
}

void dat_scan_skip(DatScan *scan, uint64_t size)
{
    scan->failed |= size > scan->end - scan->offset;
    scan->offset += scan->failed ? 0 : size;
}

uint64_t dat_scan_number(DatScan *scan, size_t size)
{
    const uint8_t *bytes = dat_scan_bytes(scan, size);
    return bytes ? dat_number(bytes, size, scan->big_endian) : 0;
}

char *dat_scan_string(DatScan *scan)
{
    GString *string = g_string_new(NULL);
    for (char c; (c = (char)dat_scan_number(scan, 1));) {
        g_string_append_c(string, c);
        scan->failed = string->len > STRING_MAX;
    }
    return g_string_free(string, FALSE);
}

char *dat_scan_text(DatScan *scan, size_t length_size)
{
    uint64_t length = dat_scan_number(scan, length_size);
    const uint8_t *bytes = dat_scan_bytes(scan, length);
    return bytes ? g_strndup((const char *)bytes, (size_t)length) : g_strdup("");
}

DatScan dat_scan_part(DatScan *scan, uint64_t size)
{
    const uint8_t *bytes = dat_scan_bytes(scan, size);
    void *copy = bytes ? memcpy(g_malloc((size_t)size + 1), bytes, (size_t)size) : NULL;
    return dat_scan_memory(copy, copy ? (size_t)size : 0, scan->big_endian);
}
