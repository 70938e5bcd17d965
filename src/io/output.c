#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/lock.h"
#include "io/file.h"
#include "io/gzip.h"

enum { MAX_LINKS = 40 };

struct Output {
    Report *report;
    char *path;      /* as shown in messages */
    char *target;    /* the file that it names, past any links */
    char *temporary; /* NULL when written directly, or once committed */
    int fd;
    bool compressed;
    Turnstile turnstile;
};

struct Outputs {
    pthread_mutex_t mutex;
    Report *report;
    const char *folder;
    Recogniser recognise;
    GPtrArray *files;
    GPtrArray *made; /* folders, parents first */
};

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) &&
           g_ascii_strcasecmp(path + length - strlen(suffix), suffix) == 0;
}

static bool path_is_stdout(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool path_is_descriptor(const char *path)
{
    return path_is_stdout(path) || strcmp(path, "/dev/stderr") == 0 ||
           g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/");
}

/* The file that writing to `path` would reach, even if it does not exist yet. */
static char *path_resolve(const char *path)
{
    g_autofree char *current = g_strdup(path);
    char *link;
    for (int i = 0; i < MAX_LINKS && (link = g_file_read_link(current, NULL)); i++) {
        g_autofree char *folder = g_path_get_dirname(current);
        g_free(current);
        current = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
        g_free(link);
    }
    g_autofree char *folder = g_path_get_dirname(current);
    g_autofree char *name = g_path_get_basename(current);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

static void output_free(void *data)
{
    Output *output = data;
    if (output->fd >= 0)
        close(output->fd);
    g_free(output->path);
    g_free(output->target);
    g_free(output->temporary);
    g_free(output);
}

Outputs *outputs_new(Report *report, const char *folder, Recogniser recognise)
{
    Outputs *outputs = g_new(Outputs, 1);
    *outputs = (Outputs){PTHREAD_MUTEX_INITIALIZER,
                         report,
                         folder,
                         recognise,
                         g_ptr_array_new_with_free_func(output_free),
                         g_ptr_array_new_with_free_func(g_free)};
    return outputs;
}

void outputs_free(Outputs *outputs)
{
    outputs_abandon(outputs);
    g_ptr_array_unref(outputs->files);
    g_ptr_array_unref(outputs->made);
    g_free(outputs);
}

static void output_fail(const Output *output, int code)
{
    report_fail(output->report, code == EPIPE ? T2P_ERROR_BROKEN_PIPE : T2P_ERROR_FAILED,
                "%s: cannot write: %s", output->path, g_strerror(code));
}

static char *outputs_locate(const Outputs *outputs, const char *path)
{
    if (!outputs->folder || g_path_is_absolute(path) || path_is_descriptor(path))
        return g_strdup(path);
    return g_build_filename(outputs->folder, path, NULL);
}

static bool outputs_make_path(Outputs *outputs, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (strcmp(parent, path) != 0 && !outputs_make_path(outputs, parent))
        return false;
    if (mkdir(path, 0777) == 0) {
        g_ptr_array_add(outputs->made, g_strdup(path));
        return true;
    }
    int code = errno;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    report_fail(outputs->report, T2P_ERROR_FAILED, "%s: cannot make this folder: %s", path,
                g_strerror(code));
    return false;
}

bool outputs_make_folder(Outputs *outputs, const char *path)
{
    g_autofree char *located = outputs_locate(outputs, path);
    LOCK(&outputs->mutex);
    return !report_failed(outputs->report) && outputs_make_path(outputs, located);
}

static bool outputs_may_write(const Outputs *outputs, const Output *output)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        if (strcmp(((Output *)outputs->files->pdata[i])->target, output->target) == 0) {
            report_fail(outputs->report, T2P_ERROR_USAGE, "%s: two outputs have this name",
                        output->path);
            return false;
        }
    }
    if (input_is_trace(output->target, outputs->recognise))
        report_fail(outputs->report, T2P_ERROR_FAILED,
                    "%s: this is a trace, and is not replaced; give -o another name", output->path);
    return !report_failed(outputs->report);
}

static bool outputs_add_temporary(Outputs *outputs, Output *output, const struct stat *older)
{
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *temporary = g_build_filename(folder, ".trace2paje-XXXXXX", NULL);
    if (older && access(output->target, W_OK) != 0)
        return false;
    LOCK(&outputs->mutex);
    if (!report_failed(outputs->report))
        output->fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (output->fd < 0)
        return false;
    if (older)
        fchmod(output->fd, older->st_mode & 0777);
    output->temporary = g_steal_pointer(&temporary);
    g_ptr_array_add(outputs->files, output);
    return true;
}

static bool outputs_add(Outputs *outputs, Output *output, const char *path)
{
    struct stat older;
    bool exists = stat(path, &older) == 0;
    if (path_is_stdout(path))
        output->fd = dup(STDOUT_FILENO);
    else if (path_is_descriptor(path) || (exists && !S_ISREG(older.st_mode)) ||
             g_str_has_suffix(path, "/"))
        output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else
        return outputs_add_temporary(outputs, output, exists ? &older : NULL);
    LOCK(&outputs->mutex);
    if (output->fd >= 0)
        g_ptr_array_add(outputs->files, output);
    return output->fd >= 0;
}

Output *outputs_open(Outputs *outputs, const char *path)
{
    g_autofree char *located = outputs_locate(outputs, path);
    if (strcmp(located, path) != 0 && !outputs_make_folder(outputs, "."))
        return NULL;
    Output *output = g_new(Output, 1);
    *output = (Output){
        .report = outputs->report,
        .path = g_strdup(path_is_stdout(path) ? "standard output" : located),
        .target = path_resolve(path_is_stdout(path) ? "/dev/stdout" : located),
        .fd = -1,
        .compressed = path_has_suffix(path, ".gz"),
        .turnstile = TURNSTILE_INIT,
    };
    if (output->compressed && !gzip_available())
        report_fail(outputs->report, T2P_ERROR_FAILED,
                    "%s: this build lacks libdeflate; write to a pipe into gzip instead", located);
    if (outputs_may_write(outputs, output) && outputs_add(outputs, output, located))
        return output;
    output_fail(output, errno);
    output_free(output);
    return NULL;
}

void outputs_commit(Outputs *outputs)
{
    LOCK(&outputs->mutex);
    /* Network file systems may report a full disk only on closing, so close all first. */
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (close(output->fd) != 0)
            output_fail(output, errno);
        output->fd = -1;
    }
    /* Backwards, so that a file appears after the companions that were opened for it. */
    for (guint i = outputs->files->len; i-- > 0 && !report_failed(outputs->report);) {
        Output *output = outputs->files->pdata[i];
        if (output->temporary && rename(output->temporary, output->target) != 0)
            output_fail(output, errno);
        else
            g_clear_pointer(&output->temporary, g_free);
    }
    if (!report_failed(outputs->report))
        g_ptr_array_set_size(outputs->made, 0);
}

void outputs_abandon(Outputs *outputs)
{
    LOCK(&outputs->mutex);
    report_fail(outputs->report, T2P_ERROR_FAILED, "interrupted");
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (output->temporary)
            unlink(output->temporary);
        g_clear_pointer(&output->temporary, g_free);
    }
    for (guint i = outputs->made->len; i-- > 0;)
        rmdir(outputs->made->pdata[i]);
    g_ptr_array_set_size(outputs->made, 0);
}

/* Compresses outside the turnstile, so that only the writing is done one thread at a time. */
static void output_put(Output *output, const GString *text, Turnstile *turnstile, size_t ticket)
{
    size_t size = report_failed(output->report) ? 0 : text->len;
    g_autofree char *packed = NULL;
    if (output->compressed && size > 0)
        packed = gzip_member(text->str, &size);
    if (turnstile)
        turnstile_enter(turnstile, ticket);
    if (!file_write(output->fd, packed ? packed : text->str, size, FILE_POSITION))
        output_fail(output, errno);
    if (turnstile)
        turnstile_leave(turnstile);
}

void output_write(Output *output, size_t ticket, const GString *text)
{
    output_put(output, text, &output->turnstile, ticket);
}

void output_append(Output *output, const GString *text)
{
    output_put(output, text, NULL, 0);
}
