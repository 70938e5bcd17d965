#include "read/hpctoolkit/files.h"
#include "util/endian.h"
#include "util/path.h"

#include <string.h>

enum { HEAD_SIZE = 4096 };

static const struct {
    const char *magic, *name;
} kinds[HPC_KINDS] = {
    [HPC_PROFILE] = {.magic = "HPCRUN-profile____", .name = ".hpcrun"},
    [HPC_TRACE] = {.magic = "HPCRUN-trace______", .name = ".hpctrace"},
    [HPC_STRUCTURE] = {.name = ".hpcstruct"},
    [HPC_EXPERIMENT] = {.name = "experiment.xml"},
    [HPC_MERGED] = {.name = "experiment.mt"},
    [HPC_METRICS] = {.magic = "HPCPROF-metricdb__", .name = ".metric-db"},
    [HPC_META_DB] = {.magic = "HPCTOOLKITmeta", .name = "meta.db"},
    [HPC_PROFILE_DB] = {.magic = "HPCTOOLKITprof", .name = "profile.db"},
    [HPC_TRACE_DB] = {.magic = "HPCTOOLKITtrce", .name = "trace.db"},
    [HPC_CCT_DB] = {.magic = "HPCTOOLKITctxt", .name = "cct.db"},
    [HPC_INTERIM_DB] = {.magic = "HPCPROF-", .name = "trace.db"},
};

typedef struct {
    ReadContext *context;
    const GPtrArray *inputs;
    HpcFile **opened;  /* by input */
    GHashTable *known; /* from plain absolute paths to HpcFiles, or to NULL */
} HpcFinder;

/* experiment.mt has no magic number, but its first trace follows its index. */
static bool is_merged(const uint8_t *head, size_t length)
{
    uint32_t words[6];
    if (length < sizeof words)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = load_u32(head + i * sizeof *words, SWAP_IF_BIG_ENDIAN_DATA);
    return words[0] <= 3 && words[1] != 0 && words[4] == 0 &&
           words[5] == 8 + 16 * (uint64_t)words[1];
}

static HpcKind xml_kind(const uint8_t *head, size_t length)
{
    /* Without byte-order marks and zeros, UTF-8 and UTF-16 look alike. */
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < length && (text->len == 0 || text->str[0] == '<'); i++)
        if (g_ascii_isgraph(head[i]))
            g_string_append_c(text, (char)head[i]);
    if (text->str[0] != '<')
        return HPC_NONE;
    if (strstr(text->str, "<HPCToolkitExperiment") ||
        strstr(text->str, "<!DOCTYPEHPCToolkitExperiment"))
        return HPC_EXPERIMENT;
    if (strstr(text->str, "<HPCToolkitStructure") ||
        strstr(text->str, "<!DOCTYPEHPCToolkitStructure"))
        return HPC_STRUCTURE;
    return HPC_NONE;
}

HpcKind hpc_kind(const uint8_t *head, size_t length)
{
    for (HpcKind kind = 0; kind < HPC_KINDS; kind++) {
        const char *magic = kinds[kind].magic;
        if (magic && length >= strlen(magic) && memcmp(head, magic, strlen(magic)) == 0)
            return kind;
    }
    return is_merged(head, length) ? HPC_MERGED : xml_kind(head, length);
}

static void file_open(HpcFile *file, const Input *input, ReadContext *context)
{
    uint8_t head[HEAD_SIZE];
    file->source = source_open(input, context->files, context->diag);
    file->kind = hpc_kind(head, source_read(&file->source, head, sizeof head, 0));
}

static void directory_free(void *data)
{
    HpcDirectory *directory = data;
    for (HpcKind kind = 0; kind < HPC_KINDS; kind++)
        g_ptr_array_unref(directory->files[kind]);
    g_free(directory->path);
    g_free(directory);
}

static char *unpacked_path(const char *path)
{
    g_autofree char *absolute = path_normalize(path, NULL);
    return path_plain(absolute);
}

static void report_unreadable(const HpcFile *file, HpcKind kind)
{
    const Source *source = &file->source;
    Location location = input_location(source->input, NO_OFFSET);
    if (source->size == 0)
        diag_add(source->diag, DIAG_DAMAGE, &location, "the file is empty, and is left out");
    else
        diag_add(source->diag, DIAG_DAMAGE, &location,
                 "the file does not start as a %s file does, and is left out", kinds[kind].name);
}

/* Opens `path` or its compressed form, at most once. Returns NULL if there is no such file of that
 * kind. */
static HpcFile *find_file(HpcFinder *finder, HpcDirectory *directory, const char *path,
                          HpcKind kind)
{
    HpcFile *file = NULL;
    if (g_hash_table_lookup_extended(finder->known, path, NULL, (void **)&file))
        return file && file->kind == kind ? file : NULL;
    ReadContext *context = finder->context;
    const Input *input = file_tree_find(context->files, path, context->diag);
    /* A run that was killed leaves its profiles empty. */
    if (input && (input->size > 0 || kind != HPC_PROFILE)) {
        file = g_new0(HpcFile, 1);
        file_open(file, input, context);
        g_ptr_array_add(directory->files[file->kind], file);
    }
    g_hash_table_insert(finder->known, g_strdup(path), file);
    if (file && file->kind == HPC_NONE)
        report_unreadable(file, kind);
    return file && file->kind == kind ? file : NULL;
}

/* The profile and the trace of a thread differ in their suffixes. */
static HpcFile *find_counterpart(HpcFinder *finder, HpcDirectory *directory, const HpcFile *file,
                                 HpcKind kind)
{
    g_autofree char *stem = unpacked_path(file->source.input->path);
    if (!g_str_has_suffix(stem, kinds[file->kind].name))
        return NULL;
    *strrchr(stem, '.') = '\0';
    g_autofree char *path = g_strconcat(stem, kinds[kind].name, NULL);
    return find_file(finder, directory, path, kind);
}

static void find_single(HpcFinder *finder, HpcDirectory *directory, HpcKind kind)
{
    g_autofree char *path = g_build_filename(directory->path, kinds[kind].name, NULL);
    if (directory->files[kind]->len == 0)
        find_file(finder, directory, path, kind);
}

static void find_all(HpcFinder *finder, HpcDirectory *directory, const char *subdirectory,
                     HpcKind kind)
{
    g_autofree char *searched = g_build_filename(directory->path, subdirectory, NULL);
    g_autoptr(GPtrArray) paths =
        file_tree_list(finder->context->files, searched, finder->context->diag);
    for (guint i = 0; i < paths->len; i++)
        if (g_str_has_suffix(paths->pdata[i], kinds[kind].name))
            find_file(finder, directory, paths->pdata[i], kind);
}

static void find_companions(HpcFinder *finder, HpcDirectory *directory, bool trace_profiles)
{
    GPtrArray *const *files = directory->files;
    if (files[HPC_META_DB]->len || files[HPC_PROFILE_DB]->len || files[HPC_TRACE_DB]->len ||
        files[HPC_CCT_DB]->len)
        for (HpcKind kind = HPC_META_DB; kind <= HPC_CCT_DB; kind++)
            find_single(finder, directory, kind);
    if (files[HPC_EXPERIMENT]->len && !files[HPC_TRACE]->len && !files[HPC_MERGED]->len) {
        find_single(finder, directory, HPC_INTERIM_DB);
        find_single(finder, directory, HPC_MERGED);
        find_all(finder, directory, NULL, HPC_TRACE);
    }
    for (guint i = 0; (trace_profiles || files[HPC_TRACE]->len) && i < files[HPC_PROFILE]->len;
         i++) {
        HpcFile *profile = files[HPC_PROFILE]->pdata[i];
        guint unreadable = files[HPC_NONE]->len;
        profile->has_trace_file = find_counterpart(finder, directory, profile, HPC_TRACE) ||
                                  files[HPC_NONE]->len > unreadable;
    }
    for (guint i = 0; i < files[HPC_TRACE]->len; i++) {
        HpcFile *trace = files[HPC_TRACE]->pdata[i];
        HpcFile *profile = find_counterpart(finder, directory, trace, HPC_PROFILE);
        trace->profile = profile;
        if (profile)
            profile->has_trace_file = true;
    }
    if (files[HPC_TRACE]->len && files[HPC_PROFILE]->len)
        find_all(finder, directory, "structs", HPC_STRUCTURE);
    else if (files[HPC_TRACE]->len || files[HPC_MERGED]->len)
        find_single(finder, directory, HPC_EXPERIMENT);
}

static void open_input(void *data, size_t index)
{
    const HpcFinder *finder = data;
    finder->opened[index] = g_new0(HpcFile, 1);
    file_open(finder->opened[index], finder->inputs->pdata[index], finder->context);
}

static HpcDirectory *directory_for(GPtrArray *directories, GHashTable *by_path, const char *path)
{
    HpcDirectory *directory = g_hash_table_lookup(by_path, path);
    if (directory)
        return directory;
    directory = g_new(HpcDirectory, 1);
    directory->path = g_strdup(path);
    for (HpcKind kind = 0; kind < HPC_KINDS; kind++)
        directory->files[kind] = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(by_path, directory->path, directory);
    g_ptr_array_add(directories, directory);
    return directory;
}

static void add_input(HpcFinder *finder, HpcFile *file, GPtrArray *directories, GHashTable *by_path)
{
    const Input *input = file->source.input;
    if (file->kind == HPC_NONE)
        diag_fail(finder->context->diag, T2P_ERROR_FAILED, "%s: not a file of HPCToolkit",
                  input->path);
    char *path = unpacked_path(input->path);
    /* A pipe has no companion files, so it counts as a directory of its own. */
    bool piped = input->spool >= 0 && !input->archive;
    g_autofree char *parent = piped ? g_strdup(path) : g_path_get_dirname(path);
    if (file->kind == HPC_STRUCTURE && g_str_has_suffix(parent, "/structs"))
        *strrchr(parent, '/') = '\0';
    /* A file with the usual name goes before any copies that were left beside it. */
    bool usual = file->kind && strcmp(strrchr(path, '/') + 1, kinds[file->kind].name) == 0;
    g_ptr_array_insert(directory_for(directories, by_path, parent)->files[file->kind],
                       usual ? 0 : -1, file);
    g_hash_table_insert(finder->known, path, file);
}

GPtrArray *hpc_directories_find(ReadContext *context, const GPtrArray *inputs, bool trace_profiles)
{
    GPtrArray *directories = g_ptr_array_new_with_free_func(directory_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree HpcFile **opened = g_new(HpcFile *, inputs->len);
    HpcFinder finder = {.context = context, .inputs = inputs, .opened = opened, .known = known};
    parallel_for(context->thread_pool, inputs->len, open_input, &finder);
    for (guint i = 0; i < inputs->len; i++)
        add_input(&finder, opened[i], directories, by_path);
    for (guint i = 0; i < directories->len; i++)
        find_companions(&finder, directories->pdata[i], trace_profiles);
    return directories;
}
