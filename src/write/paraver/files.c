/* Opens and saves the files of a Paraver output without overwriting the user's work. This needs
 * care because most file names are derived from the output's name, and not chosen by the user. */
#include <unistd.h>

#include "write/paraver/paraver.h"

static const Signature prv_signature = {.description = "a Paraver trace", .pattern = "#Paraver "};
static const Signature pcf_signature = {
    .description = "a Paraver .pcf file",
    .pattern = "(?:\\s|#.*)*+(DEFAULT_OPTIONS|DEFAULT_SEMANTIC|STATES|STATES_COLOR|EVENT_TYPE)\\s"};
static const Signature row_signature = {.description = "a Paraver .row file",
                                        .pattern = "\\s*LEVEL\\s+\\w+\\s+SIZE\\s"};
static const Signature view_signature = {.description = "a Paraver view", .pattern = "#ParaverCFG"};

/* Recognises our own traces by the fixed date in their header. */
static const Signature derived_prv_signature = {.description = "a part of an earlier conversion",
                                                .pattern = "\\Q" PRV_HEADER_START};

char *paraver_stem(const char *path)
{
    char *stem = g_strdup(path);
    if (path_has_suffix(stem, ".gz"))
        stem[strlen(stem) - strlen(".gz")] = '\0';
    if (path_has_suffix(stem, ".prv"))
        stem[strlen(stem) - strlen(".prv")] = '\0';
    return stem;
}

/* Returns the path of STEM + SUFFIX if that file exists and this process owns the outputs, and
 * otherwise NULL. The caller frees the result. */
static char *find_existing(const PrvWriter *paraver, const char *stem, const char *suffix)
{
    g_autofree char *path = g_strconcat(stem, suffix, NULL);
    g_autofree char *located = outputs_locate(paraver->outputs, path);
    bool exists = outputs_are_owned(paraver->outputs) && g_file_test(located, G_FILE_TEST_EXISTS);
    return exists ? g_steal_pointer(&located) : NULL;
}

/* Fails if a derived name such as NAME.cpu.prv is taken by an unrelated trace. The file counts as
 * part of an earlier conversion to NAME.prv only if NAME.pcf exists and NAME.cpu.cfg does not. */
static void check_derived_row_set(const PrvWriter *paraver, const PrvRowSet *row_set)
{
    g_autofree char *existing = find_existing(paraver, row_set->path, "");
    g_autofree char *main_labels = find_existing(paraver, paraver->stem, ".pcf");
    g_autofree char *own_views = find_existing(paraver, row_set->stem, ".cfg");
    if (existing && (own_views || !main_labels))
        diag_fail(paraver->diag, T2P_ERROR_FAILED,
                  "%s: this is a trace of its own, and is not replaced by the \"%s\" rows of "
                  "%s; remove it, or give the output another name",
                  existing, row_set->rows.row_set, paraver->row_sets[0].path);
}

void row_set_open(const PrvWriter *paraver, PrvRowSet *row_set, const char *path)
{
    bool derived = row_set != paraver->row_sets && !paraver->in_directory;
    row_set->path = g_strdup(path);
    row_set->stem = paraver_stem(path);
    if (derived)
        check_derived_row_set(paraver, row_set);
    g_autofree char *pcf = g_strconcat(row_set->stem, ".pcf", NULL);
    g_autofree char *row = g_strconcat(row_set->stem, ".row", NULL);
    row_set->prv =
        outputs_open(paraver->outputs, path, derived ? &derived_prv_signature : &prv_signature);
    row_set->pcf = outputs_open(paraver->outputs, pcf, &pcf_signature);
    row_set->row = outputs_open(paraver->outputs, row, &row_signature);
}

/* Returns the contents of `path`, or NULL if it is not a readable regular file. */
static char *read_text(const char *path)
{
    char *text = NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* NAME.prv and NAME.prv.gz share NAME.pcf and NAME.row. Fails if writing one trace would change the
 * labels of the other. */
static void check_shared_labels(const PrvWriter *paraver, const PrvRowSet *row_set,
                                const char *suffix, const GString *text)
{
    static const char *const trace_suffixes[] = {".prv", ".prv.gz"};
    for (size_t i = 0; i < G_N_ELEMENTS(trace_suffixes); i++) {
        if (g_ascii_strcasecmp(row_set->path + strlen(row_set->stem), trace_suffixes[i]) == 0)
            continue;
        g_autofree char *other = find_existing(paraver, row_set->stem, trace_suffixes[i]);
        g_autofree char *labels = other ? find_existing(paraver, row_set->stem, suffix) : NULL;
        g_autofree char *older = read_text(labels);
        if (older && strcmp(older, text->str) != 0)
            diag_fail(paraver->diag, T2P_ERROR_FAILED,
                      "%s: this file labels %s, and is not replaced; remove that trace, or give "
                      "the output another name",
                      labels, other);
    }
}

void row_set_write_labels(const PrvWriter *paraver, const PrvRowSet *row_set, const GString *pcf)
{
    g_autoptr(GString) names = g_string_new(NULL);
    prv_rows_append_names(&row_set->rows, names);
    check_shared_labels(paraver, row_set, ".pcf", pcf);
    check_shared_labels(paraver, row_set, ".row", names);
    output_append(row_set->pcf, pcf);
    output_append(row_set->row, names);
}

/* Returns the last line of a view, which Paraver reads as a comment. Its checksum covers the text
 * and the file name, so it no longer matches once the user has edited, copied or renamed the
 * view. */
static char *checksum_line(const char *path, const char *text, size_t length)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *checksum = g_compute_hmac_for_string(G_CHECKSUM_SHA1, (const guchar *)name,
                                                          strlen(name), text, (gssize)length);
    return g_strdup_printf("# Written by trace2paje, and replaced unless edited: %s\n", checksum);
}

static bool is_unedited_view(const char *path, const char *text)
{
    const char *last = text ? g_strrstr(text, "\n# ") : NULL;
    g_autofree char *line = last ? checksum_line(path, text, (size_t)(last + 1 - text)) : NULL;
    return line && strcmp(last + 1, line) == 0;
}

/* Returns the text of a view, or NULL if it is a symbolic link or read-only. Either shows that the
 * user wants to keep it. */
static char *read_replaceable(const char *path)
{
    bool fixed = g_file_test(path, G_FILE_TEST_IS_SYMLINK) || access(path, W_OK) != 0;
    return fixed ? NULL : read_text(path);
}

void paraver_save_view(const PrvWriter *paraver, const char *file, GString *text)
{
    g_autofree char *flat = g_strdelimit(g_strdup(file), "/", '-');
    g_autofree char *path = paraver->in_directory
                                ? g_strdup_printf("%s/cfg/%s.cfg", paraver->stem, file)
                                : g_strdup_printf("%s.cfg/%s.cfg", paraver->stem, flat);
    g_autofree char *existing = find_existing(paraver, path, "");
    g_autofree char *older = existing ? read_replaceable(existing) : NULL;
    bool nothing_to_lose = older && g_str_has_prefix(text->str, older);
    if (existing && !nothing_to_lose && !is_unedited_view(existing, older)) {
        /* In ovniemu's directory layout, views suit any trace, so keeping one needs no notice. */
        if (!paraver->in_directory)
            diag_add(paraver->diag, DIAG_NOTICE, &(Location){.path = existing, .offset = NO_OFFSET},
                     "this view was edited or comes from elsewhere, so it is kept; remove it to "
                     "get one that is made for this trace");
        return;
    }
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *checksum = checksum_line(path, text->str, text->len);
    if (outputs_make_directory(paraver->outputs, directory))
        outputs_save(paraver->outputs, path, &view_signature, g_string_append(text, checksum));
}

void paraver_delete_old_views(const PrvWriter *paraver)
{
    g_autofree char *directory =
        paraver->in_directory ? NULL : find_existing(paraver, paraver->stem, ".cfg");
    g_autoptr(GDir) entries = directory ? g_dir_open(directory, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autofree char *text = g_str_has_suffix(name, ".cfg") ? read_replaceable(path) : NULL;
        if (is_unedited_view(path, text))
            outputs_delete(paraver->outputs, path);
    }
}
