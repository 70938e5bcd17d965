#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <unistd.h>

enum { RESERVE_MIN = 1 << 20, RESERVE_MAX = 16 << 20 };

/* Waits on EAGAIN, because launchers such as mpirun may pass non-blocking pipes. */
static bool should_retry(int fd, short event)
{
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event, .revents = 0}, 1, -1) >= 0 ||
               errno == EINTR;
    return errno == EINTR;
}

bool file_write(int fd, const void *data, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        size_t piece = MIN(size - done, WRITE_MAX);
        ssize_t count = offset == FILE_POSITION ? write(fd, rest, piece)
                                                : pwrite(fd, rest, piece, offset + (int64_t)done);
        if (count >= 0)
            done += (size_t)count;
        else if (!should_retry(fd, POLLOUT))
            return false;
    }
    return true;
}

void file_reserve(int fd, int64_t size, int64_t *reserved)
{
    int64_t more = MIN(size / 8, RESERVE_MAX);
    if (size <= *reserved || more < RESERVE_MIN)
        return;
    /* An error is ignored here. If it matters, the write fails too and reports it. */
    (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, size, more);
    *reserved = size + more;
}

ssize_t file_read(int fd, void *data, size_t size, int64_t offset)
{
    size_t done = 0;
    while (done < size) {
        char *rest = (char *)data + done;
        ssize_t count = offset == FILE_POSITION
                            ? read(fd, rest, size - done)
                            : pread(fd, rest, size - done, offset + (int64_t)done);
        if (count == 0)
            break;
        if (count > 0)
            done += (size_t)count;
        else if (!should_retry(fd, POLLIN))
            return -1;
    }
    return (ssize_t)done;
}

bool file_close(int *fd)
{
    bool closed = *fd < 0 || close(*fd) == 0;
    *fd = -1;
    return closed;
}

int file_nameless(const char *directory G_GNUC_UNUSED, mode_t mode G_GNUC_UNUSED)
{
#ifdef O_TMPFILE
    return open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#else
    errno = EOPNOTSUPP;
    return -1;
#endif
}

int file_scratch(const char *directory)
{
    int fd = file_nameless(directory, 0600);
    if (fd >= 0)
        return fd;
    g_autofree char *path = g_build_filename(directory, "trace2paje-XXXXXX", NULL);
    fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0)
        unlink(path);
    return fd;
}
