/* A temporary file that is renamed to its target when it is complete. Where the file system allows,
 * it has no name while it is written, so that even SIGKILL leaves nothing behind. Elsewhere it has
 * a hidden name in the target's directory. Failures set errno. */
#ifndef OUTPUT_TEMP_FILE_H
#define OUTPUT_TEMP_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Initialise as {.target = ..., .fd = -1}. */
typedef struct {
    const char *target; /* absolute; its directory need not exist before temp_file_rename() */
    int fd;
    char *path; /* the hidden name, or NULL */
    int64_t size, reserved;
} TempFile;

/* Opens `fd`. If the target exists, the new file gets its permissions. */
bool temp_file_create(TempFile *file);

bool temp_file_write(TempFile *file, const void *bytes, size_t size);

/* Closes the file, which then has a hidden name. Does nothing if it is already closed. */
bool temp_file_close(TempFile *file);

bool temp_file_rename(TempFile *file);

/* Exchanges the file with its target, where the file system can. It is faster than renaming over
 * the target, which makes ext4 write out the whole file. A second call undoes the first. */
bool temp_file_exchange(const TempFile *file);

/* Removes the hidden name. Leaves `fd` open, since another thread may be writing. */
void temp_file_remove(TempFile *file);

#endif
