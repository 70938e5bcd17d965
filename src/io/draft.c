#include "io/draft.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/path.h"

static char *draft_folder(const Draft *draft)
{
    g_autofree char *folder = g_path_get_dirname(draft->target);
    return path_existing(folder);
}

static char *hidden_name(const char *folder)
{
    g_autofree char *unique = g_uuid_string_random();
    return g_strconcat(folder, "/.trace2paje-", unique, NULL);
}

bool draft_create(Draft *draft)
{
    g_autofree char *folder = draft_folder(draft);
    /* Only through /proc can a file without a name be given one. */
    draft->fd = access("/proc/self/fd", X_OK) == 0 ? file_nameless(folder, 0666) : -1;
    if (draft->fd < 0) {
        g_autofree char *hidden = hidden_name(folder);
        draft->fd = open(hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (draft->fd < 0)
            return false;
        draft->hidden = g_steal_pointer(&hidden);
    }
    struct stat older;
    if (stat(draft->target, &older) == 0)
        fchmod(draft->fd, older.st_mode & 0777);
    return true;
}

bool draft_write(Draft *draft, const void *bytes, size_t size)
{
    draft->size += (int64_t)size;
    file_reserve(draft->fd, draft->size, &draft->reserved);
    return file_write(draft->fd, bytes, size, FILE_POSITION);
}

bool draft_skip(Draft *draft, int64_t size)
{
    draft->size += size;
    file_reserve(draft->fd, draft->size, &draft->reserved);
    return lseek(draft->fd, draft->size, SEEK_SET) >= 0;
}

bool draft_name(Draft *draft)
{
    if (draft->hidden)
        return true;
    g_autofree char *folder = draft_folder(draft);
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", draft->fd);
    draft->hidden = hidden_name(folder);
    return linkat(AT_FDCWD, self, AT_FDCWD, draft->hidden, AT_SYMLINK_FOLLOW) == 0;
}

bool draft_finish(Draft *draft, struct timespec *stamp)
{
    struct stat status;
    if (draft->reserved > draft->size && ftruncate(draft->fd, draft->size) != 0)
        return false;
    if (futimens(draft->fd, (struct timespec[]){*stamp, *stamp}) == 0 &&
        stamp->tv_nsec == UTIME_NOW && fstat(draft->fd, &status) == 0)
        *stamp = status.st_mtim;
    return draft_name(draft) && file_close(&draft->fd);
}

static bool draft_swap(const Draft *draft G_GNUC_UNUSED)
{
#ifdef RENAME_EXCHANGE
    return renameat2(AT_FDCWD, draft->hidden, AT_FDCWD, draft->target, RENAME_EXCHANGE) == 0;
#else
    return false;
#endif
}

/* Unlike replacing, swapping can be undone, and takes no longer for a large file. */
bool draft_publish(Draft *draft)
{
    bool older = g_file_test(draft->target, G_FILE_TEST_IS_REGULAR);
    if (older && draft_swap(draft)) {
        draft->state = DRAFT_SWAPPED;
        return true;
    }
    if (rename(draft->hidden, draft->target) != 0)
        return false;
    draft->state = older ? DRAFT_REPLACED : DRAFT_ADDED;
    g_clear_pointer(&draft->hidden, g_free);
    return true;
}

void draft_retract(Draft *draft)
{
    if (draft->state == DRAFT_ADDED)
        unlink(draft->target);
    if (draft->state == DRAFT_SWAPPED)
        rename(draft->hidden, draft->target);
    /* If that failed, the hidden name is all that the older file has. */
    if (draft->state != DRAFT_HIDDEN)
        g_clear_pointer(&draft->hidden, g_free);
}

void draft_discard(Draft *draft)
{
    if (draft->hidden)
        unlink(draft->hidden);
    g_clear_pointer(&draft->hidden, g_free);
}
