/* Whole reads and writes on descriptors. On failure these return false or -1 with errno set. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Linux gives a larger write huge pages of cache, which are the slowest to come by: it cannot make
 * them of those that the spill file has just given back. */
enum { WRITE_MAX = 256 << 10 };

/* As an offset: the descriptor's own position, which is all that a pipe has. */
#define FILE_POSITION (-1)

bool file_write(int fd, const void *data, size_t size, int64_t offset);

/* Tells the file system that the file is growing to `size`, which makes writing a third faster on
 * ext4. `reserved` starts at 0. It may take a little more, which ftruncate() gives back. */
void file_reserve(int fd, int64_t size, int64_t *reserved);

/* Fewer than `size` bytes come back only at the end of the file. */
ssize_t file_read(int fd, void *data, size_t size, int64_t offset);

/* Sets `*fd` to -1, even on failure. */
bool file_close(int *fd);

/* A file in `directory` that never had a name, and can be given one. Not all file systems allow it.
 */
int file_nameless(const char *directory, mode_t mode);

/* A file without a name in `directory`, which vanishes when it is closed. */
int file_scratch(const char *directory);

#endif
