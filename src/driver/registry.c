#include "driver/registry.h"

#include <string.h>

extern const Reader ftrace_reader, fxt_reader, hpctoolkit_reader, ovni_reader, shark_reader;

/* Of readers that give a file the same score, the first wins. */
const Reader *const registry_readers[] = {
    &ftrace_reader, &hpctoolkit_reader, &ovni_reader, &fxt_reader, &shark_reader, NULL,
};

extern const Writer csv_writer, dump_writer, info_writer, json_writer, paje_writer, paraver_writer,
    paraver_directory_writer, receiver_writer, starpu_files_writer, stats_writer, svg_writer;

/* The first is for any suffix that no other has. Tables go to standard output in this order. */
const Writer *const registry_writers[] = {
    &paje_writer, &paraver_writer,  &svg_writer,          &json_writer,
    &csv_writer,  &info_writer,     &stats_writer,        &paraver_directory_writer,
    &dump_writer, &receiver_writer, &starpu_files_writer, NULL,
};

/* Names that promise a format which this program does not write under them. */
typedef struct {
    const char *suffixes; /* each followed by a space */
    const char *hint;
    bool container; /* it says how the bytes are packed, which -f does not override */
} ForeignFormat;

static const ForeignFormat foreign_formats[] = {
    {.suffixes = ".zst .zstd .xz .lzma .lz .lz4 .lzo .bz2 .br .z .gz .zip .7z .rar .tar .tgz .txz "
                 ".tbz2 .tzst ",
     .hint = "to compress, add .gz to a name such as out.paje",
     .container = true},
    {.suffixes = ".pdf .ps .eps .png .jpg .jpeg .gif .webp .tif .tiff .bmp .svgz ",
     .hint = "write a .svg chart, and convert that with rsvg-convert"},
    {.suffixes = ".html .htm ", .hint = "a browser opens a .svg chart"},
    {.suffixes =
         ".parquet .feather .arrow .h5 .hdf5 .sqlite .sqlite3 .db .tsv .xls .xlsx .ods .rds .pkl ",
     .hint = "write a .csv table, and convert that"},
    {.suffixes = ".pftrace .perfetto .perfetto-trace .pb .jsonl .ndjson ",
     .hint = "Perfetto opens a .json trace"},
    {.suffixes = ".pcf .row .cfg ", .hint = "name the .prv, and this is written beside it"},
    {.suffixes = ".rec .dot ", .hint = "StarPU's files of this kind come from --side-files"},
    {.suffixes = ".otf2 .otf .ctf .fxt .slog2 .clog2 .cubex .xml .yaml .yml ",
     .hint = "use .paje, .prv, .json, .csv or .svg"},
};

const void *registry_probe(const uint8_t *head, size_t length)
{
    const Reader *best = NULL;
    ProbeScore best_score = PROBE_NO;
    for (const Reader *const *reader = registry_readers; *reader; reader++) {
        ProbeScore score = (*reader)->probe(head, length);
        if (score > best_score) {
            best = *reader;
            best_score = score;
        }
    }
    return best;
}

const void *registry_names_at(size_t index, FileNames *names)
{
    if (registry_readers[index])
        *names = registry_readers[index]->names;
    return registry_readers[index];
}

const Reader *registry_reader(const char *name, Diagnostics *diag)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Reader *const *reader = registry_readers; *reader; reader++) {
        if (g_ascii_strcasecmp((*reader)->name, name) == 0)
            return *reader;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*reader)->name);
    }
    diag_fail(diag, T2P_ERROR_USAGE, "unknown input format \"%s\"; there are %s", name, known->str);
    return NULL;
}

static const Writer *writer_named(const char *name, Diagnostics *diag)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Writer *const *writer = registry_writers; *writer; writer++) {
        if (!(*writer)->name)
            continue;
        if (g_ascii_strcasecmp((*writer)->name, name) == 0 ||
            ((*writer)->suffix && g_ascii_strcasecmp((*writer)->suffix + 1, name) == 0))
            return *writer;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*writer)->name);
    }
    diag_fail(diag, T2P_ERROR_USAGE, "unknown output format \"%s\"; there are %s", name,
              known->str);
    return NULL;
}

/* `plain` is `path` without .gz. */
static bool check_suffix(const char *path, const char *plain, bool format_given, Diagnostics *diag)
{
    const char *suffix = strrchr(plain, '.');
    if (!suffix || strchr(suffix, ' '))
        return true;
    g_autofree char *lower = g_ascii_strdown(suffix, -1);
    g_autofree char *word = g_strconcat(lower, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign_formats); i++) {
        const ForeignFormat *format = &foreign_formats[i];
        if (strstr(format->suffixes, word) && (format->container || !format_given)) {
            diag_fail(diag, T2P_ERROR_USAGE, "%s: cannot write %s files; %s", path, suffix,
                      format->hint);
            return false;
        }
    }
    return true;
}

const Writer *registry_writer(const char *name, const char *path, Diagnostics *diag)
{
    size_t compression = path_has_suffix(path, ".gz") ? strlen(".gz") : 0;
    g_autofree char *plain = g_strndup(path, strlen(path) - compression);
    if (name) {
        const Writer *writer = writer_named(name, diag);
        bool is_directory = writer && writer->is_directory;
        return is_directory || check_suffix(path, plain, true, diag) ? writer : NULL;
    }
    for (const Writer *const *writer = registry_writers; *writer; writer++)
        if ((*writer)->suffix && path_has_suffix(plain, (*writer)->suffix))
            return *writer;
    return check_suffix(path, plain, false, diag) ? registry_writers[0] : NULL;
}

WriterNeeds registry_requested_needs(const T2pOptions *options)
{
    WriterNeeds needs = 0;
    for (const Writer *const *writer = registry_writers; *writer; writer++)
        if (writer_is_requested(*writer, options))
            needs |= (*writer)->needs;
    return needs;
}
