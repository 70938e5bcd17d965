/* Walks the arguments, directories and archives, and looks at the head of each file. */
#include "input/discovery.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "input/archive.h"
#include "input/candidate.h"
#include "input/directory.h"
#include "input/stream.h"
#include "util/file.h"
#include "util/path.h"

enum { ARCHIVE_DEPTH_MAX = 4 };

/* A format's FileNames, compiled. */
typedef struct {
    const void *format;
    GRegex *members, *side_files;
    bool identify, resynchronises;
} NameRule;

typedef struct {
    const InputSearch *search;
    char *working_directory;
    bool several_arguments; /* a shell glob may then have matched backups and the like */
    GArray *rules;
    GStringChunk *strings;
    GPtrArray *candidates;          /* owns the Candidates of the next three arrays */
    GPtrArray *traces, *strays;     /* strays are the files that are neither traces nor archives */
    GPtrArray *archives;            /* that hold a trace */
    GHashTable *visited;            /* the device and inode of directories and pipes */
    GHashTable *paths;              /* of the files on disk that have been seen */
    GQueue links;                   /* paths of symbolic links that are still to be followed */
    const char *unreadable_archive; /* the error, if no trace is found */
} Discovery;

static GRegex *compile_name(const char *pattern)
{
    if (!pattern)
        return NULL;
    g_autofree char *anchored = g_strdup_printf("/(?:%s)$", pattern);
    return g_regex_new(anchored, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

static void name_rule_clear(void *data)
{
    NameRule *rule = data;
    g_clear_pointer(&rule->members, g_regex_unref);
    g_clear_pointer(&rule->side_files, g_regex_unref);
}

static GArray *name_rules_new(const InputSearch *search)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(NameRule));
    g_array_set_clear_func(rules, name_rule_clear);
    FileNames names;
    for (const void *format; (format = search->format_at(rules->len, &names));) {
        NameRule rule = {.format = format,
                         .members = compile_name(names.members),
                         .side_files = compile_name(names.side_files),
                         .identify = names.identify,
                         .resynchronises = names.resynchronises};
        g_array_append_val(rules, rule);
    }
    return rules;
}

static const char *intern(Discovery *discovery, char *owned)
{
    const char *interned = g_string_chunk_insert_const(discovery->strings, owned);
    g_free(owned);
    return interned;
}

static const char *match_name(Discovery *discovery, const GRegex *regex, const char *path)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, path, 0, &match))
        return NULL;
    return intern(discovery, g_match_info_fetch(match, 0));
}

static char *shape_of(const char *path)
{
    GString *shape = g_string_new(NULL);
    for (; *path; path++)
        if (!g_ascii_isdigit(path[0]) || !g_ascii_isdigit(path[1]))
            g_string_append_c(shape, g_ascii_isdigit(*path) ? '0' : *path);
    return g_string_free(shape, FALSE);
}

static void examine_name(Discovery *discovery, Candidate *file)
{
    g_autofree char *absolute = path_normalize(file->input->path, discovery->working_directory);
    file->plain_path = intern(discovery, path_plain(absolute));
    file->directory = intern(discovery, g_path_get_dirname(absolute));
    file->shape = intern(discovery, shape_of(file->plain_path));
    for (guint i = 0; i < discovery->rules->len && !file->own_name; i++) {
        const NameRule *rule = &g_array_index(discovery->rules, NameRule, i);
        if (file->input->format && file->input->format != rule->format)
            continue;
        const char *member = match_name(discovery, rule->members, file->plain_path);
        file->own_name =
            member ? member : match_name(discovery, rule->side_files, file->plain_path);
        file->name_format = file->own_name ? rule->format : NULL;
        file->is_side_file = file->own_name && !member;
        file->name_identifies = rule->identify;
        file->resynchronises = rule->resynchronises;
    }
}

static Appearance appearance_of(const uint8_t *head, size_t length)
{
    if (length == 0)
        return SEEMS_EMPTY;
    if (head[0] == 0 && memcmp(head, head + 1, length - 1) == 0)
        return SEEMS_ZEROS;
    return memchr(head, 0, length) ? SEEMS_BINARY : SEEMS_TEXT;
}

/* Returns the format that the head is recognised as, or NULL. */
static const void *examine_head(const InputSearch *search, Candidate *file)
{
    file->appearance = SEEMS_EMPTY;
    g_autoptr(Stream) stream = file->input->size ? stream_open(file->input, search->diag) : NULL;
    if (!stream)
        return NULL;
    uint8_t head[INPUT_HEAD_SIZE];
    size_t length = file->head_length = stream_read(stream, head, sizeof head);
    memcpy(file->prefix, head, MIN(length, sizeof file->prefix));
    file->input->head_hash = input_hash_head(head, length);
    file->compressed = stream_is_compressed(stream);
    file->damage = stream_damage(stream);
    file->appearance = file->damage ? SEEMS_BINARY : appearance_of(head, length);
    /* A format without a magic number might recognise the first member of an archive. */
    return length > 0 && !archive_has_magic(head, length) ? search->recognise(head, length) : NULL;
}

static Candidate *candidate_new(Discovery *discovery, Input *input, bool named)
{
    Candidate *file = g_new(Candidate, 1);
    *file = (Candidate){.input = input, .named = named};
    g_ptr_array_add(discovery->candidates, file);
    return file;
}

static void add_file(Discovery *discovery, Input *input, bool named);

/* Returns false if the file is not an archive. */
static bool add_archive(Discovery *discovery, Candidate *file)
{
    const InputSearch *search = discovery->search;
    const Input *input = file->input;
    unsigned depth = 0;
    for (const Input *outer = input->archive; outer; outer = outer->archive)
        depth++;
    g_autoptr(ArchiveContents) contents = archive_contents_read(input, search->tree, search->diag);
    if (!contents)
        return false;
    if (depth == ARCHIVE_DEPTH_MAX)
        diag_fail(search->diag, T2P_ERROR_FAILED,
                  "%s: archives are nested more than %d deep, which is the limit", input->path,
                  ARCHIVE_DEPTH_MAX);
    guint traces_before = discovery->traces->len;
    bool alone = contents->members->len == 1 && input_is_packed_alone(contents->members->pdata[0]);
    for (guint i = 0; i < contents->members->len && !diag_failed(search->diag); i++)
        add_file(discovery, contents->members->pdata[i], alone && file->named);

    bool has_trace = discovery->traces->len > traces_before;
    Location location = input_location(input, NO_OFFSET);
    examine_name(discovery, file);
    if (has_trace)
        g_ptr_array_add(discovery->archives, file);
    else if (contents->damage)
        discovery->unreadable_archive =
            intern(discovery, g_strdup_printf("%s: %s", input->path, contents->damage));
    if (contents->damage)
        diag_add(search->diag, DIAG_DAMAGE, &location, "%s; what could be read of it is used",
                 contents->damage);
    else if (file->named && !has_trace && !alone)
        diag_add(search->diag, DIAG_WARNING, &location,
                 "this archive holds no trace, and is left out");
    return true;
}

static void add_file(Discovery *discovery, Input *input, bool named)
{
    const InputSearch *search = discovery->search;
    Candidate *file = candidate_new(discovery, input, named);
    const void *format = examine_head(search, file);
    if (!format && file->appearance == SEEMS_BINARY && add_archive(discovery, file))
        return;
    input->format = named && search->forced && file->head_length > 0 ? search->forced : format;
    if (!input->format && named && path_is_litter(input->path) && discovery->several_arguments)
        return;
    examine_name(discovery, file);
    g_ptr_array_add(input->format ? discovery->traces : discovery->strays, file);
}

static void add_broken_link(Discovery *discovery, const char *path)
{
    Input *input =
        file_tree_add(discovery->search->tree, &(Input){.path = g_strdup(path), .spool = -1});
    Candidate *file = candidate_new(discovery, input, false);
    file->appearance = SEEMS_BROKEN_LINK;
    examine_name(discovery, file);
    g_ptr_array_add(discovery->strays, file);
}

typedef struct {
    int fd;
    int error;
} Pipe;

static size_t read_pipe(void *data, void *buffer, size_t size)
{
    Pipe *pipe = data;
    ssize_t count = pipe->fd < 0 ? -1 : file_read(pipe->fd, buffer, size, FILE_POSITION);
    if (count < 0 && !pipe->error)
        pipe->error = errno;
    return (size_t)MAX(count, 0);
}

/* Readers look ahead and rewind, which a pipe does not allow, so it is copied to a temporary
 * file. */
static void add_pipe(Discovery *discovery, const char *path)
{
    const InputSearch *search = discovery->search;
    Input *input = file_tree_add(search->tree, &(Input){.path = g_strdup(path)});
    Pipe pipe = {.fd =
                     strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)};
    pipe.error = pipe.fd < 0 ? errno : 0;
    file_tree_spool(search->tree, input, read_pipe, &pipe, search->diag);
    file_close(&pipe.fd);
    if (pipe.error)
        diag_fail(search->diag, T2P_ERROR_FAILED, "%s: cannot read: %s", path,
                  g_strerror(pipe.error));
    add_file(discovery, input, true);
}

static void add_existing(Discovery *discovery, const char *path, const struct stat *status,
                         bool named);

static void add_directory(Discovery *discovery, const char *directory)
{
    g_autoptr(GPtrArray) names = directory_read(directory);
    if (!names)
        diag_fail(discovery->search->diag, T2P_ERROR_FAILED, "%s: cannot list the directory: %s",
                  directory, g_strerror(errno));
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(directory, names->pdata[i], NULL);
        struct stat status;
        if (path_is_litter(path))
            continue;
        /* Symbolic links are followed last, so that a directory that can be reached both
         * directly and through a link gets its real name. */
        if (lstat(path, &status) == 0 && !S_ISLNK(status.st_mode))
            add_existing(discovery, path, &status, false);
        else
            g_queue_push_tail(&discovery->links, g_steal_pointer(&path));
    }
}

static bool visit_once(Discovery *discovery, const struct stat *status)
{
    return g_hash_table_add(
        discovery->visited,
        g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static void add_existing(Discovery *discovery, const char *path, const struct stat *status,
                         bool named)
{
    const InputSearch *search = discovery->search;
    if (diag_failed(search->diag))
        return;
    if (S_ISREG(status->st_mode)) {
        Input input = {.size = (uint64_t)status->st_size,
                       .spool = -1,
                       .device = status->st_dev,
                       .inode = status->st_ino};
        if (!g_hash_table_add(discovery->paths, g_strdup(path)))
            return;
        input.path = g_strdup(path);
        add_file(discovery, file_tree_add(search->tree, &input), named);
    } else if (S_ISDIR(status->st_mode)) {
        if (!(named && discovery->several_arguments && path_is_litter(path)) &&
            visit_once(discovery, status))
            add_directory(discovery, path);
    } else if (named && (S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode))) {
        if (visit_once(discovery, status))
            add_pipe(discovery, path);
    } else if (named) {
        diag_fail(search->diag, T2P_ERROR_FAILED, "%s: not a file, a directory or a pipe", path);
    }
}

static void add_path(Discovery *discovery, const char *path, bool named)
{
    struct stat status = {.st_mode = S_IFIFO};
    if (strcmp(path, "-") == 0 || stat(path, &status) == 0)
        add_existing(discovery, path, &status, named);
    else if (!named && (errno == ENOENT || errno == ELOOP || errno == ENOTDIR))
        add_broken_link(discovery, path);
    else
        diag_fail(discovery->search->diag, T2P_ERROR_FAILED, "%s: %s", path, g_strerror(errno));
}

static void walk(Discovery *discovery, char **arguments)
{
    Diagnostics *diag = discovery->search->diag;
    g_auto(GStrv) sorted = g_strdupv(arguments);
    qsort(sorted, g_strv_length(sorted), sizeof *sorted, path_compare);
    for (char **path = sorted; *path; path++)
        add_path(discovery, *path, true);
    for (char *path; (path = g_queue_pop_head(&discovery->links)); g_free(path))
        add_path(discovery, path, false);

    if (discovery->traces->len == 0 && discovery->unreadable_archive)
        diag_fail(diag, T2P_ERROR_FAILED, "%s", discovery->unreadable_archive);
    candidates_report_strays(discovery->strays, discovery->traces, discovery->archives, diag);
    if (discovery->traces->len == 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: no trace found in this %s", sorted[0],
                  g_file_test(sorted[0], G_FILE_TEST_IS_DIR) ? "directory" : "archive");
    if (!diag_failed(diag))
        candidates_mark_copies(discovery->traces, diag);
}

/* If the inputs are spread over several archives, or over archives and the disk, each archive
 * holds only a part of the trace. */
static void mark_partial_archives(FileTree *tree, const GPtrArray *inputs)
{
    g_autoptr(GHashTable) archives = g_hash_table_new(NULL, NULL); /* NULL stands for the disk */
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        while (input_is_packed_alone(input))
            input = input->archive;
        g_hash_table_add(archives, (void *)input->archive);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, archives);
    for (void *archive; g_hash_table_iter_next(&iterator, &archive, NULL);)
        if (archive && g_hash_table_size(archives) > 1)
            file_tree_mark_partial_archive(tree, archive);
}

GPtrArray *inputs_find(const InputSearch *search, char **arguments)
{
    g_autofree char *working_directory = g_get_current_dir();
    g_autoptr(GArray) rules = name_rules_new(search);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(INPUT_HEAD_SIZE);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) traces = g_ptr_array_new();
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    g_autoptr(GPtrArray) archives = g_ptr_array_new();
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Discovery discovery = {.search = search,
                           .working_directory = working_directory,
                           .several_arguments = arguments[1] != NULL,
                           .rules = rules,
                           .strings = strings,
                           .candidates = candidates,
                           .traces = traces,
                           .strays = strays,
                           .archives = archives,
                           .visited = visited,
                           .paths = paths};
    walk(&discovery, arguments);
    if (diag_failed(search->diag))
        return NULL;

    GPtrArray *inputs = g_ptr_array_sized_new(traces->len);
    for (guint i = 0; i < traces->len; i++) {
        const Candidate *trace = traces->pdata[i];
        file_tree_mark_input(search->tree, trace->input);
        if (!trace->original)
            g_ptr_array_add(inputs, trace->input);
    }
    g_ptr_array_sort(inputs, input_compare_paths);
    for (guint i = 0; i < inputs->len; i++)
        file_tree_number(search->tree, inputs->pdata[i]);
    mark_partial_archives(search->tree, inputs);
    return inputs;
}
