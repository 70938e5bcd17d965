/* Adds to a ByteCursor what the decoders of HPCToolkit's binary files share: the checks for magic
 * strings, versions and zeroed blocks, and the reporting of damage once for each file. One thread
 * at a time may use an HpcBytes. */
#ifndef READ_HPCTOOLKIT_BYTES_H
#define READ_HPCTOOLKIT_BYTES_H

#include "input/byte_cursor.h"

enum { HPC_SMALL_BLOCK = 4 << 10, HPC_BLOCK = 64 << 10, HPC_VERSION_SIZE = sizeof "01.01" };

typedef struct {
    ByteCursor cursor;
    const Source *source;
    bool quiet;         /* damage is noted, but not reported */
    const char *damage; /* the cause of the first damage that was found, or NULL */
} HpcBytes;

/* `byte_order` is G_BIG_ENDIAN or G_LITTLE_ENDIAN. A file that fits in a block is read only
 * once. */
HpcBytes hpc_bytes_open(const Source *source, int byte_order, size_t block_size);
void hpc_bytes_clear(HpcBytes *bytes);

/* Takes as many bytes as `text` has, and returns whether they equal it. */
bool hpc_take_text(HpcBytes *bytes, const char *text);

/* Seeks to `offset`, and reads an unsigned number of up to 8 bytes. */
uint64_t hpc_number_at(HpcBytes *bytes, uint64_t offset, size_t size);

/* Formats the double that has these bits into `text`, and returns `text`. */
const char *hpc_real_text(char text[G_ASCII_DTOSTR_BUF_SIZE], uint64_t bits);

/* Reports damage at `offset`, unless the file already has some: later damage tends to follow from
 * the first. */
void hpc_damage(HpcBytes *bytes, uint64_t offset, const char *cause);

/* Returns whether the file ends with `text`, and reports damage if it does not. */
bool hpc_check_ending(HpcBytes *bytes, const char *text);

/* Reports a disk block of zeros between `start` and `end`, where the format never has one. */
void hpc_check_zeros(HpcBytes *bytes, uint64_t start, uint64_t end);

/* Reads the version in the header of an .hpcrun or .hpctrace file, such as "01.01", and the letter
 * for the byte order. Returns false if these bytes are something else. */
bool hpc_take_version(HpcBytes *bytes, char version[HPC_VERSION_SIZE]);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HpcBytes, hpc_bytes_clear)

#endif
