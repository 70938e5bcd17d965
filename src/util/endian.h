/* Loads unsigned numbers from bytes of any alignment, in either byte order. `swapped` says that the
 * bytes are in the opposite order to this machine's. */
#ifndef UTIL_ENDIAN_H
#define UTIL_ENDIAN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The `swapped` argument for data in a known byte order. */
#define SWAP_IF_LITTLE_ENDIAN_DATA (G_BYTE_ORDER != G_LITTLE_ENDIAN)
#define SWAP_IF_BIG_ENDIAN_DATA (G_BYTE_ORDER != G_BIG_ENDIAN)

static inline bool needs_swap(bool big_endian_data)
{
    return big_endian_data ? SWAP_IF_BIG_ENDIAN_DATA : SWAP_IF_LITTLE_ENDIAN_DATA;
}

static inline uint16_t load_u16(const void *bytes, bool swapped)
{
    uint16_t number;
    memcpy(&number, bytes, sizeof number);
    return swapped ? __builtin_bswap16(number) : number;
}

static inline uint32_t load_u32(const void *bytes, bool swapped)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return swapped ? __builtin_bswap32(number) : number;
}

static inline uint64_t load_u64(const void *bytes, bool swapped)
{
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return swapped ? __builtin_bswap64(number) : number;
}

/* A number of `size` bytes, from 0 to 8. */
static inline uint64_t load_unsigned(const void *bytes, size_t size, bool swapped)
{
    if (size == sizeof(uint32_t))
        return load_u32(bytes, swapped);
    if (size == sizeof(uint64_t))
        return load_u64(bytes, swapped);
    bool big_endian = swapped == SWAP_IF_BIG_ENDIAN_DATA;
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | ((const uint8_t *)bytes)[big_endian ? i : size - 1 - i];
    return number;
}

#endif
