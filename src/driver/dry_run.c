#include "driver/dry_run.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/lock.h"

struct DryRun {
    pthread_mutex_t mutex;
    Diagnostics *diag;
    const char *tmpdir;
    /* Between dry_run_begin() and dry_run_end(): */
    char *directory;
    Diagnostics *own; /* separate, so that its failures can be reported as those of a trial */
    Outputs *outputs;
};

DryRun *dry_run_new(Diagnostics *diag, const char *tmpdir)
{
    DryRun *dry_run = g_new(DryRun, 1);
    *dry_run = (DryRun){
        .mutex = PTHREAD_MUTEX_INITIALIZER, .diag = diag, .tmpdir = tmpdir, .directory = NULL};
    return dry_run;
}

void dry_run_free(DryRun *dry_run)
{
    g_free(dry_run);
}

Outputs *dry_run_begin(DryRun *dry_run)
{
    LOCK(&dry_run->mutex);
    g_autofree char *directory = g_build_filename(dry_run->tmpdir, "trace2paje-XXXXXX", NULL);
    if (diag_failed(dry_run->diag) || !g_mkdtemp(directory)) {
        diag_fail(dry_run->diag, T2P_ERROR_FAILED,
                  "%s: cannot make a temporary directory there: %s; name another with --tmpdir",
                  dry_run->tmpdir, g_strerror(errno));
        return NULL;
    }
    dry_run->directory = g_steal_pointer(&directory);
    dry_run->own = diag_new(false);
    return dry_run->outputs = outputs_new(dry_run->own, dry_run->directory, NULL);
}

Diagnostics *dry_run_diag(const DryRun *dry_run)
{
    return dry_run->own;
}

/* Returns the size of the largest file. */
static uint64_t remove_all(const char *path)
{
    struct stat status = {0};
    lstat(path, &status);
    uint64_t largest = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    g_autoptr(GDir) entries = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        uint64_t size = remove_all(child);
        largest = MAX(largest, size);
    }
    remove(path);
    return largest;
}

uint64_t dry_run_end(DryRun *dry_run)
{
    LOCK(&dry_run->mutex);
    outputs_commit(dry_run->outputs);
    g_autoptr(GError) error = NULL;
    diag_status(dry_run->own, &error);
    if (error)
        diag_fail(dry_run->diag, T2P_ERROR_FAILED, "%s (in a dry run for --max-size)",
                  error->message);
    g_clear_pointer(&dry_run->outputs, outputs_free);
    diag_free(dry_run->own);
    g_autofree char *directory = dry_run->directory;
    return remove_all(directory);
}

void dry_run_abandon(DryRun *dry_run)
{
    LOCK(&dry_run->mutex);
    if (!dry_run->outputs)
        return;
    outputs_abandon(dry_run->outputs);
    remove_all(dry_run->directory);
}
