/* Reads the numbers and strings of a trace.dat one after the other, from the file or from memory.
 * Once something does not fit, `failed` is set and all that follows reads as zero or empty. */
#ifndef READ_FTRACE_SCAN_H
#define READ_FTRACE_SCAN_H

#include <string.h>

#include "input/source.h"

enum { DAT_PIECE_MAX = 128 << 20 }; /* of any one table, section or chunk, once unpacked */

typedef struct {
    const Source *source; /* NULL if `held` is all there is */
    uint64_t offset, end;
    bool big_endian, failed;
    uint8_t *held;
    uint64_t held_offset;
    size_t held_size;
} DatScan;

DatScan dat_scan_file(const Source *source, uint64_t offset, uint64_t end, bool big_endian);

/* Takes over `bytes`. If that is NULL, the scan has failed. */
DatScan dat_scan_memory(void *bytes, size_t size, bool big_endian);
void dat_scan_clear(DatScan *scan);

/* Valid until the next call; NULL on failure. */
const uint8_t *dat_scan_bytes(DatScan *scan, uint64_t size);
void dat_scan_skip(DatScan *scan, uint64_t size);
uint64_t dat_scan_number(DatScan *scan, size_t size);

/* These two give a new string: up to a NUL, or after a length of `length_size` bytes. */
char *dat_scan_string(DatScan *scan);
char *dat_scan_text(DatScan *scan, size_t length_size);

/* A scan of the next `size` bytes alone. */
DatScan dat_scan_part(DatScan *scan, uint64_t size);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DatScan, dat_scan_clear)

/* `size` is 1, 2, 4 or 8. */
static inline uint64_t dat_number(const uint8_t *bytes, size_t size, bool big_endian)
{
    if (size == 4) {
        uint32_t number;
        memcpy(&number, bytes, sizeof number);
        return big_endian ? GUINT32_FROM_BE(number) : GUINT32_FROM_LE(number);
    }
    if (size == 8) {
        uint64_t number;
        memcpy(&number, bytes, sizeof number);
        return big_endian ? GUINT64_FROM_BE(number) : GUINT64_FROM_LE(number);
    }
    return size == 1 ? bytes[0] : (uint64_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

#endif
