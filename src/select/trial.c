#include "select/trial.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/lock.h"

struct Trial {
    pthread_mutex_t mutex;
    Report *report;
    const char *tmpdir;
    /* From its beginning to its end: */
    char *folder;
    Report *own; /* since outputs fail theirs as they are freed */
    Outputs *outputs;
};

Trial *trial_new(Report *report, const char *tmpdir)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){PTHREAD_MUTEX_INITIALIZER, report, tmpdir, .folder = NULL};
    return trial;
}

void trial_free(Trial *trial)
{
    g_free(trial);
}

Outputs *trial_begin(Trial *trial)
{
    LOCK(&trial->mutex);
    g_autofree char *folder = g_build_filename(trial->tmpdir, "trace2paje-XXXXXX", NULL);
    if (report_failed(trial->report) || !g_mkdtemp(folder)) {
        report_fail(trial->report, T2P_ERROR_FAILED,
                    "%s: cannot make a temporary folder there: %s; name another with --tmpdir",
                    trial->tmpdir, g_strerror(errno));
        return NULL;
    }
    trial->folder = g_steal_pointer(&folder);
    trial->own = report_new(false);
    return trial->outputs = outputs_new(trial->own, trial->folder, NULL);
}

Report *trial_report(const Trial *trial)
{
    return trial->own;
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

uint64_t trial_end(Trial *trial)
{
    LOCK(&trial->mutex);
    outputs_commit(trial->outputs);
    g_autoptr(GError) error = NULL;
    report_status(trial->own, &error);
    if (error)
        report_fail(trial->report, T2P_ERROR_FAILED, "%s (in a trial for --max-size)",
                    error->message);
    g_clear_pointer(&trial->outputs, outputs_free);
    report_free(trial->own);
    g_autofree char *folder = trial->folder;
    return remove_all(folder);
}

void trial_abandon(Trial *trial)
{
    LOCK(&trial->mutex);
    if (!trial->outputs)
        return;
    outputs_abandon(trial->outputs);
    remove_all(trial->folder);
}
