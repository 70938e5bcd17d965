#include "output/overwrite.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "input/stream.h"
#include "util/file.h"

enum { HEAD_SIZE = 8192 };

static size_t read_gzip_head(const char *path, off_t size, char *head)
{
    Diagnostics *ignored = diag_new(false);
    Input input = {.path = (char *)path, .size = (uint64_t)size, .spool = -1};
    Stream *stream = stream_open(&input, ignored);
    size_t length = stream ? stream_read(stream, head, HEAD_SIZE) : 0;
    g_clear_pointer(&stream, stream_close);
    diag_free(ignored);
    return length;
}

static size_t read_head(const char *path, off_t size, bool gzip, char *head)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : file_read(fd, head, HEAD_SIZE, 0);
    file_close(&fd);
    if (gzip && length >= 2 && memcmp(head, "\x1f\x8b", 2) == 0)
        return read_gzip_head(path, size, head);
    return (size_t)MAX(length, 0);
}

bool signature_matches(const Signature *signature, const char *path, bool gzip)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    if (status.st_size == 0)
        return true;
    char head[HEAD_SIZE + 1];
    head[read_head(path, status.st_size, gzip, head)] = '\0';
    return g_regex_match_simple(signature->pattern, head,
                                G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_NEWLINE_LF, 0);
}

/* Returns the device and inode as a new string, or NULL unless `path` is a non-empty regular
 * file. */
static char *file_identity(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return NULL;
    return g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

ProtectedFiles *protected_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void protected_files_add(ProtectedFiles *files, const char *path, const char *reason)
{
    char *identity = file_identity(path);
    if (identity)
        g_hash_table_insert(files, identity, (char *)reason);
}

const char *protected_files_find(ProtectedFiles *files, const char *path)
{
    g_autofree char *identity = file_identity(path);
    return identity ? g_hash_table_lookup(files, identity) : NULL;
}
