#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/stream.h"

enum { HEAD_SIZE = 4096, COPY_SIZE = 1 << 20 };

typedef struct {
    const InputSearch *search;
    GPtrArray *inputs;
    GPtrArray *empty; /* paths */
    GHashTable *seen; /* device and inode of each file and folder */
} Finder;

static void input_free(void *data)
{
    Input *input = data;
    if (input->spool >= 0)
        close(input->spool);
    g_free(input->path);
    g_free(input);
}

static const void *input_recognise(const Input *input, Recogniser recognise, Report *report)
{
    g_autoptr(Stream) stream = stream_open(input, report);
    uint8_t head[HEAD_SIZE];
    return stream ? recognise(head, stream_read(stream, head, sizeof head)) : NULL;
}

bool input_is_trace(const char *path, Recogniser recognise)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    Report *ignored = report_new(false);
    bool is_trace = input_recognise(&(Input){(char *)path, .spool = -1}, recognise, ignored);
    report_free(ignored);
    return is_trace;
}

/* Readers look ahead and start again, which a pipe does not allow. */
static void input_spool(Input *input, const InputSearch *search)
{
    bool standard = strcmp(input->path, "-") == 0;
    int pipe = standard ? dup(STDIN_FILENO) : open(input->path, O_RDONLY | O_CLOEXEC);
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    input->spool = pipe < 0 ? -1 : file_scratch(search->tmpdir);
    ssize_t count = -1;
    while (input->spool >= 0 && (count = file_read(pipe, buffer, COPY_SIZE, FILE_POSITION)) > 0 &&
           file_write(input->spool, buffer, (size_t)count, FILE_POSITION))
        input->size += (uint64_t)count;
    if (count != 0)
        report_fail(search->report, T2P_ERROR_FAILED, "%s: cannot copy it to %s: %s", input->path,
                    search->tmpdir, g_strerror(errno));
    if (pipe >= 0)
        close(pipe);
}

static void finder_add_file(Finder *finder, const char *path, const struct stat *status, bool named)
{
    const InputSearch *search = finder->search;
    Input *input = g_new(Input, 1);
    *input = (Input){g_strdup(path), .spool = -1};
    if (S_ISREG(status->st_mode))
        input->size = (uint64_t)status->st_size;
    else
        input_spool(input, search);

    if (input->size > 0 && !report_failed(search->report))
        input->format = named && search->forced
                            ? search->forced
                            : input_recognise(input, search->recognise, search->report);
    if (input->format) {
        g_ptr_array_add(finder->inputs, input);
        return;
    }
    if (named && input->size == 0)
        g_ptr_array_add(finder->empty, g_strdup(path));
    else if (named)
        report_fail(search->report, T2P_ERROR_FAILED,
                    "%s: not a trace in a format that this program reads (see --version)", path);
    input_free(input);
}

static int natural_compare(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void finder_add(Finder *finder, const char *path, bool named);

static void finder_add_folder(Finder *finder, const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries) {
        report_fail(finder->search->report, T2P_ERROR_FAILED, "%s: %s", folder, g_strerror(errno));
        return;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, natural_compare);
    for (guint i = 0; i < paths->len; i++)
        finder_add(finder, paths->pdata[i], false);
}

static void finder_add(Finder *finder, const char *path, bool named)
{
    Report *report = finder->search->report;
    struct stat status = {.st_mode = S_IFIFO};
    if (report_failed(report))
        return;
    if (strcmp(path, "-") != 0 && stat(path, &status) != 0) {
        if (named)
            report_fail(report, T2P_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
        return;
    }
    char *identity = g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    if (!g_hash_table_add(finder->seen, identity))
        return;
    if (S_ISDIR(status.st_mode))
        finder_add_folder(finder, path);
    else if (S_ISREG(status.st_mode) || (named && S_ISFIFO(status.st_mode)) ||
             (named && S_ISSOCK(status.st_mode)))
        finder_add_file(finder, path, &status, named);
    else if (named)
        report_fail(report, T2P_ERROR_FAILED, "%s: not a file, a folder or a pipe", path);
}

/* An empty file beside others is a process that died before it wrote anything. */
static void finder_report_gaps(const Finder *finder, const char *first_argument)
{
    Report *report = finder->search->report;
    for (guint i = 0; i < finder->empty->len; i++) {
        const char *path = finder->empty->pdata[i];
        if (finder->inputs->len == 0)
            report_fail(report, T2P_ERROR_FAILED, "%s: the file is empty", path);
        report_add(report, REPORT_DAMAGE, &(Place){path, i, NO_OFFSET},
                   "the file is empty, and is left out");
    }
    if (finder->inputs->len == 0)
        report_fail(report, T2P_ERROR_FAILED, "%s: no trace found in this folder", first_argument);
}

static int input_compare(const void *a, const void *b)
{
    return strverscmp((*(const Input *const *)a)->path, (*(const Input *const *)b)->path);
}

GPtrArray *inputs_find(const InputSearch *search, char **arguments)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(input_free);
    g_autoptr(GPtrArray) empty = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {search, inputs, empty, seen};

    g_auto(GStrv) sorted = g_strdupv(arguments);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, natural_compare);
    for (char **path = sorted; *path; path++)
        finder_add(&finder, *path, true);
    finder_report_gaps(&finder, sorted[0]);
    if (report_failed(search->report))
        return NULL;

    g_ptr_array_sort(inputs, input_compare);
    for (guint i = 0; i < inputs->len; i++)
        ((Input *)inputs->pdata[i])->order = i;
    return g_steal_pointer(&inputs);
}

uint64_t inputs_size(const GPtrArray *inputs)
{
    uint64_t size = 0;
    for (guint i = 0; i < inputs->len; i++)
        size += ((const Input *)inputs->pdata[i])->size;
    return size;
}
