#include "read/hpctoolkit/bytes.h"

#include <string.h>

HpcBytes hpc_bytes_open(const Source *source, int byte_order, size_t block_size)
{
    bool swapped = needs_swap(byte_order == G_BIG_ENDIAN);
    HpcBytes bytes = {.cursor = byte_cursor_of_source(source, 0, source->size, swapped, block_size),
                      .source = source};
    if (source->size <= block_size)
        block_reader_load(&bytes.cursor.blocks, 0, source->size);
    return bytes;
}

void hpc_bytes_clear(HpcBytes *bytes)
{
    byte_cursor_clear(&bytes->cursor);
}

bool hpc_take_text(HpcBytes *bytes, const char *text)
{
    const char *taken = (const char *)byte_cursor_take(&bytes->cursor, strlen(text));
    return taken && memcmp(taken, text, strlen(text)) == 0;
}

uint64_t hpc_number_at(HpcBytes *bytes, uint64_t offset, size_t size)
{
    byte_cursor_seek(&bytes->cursor, offset);
    return byte_cursor_number(&bytes->cursor, size);
}

const char *hpc_real_text(char text[G_ASCII_DTOSTR_BUF_SIZE], uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, "%.15g", real);
}

void hpc_damage(HpcBytes *bytes, uint64_t offset, const char *cause)
{
    const Source *source = bytes->source;
    Location location = input_location(source->input, (int64_t)MIN(offset, source->size));
    if (bytes->damage)
        return;
    if (!bytes->quiet)
        diag_add(source->diag, DIAG_DAMAGE, &location, "%s; what can still be read is used", cause);
    bytes->damage = cause;
}

bool hpc_check_ending(HpcBytes *bytes, const char *text)
{
    byte_cursor_seek(&bytes->cursor, bytes->source->size - strlen(text));
    bool whole = hpc_take_text(bytes, text);
    if (!whole)
        hpc_damage(bytes, bytes->source->size, "the file is cut short, or its end is overwritten");
    return whole;
}

void hpc_check_zeros(HpcBytes *bytes, uint64_t start, uint64_t end)
{
    enum { BLOCK_SIZE = 512, MIN_ZEROS = 64 };
    static const char zeros[BLOCK_SIZE];
    /* The range may begin within a block, and be shorter than one. */
    for (uint64_t at = start; at < end && !bytes->damage; at += BLOCK_SIZE - at % BLOCK_SIZE) {
        size_t size = (size_t)MIN(BLOCK_SIZE - at % BLOCK_SIZE, end - at);
        byte_cursor_seek(&bytes->cursor, at);
        const char *block = (const char *)byte_cursor_take(&bytes->cursor, size);
        if (!block)
            return;
        if (size >= MIN_ZEROS && memcmp(block, zeros, size) == 0)
            hpc_damage(bytes, at, "a part of the file is overwritten with zeros");
    }
}

bool hpc_take_version(HpcBytes *bytes, char version[HPC_VERSION_SIZE])
{
    const char *text = (const char *)byte_cursor_take(&bytes->cursor, HPC_VERSION_SIZE);
    if (!text || text[HPC_VERSION_SIZE - 1] != 'b')
        return false;
    memcpy(version, text, HPC_VERSION_SIZE - 1);
    version[HPC_VERSION_SIZE - 1] = '\0';
    return strspn(version, "0123456789.") == HPC_VERSION_SIZE - 1 && version[2] == '.';
}
