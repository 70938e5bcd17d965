#include "io/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RETRY_US = 2000 };

struct Claim {
    char *path;
    int fd;
};

/* Network file systems share fcntl()'s locks on files, but no lock on a folder. */
static bool lock(int fd, const Report *report)
{
    while (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) != 0) {
        if ((errno != EAGAIN && errno != EACCES) || report_failed(report))
            return false;
        g_usleep(RETRY_US);
    }
    return true;
}

/* Each holder removes the file, so the one that was waited for may no longer count. */
static bool is_removed(const Claim *claim)
{
    struct stat held, named;
    if (lstat(claim->path, &named) != 0)
        return errno == ENOENT;
    return fstat(claim->fd, &held) != 0 ? errno == ESTALE : held.st_ino != named.st_ino;
}

Claim *claim_take(const char *folder, const Report *report)
{
    Claim claim = {g_build_filename(folder, ".trace2paje-lock", NULL), -1};
    while (!report_failed(report) &&
           (claim.fd = open(claim.path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) >= 0) {
        bool locked = lock(claim.fd, report);
        bool removed = is_removed(&claim);
        /* Without locks, this is a claim all the same: its release removes the file. */
        if (!removed && (locked || !report_failed(report)))
            return g_memdup2(&claim, sizeof claim);
        close(claim.fd);
    }
    g_free(claim.path);
    return NULL;
}

void claim_release(Claim *claim)
{
    if (!claim)
        return;
    unlink(claim->path);
    close(claim->fd);
    g_free(claim->path);
    g_free(claim);
}
