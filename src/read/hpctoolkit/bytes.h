/* A bounds-checked cursor on a binary file, which it sees through a window. */
#ifndef READ_HPCTOOLKIT_BYTES_H
#define READ_HPCTOOLKIT_BYTES_H

#include "input/source.h"

enum { HPC_SMALL_WINDOW = 4 << 10, HPC_WINDOW = 64 << 10, HPC_VERSION_SIZE = sizeof "01.01" };

typedef struct {
    const Source *source;
    bool little;        /* endian */
    bool overrun;       /* something past the end was asked for since the last seek */
    bool quiet;         /* about damage */
    const char *damage; /* the first that was found, or NULL */
    uint64_t at;
    uint8_t *window;
    uint64_t base;
    size_t filled, capacity;
} HpcBytes;

HpcBytes hpc_bytes_open(const Source *source, int byte_order, size_t window);
void hpc_bytes_clear(HpcBytes *bytes);

void hpc_seek(HpcBytes *bytes, uint64_t offset);
void hpc_skip(HpcBytes *bytes, uint64_t size);
uint64_t hpc_left(const HpcBytes *bytes);

/* The next `size` bytes, at most a window, until the next call. NULL after an overrun. */
const char *hpc_take(HpcBytes *bytes, size_t size);

/* Takes as many bytes as `text` has. */
bool hpc_take_text(HpcBytes *bytes, const char *text);

/* An unsigned number of up to 8 bytes; 0 after an overrun. */
uint64_t hpc_number(HpcBytes *bytes, size_t size);
uint64_t hpc_number_at(HpcBytes *bytes, uint64_t offset, size_t size);

/* Writes the double with these bits into `text`, and returns that. */
const char *hpc_real_text(char text[G_ASCII_DTOSTR_BUF_SIZE], uint64_t bits);

/* Only the first damage is reported: the rest tends to follow from it. */
void hpc_damage(HpcBytes *bytes, uint64_t offset, const char *cause);

/* Reports a file that does not end with `text`. */
bool hpc_check_ending(HpcBytes *bytes, const char *text);

/* Reports a disk block of zeros between `start` and `end`, where the format never has one. */
void hpc_check_zeros(HpcBytes *bytes, uint64_t start, uint64_t end);

/* Reads the version in the header of an .hpcrun or .hpctrace file, such as "01.01", and the letter
 * for the byte order. False if these bytes are something else. */
bool hpc_take_version(HpcBytes *bytes, char version[HPC_VERSION_SIZE]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HpcBytes, hpc_bytes_clear)

#endif
