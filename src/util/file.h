/* Reads and writes on file descriptors that retry until the whole transfer is done. On failure
 * they return false or -1, with errno set. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The most bytes in one write(). For larger writes Linux allocates huge pages of page cache.
 * These are slow to get, since they cannot be made from the pages that the spill file has just
 * freed. */
enum { WRITE_MAX = 256 << 10 };

/* An offset that means the descriptor's current position. Pipes need it. */
#define FILE_POSITION (-1)

bool file_write(int fd, const void *data, size_t size, int64_t offset);

/* Preallocates space ahead of a file that is growing to `size`, which makes writing a third
 * faster on ext4. `*reserved` starts at 0. Call ftruncate() at the end to free the excess. */
void file_reserve(int fd, int64_t size, int64_t *reserved);

/* Returns fewer than `size` bytes only at the end of the file. */
ssize_t file_read(int fd, void *data, size_t size, int64_t offset);

/* Sets `*fd` to -1, even on failure. */
bool file_close(int *fd);

/* Creates an unnamed file in `directory` with O_TMPFILE, so that linkat() can name it later. Not
 * all file systems support this. */
int file_nameless(const char *directory, mode_t mode);

/* Creates a temporary file in `directory`, on any file system, that vanishes when it is closed. */
int file_scratch(const char *directory);

#endif
