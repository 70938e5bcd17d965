/* A file on its way to a name. It grows with no name at all where the file system allows, so that
 * even SIGKILL leaves nothing, and elsewhere under a hidden one. Failures set errno. */
#ifndef IO_DRAFT_H
#define IO_DRAFT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef enum { DRAFT_HIDDEN, DRAFT_ADDED, DRAFT_SWAPPED, DRAFT_REPLACED } DraftState;

/* Starts as {target, .fd = -1}. */
typedef struct {
    const char *target; /* absolute; its folder need not exist before draft_finish() */
    int fd;
    char *hidden; /* its name for now, or once swapped that of the older file; may be NULL */
    DraftState state;
    int64_t size, reserved;
} Draft;

/* Opens `fd`, with the permissions of any older file. */
bool draft_create(Draft *draft);

bool draft_write(Draft *draft, const void *bytes, size_t size);

/* Moves on by `size` bytes, which others write. */
bool draft_skip(Draft *draft, int64_t size);

/* Gives it a hidden name, unless it has one. */
bool draft_name(Draft *draft);

/* Closes it under a hidden name. It is dated `stamp`, which the first call sets from UTIME_NOW. */
bool draft_finish(Draft *draft, struct timespec *stamp);

/* Gives it its name in one step. */
bool draft_publish(Draft *draft);

/* Undoes that, unless an older file was replaced on a file system that cannot swap two names. */
void draft_retract(Draft *draft);

/* Removes what is under the hidden name. Leaves `fd` open, since a thread may be writing. */
void draft_discard(Draft *draft);

#endif
