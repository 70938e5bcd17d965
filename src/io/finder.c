/* Finds the inputs among the arguments, which a shell's pattern may have mixed with other files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/file.h"
#include "io/finder.h"
#include "io/path.h"
#include "io/stream.h"

/* A file that is not a trace. */
typedef struct {
    char *path;
    Content content;
    bool named;
} Stray;

typedef struct {
    const InputSearch *search;
    GPtrArray *inputs;
    GArray *strays;
    GHashTable *seen; /* device and inode of each file and folder */
} Finder;

static void stray_clear(void *stray)
{
    g_free(((Stray *)stray)->path);
}

static size_t read_pipe(void *data, void *buffer, size_t size)
{
    int *pipe = data;
    ssize_t count = file_read(*pipe, buffer, size, FILE_POSITION);
    if (count < 0)
        file_close(pipe);
    return (size_t)MAX(count, 0);
}

static void finder_add_file(Finder *finder, const char *path, const struct stat *status, bool named)
{
    const InputSearch *search = finder->search;
    Input *input = file_tree_add(search->tree, &(Input){.path = g_strdup(path), .spool = -1});
    if (S_ISREG(status->st_mode)) {
        input->size = (uint64_t)status->st_size;
        input->device = status->st_dev;
        input->inode = status->st_ino;
    } else {
        int pipe = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
        file_tree_spool(search->tree, input, read_pipe, &pipe, search->report);
        if (pipe < 0)
            report_fail(search->report, T2P_ERROR_FAILED, "%s: cannot read", path);
        file_close(&pipe);
    }
    Stray stray = {NULL, CONTENT_NONE, named};
    g_autoptr(Stream) stream = input->size > 0 ? stream_open(input, search->report) : NULL;
    if (stream) {
        uint8_t head[INPUT_HEAD_SIZE];
        size_t length = stream_read(stream, head, sizeof head);
        input->format = named && search->forced ? search->forced : search->recognise(head, length);
        stray.content =
            memchr(head, 0, length) || stream_damage(stream) ? CONTENT_BINARY : CONTENT_TEXT;
    }
    if (input->format) {
        file_tree_mark_input(search->tree, input);
        g_ptr_array_add(finder->inputs, input);
        return;
    }
    stray.path = g_strdup(path);
    g_array_append_val(finder->strays, stray);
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
    g_ptr_array_sort(paths, path_compare);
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
        if (named || (errno != ENOENT && errno != ELOOP))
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

/* What the files of all ranks share: the path less the number that ends it. NULL if none does. */
static char *series_of(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && g_ascii_isdigit(path[length - 1]))
        length--;
    return path[length] ? g_strndup(path, length) : NULL;
}

static void stray_refuse(const Stray *stray, Report *report)
{
    report_fail(report, T2P_ERROR_FAILED, "%s: %s", stray->path,
                stray->content == CONTENT_NONE
                    ? "the file is empty"
                    : "not a trace in a format that this program reads (see --version)");
}

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

/* A file that is named like the traces is that of a process that died before it wrote anything, or
 * whose start is lost. An empty file with a suffix of its own is rather a log. */
static void stray_report(const Stray *stray, unsigned order, GHashTable *all_series,
                         GHashTable *suffixes, Report *report)
{
    Place place = {stray->path, order, NO_OFFSET};
    g_autofree char *series = series_of(stray->path);
    const char *suffix = suffix_of(stray->path);
    bool lost = series && g_hash_table_contains(all_series, series);
    bool log = !lost && *suffix && !g_hash_table_contains(suffixes, suffix);
    if (stray->content == CONTENT_NONE && (lost || stray->named))
        report_add(report, log ? REPORT_WARNING : REPORT_DAMAGE, &place,
                   "the file is empty, and is left out");
    else if (stray->content == CONTENT_TEXT && stray->named)
        report_add(report, REPORT_WARNING, &place,
                   "text, such as a log or an earlier output, and not a trace; it is left out");
    else if (stray->content == CONTENT_BINARY && lost)
        report_add(report, REPORT_DAMAGE, &place,
                   "named like the traces beside it, but does not start like one; it is left out");
    else if (stray->named)
        stray_refuse(stray, report);
}

static void finder_report_strays(const Finder *finder, const char *first_argument)
{
    Report *report = finder->search->report;
    g_autoptr(GHashTable) all_series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) suffixes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < finder->inputs->len; i++) {
        const char *path = ((const Input *)finder->inputs->pdata[i])->path;
        g_hash_table_add(suffixes, (char *)suffix_of(path));
        char *series = series_of(path);
        if (series)
            g_hash_table_add(all_series, series);
    }
    for (guint i = 0; i < finder->strays->len; i++) {
        const Stray *stray = &g_array_index(finder->strays, Stray, i);
        if (finder->inputs->len > 0)
            stray_report(stray, i, all_series, suffixes, report);
        else if (stray->named)
            stray_refuse(stray, report);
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
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(Stray));
    g_array_set_clear_func(strays, stray_clear);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {search, inputs, strays, seen};

    g_auto(GStrv) sorted = g_strdupv(arguments);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, path_compare);
    for (char **path = sorted; *path; path++)
        finder_add(&finder, *path, true);
    finder_report_strays(&finder, sorted[0]);
    if (report_failed(search->report))
        return NULL;

    g_ptr_array_sort(inputs, input_compare);
    for (guint i = 0; i < inputs->len; i++)
        file_tree_number(search->tree, inputs->pdata[i]);
    return g_steal_pointer(&inputs);
}
