#include "output/temp_file.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/path.h"

static char *temp_file_directory(const TempFile *file)
{
    g_autofree char *directory = g_path_get_dirname(file->target);
    return path_existing(directory);
}

static char *hidden_path(const char *directory)
{
    g_autofree char *unique = g_uuid_string_random();
    return g_strconcat(directory, "/.trace2paje-", unique, NULL);
}

bool temp_file_create(TempFile *file)
{
    g_autofree char *directory = temp_file_directory(file);
    /* An unnamed file can be linked into a directory only through /proc. */
    file->fd = access("/proc/self/fd", X_OK) == 0 ? file_nameless(directory, 0666) : -1;
    if (file->fd < 0) {
        g_autofree char *path = hidden_path(directory);
        file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->fd < 0)
            return false;
        file->path = g_steal_pointer(&path);
    }
    struct stat older;
    if (stat(file->target, &older) == 0)
        fchmod(file->fd, older.st_mode & 0777);
    return true;
}

bool temp_file_write(TempFile *file, const void *bytes, size_t size)
{
    file->size += (int64_t)size;
    file_reserve(file->fd, file->size, &file->reserved);
    return file_write(file->fd, bytes, size, FILE_POSITION);
}

static bool temp_file_link(TempFile *file)
{
    g_autofree char *directory = temp_file_directory(file);
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", file->fd);
    file->path = hidden_path(directory);
    return linkat(AT_FDCWD, self, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0;
}

/* Network file systems may report a full disk only on closing. */
bool temp_file_close(TempFile *file)
{
    if (file->fd < 0)
        return true;
    return (file->reserved <= file->size || ftruncate(file->fd, file->size) == 0) &&
           (file->path || temp_file_link(file)) && file_close(&file->fd);
}

bool temp_file_rename(TempFile *file)
{
    if (rename(file->path, file->target) != 0)
        return false;
    g_clear_pointer(&file->path, g_free);
    return true;
}

bool temp_file_exchange(const TempFile *file G_GNUC_UNUSED)
{
#ifdef RENAME_EXCHANGE
    return renameat2(AT_FDCWD, file->path, AT_FDCWD, file->target, RENAME_EXCHANGE) == 0;
#else
    return false;
#endif
}

void temp_file_remove(TempFile *file)
{
    if (file->path)
        unlink(file->path);
    g_clear_pointer(&file->path, g_free);
}
