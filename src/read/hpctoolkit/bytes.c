#include "read/hpctoolkit/bytes.h"

#include <string.h>

HpcBytes hpc_bytes_open(const Source *source, int byte_order, size_t window)
{
    size_t capacity = (size_t)MIN(window, source->size);
    return (HpcBytes){.source = source,
                      .little = byte_order == G_LITTLE_ENDIAN,
                      .window = g_malloc(capacity + 1),
                      .capacity = capacity};
}

void hpc_bytes_clear(HpcBytes *bytes)
{
    g_free(bytes->window);
}

void hpc_seek(HpcBytes *bytes, uint64_t offset)
{
    bytes->overrun = offset > bytes->source->size;
    bytes->at = MIN(offset, bytes->source->size);
}

uint64_t hpc_left(const HpcBytes *bytes)
{
    return bytes->overrun ? 0 : bytes->source->size - bytes->at;
}

void hpc_skip(HpcBytes *bytes, uint64_t size)
{
    if (size > hpc_left(bytes))
        bytes->overrun = true;
    else
        bytes->at += size;
}

const char *hpc_take(HpcBytes *bytes, size_t size)
{
    uint64_t at = bytes->at;
    hpc_skip(bytes, size);
    if (!bytes->overrun && (at < bytes->base || at + size > bytes->base + bytes->filled)) {
        bytes->base = MIN(at, bytes->source->size - bytes->capacity);
        bytes->filled = source_read(bytes->source, bytes->window, bytes->capacity, bytes->base);
        bytes->overrun = at + size > bytes->base + bytes->filled;
    }
    return bytes->overrun ? NULL : (const char *)bytes->window + (at - bytes->base);
}

bool hpc_take_text(HpcBytes *bytes, const char *text)
{
    const char *taken = hpc_take(bytes, strlen(text));
    return taken && memcmp(taken, text, strlen(text)) == 0;
}

uint64_t hpc_number(HpcBytes *bytes, size_t size)
{
    const uint8_t *taken = (const uint8_t *)hpc_take(bytes, size);
    uint64_t number = 0;
    for (size_t i = 0; taken && i < size; i++)
        number = number << 8 | taken[bytes->little ? size - 1 - i : i];
    return number;
}

uint64_t hpc_number_at(HpcBytes *bytes, uint64_t offset, size_t size)
{
    hpc_seek(bytes, offset);
    return hpc_number(bytes, size);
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
    hpc_seek(bytes, bytes->source->size - strlen(text));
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
        hpc_seek(bytes, at);
        const char *block = hpc_take(bytes, size);
        if (!block)
            return;
        if (size >= MIN_ZEROS && memcmp(block, zeros, size) == 0)
            hpc_damage(bytes, at, "a part of the file is overwritten with zeros");
    }
}

bool hpc_take_version(HpcBytes *bytes, char version[HPC_VERSION_SIZE])
{
    const char *text = hpc_take(bytes, HPC_VERSION_SIZE);
    if (!text || text[HPC_VERSION_SIZE - 1] != 'b')
        return false;
    memcpy(version, text, HPC_VERSION_SIZE - 1);
    version[HPC_VERSION_SIZE - 1] = '\0';
    return strspn(version, "0123456789.") == HPC_VERSION_SIZE - 1 && version[2] == '.';
}
