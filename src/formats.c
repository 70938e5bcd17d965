#include "formats.h"

#include <string.h>

/* Formats without a magic number come last. */
const Reader *const readers[] = {&ftrace_reader, &hpctoolkit_reader, &ovni_reader,
                                 &fxt_reader,    &shark_reader,      NULL};

/* The first takes any suffix that is nobody's. */
static const Writer *const writers[] = {
    &paje_writer, &paraver_writer,        &svg_writer, &json_writer, &csv_writer, &stats_writer,
    &info_writer, &paraver_folder_writer, NULL};

/* Paje under one of these names would only pass for something else. */
static const char *const foreign_suffixes[] = {".zst", ".xz", ".bz2", NULL};

const void *formats_recognise(const uint8_t *head, size_t length)
{
    for (const Reader *const *reader = readers; *reader; reader++)
        if ((*reader)->recognises(head, length))
            return *reader;
    return NULL;
}

const void *formats_names_at(size_t index, FileNames *names)
{
    if (readers[index])
        *names = readers[index]->names;
    return readers[index];
}

const Reader *formats_reader(const char *name, Report *report)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Reader *const *reader = readers; *reader; reader++) {
        if (g_ascii_strcasecmp((*reader)->name, name) == 0)
            return *reader;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*reader)->name);
    }
    report_fail(report, T2P_ERROR_USAGE, "unknown input format \"%s\"; there are %s", name,
                known->str);
    return NULL;
}

static const Writer *writer_named(const char *name, Report *report)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Writer *const *writer = writers; *writer; writer++) {
        if (g_ascii_strcasecmp((*writer)->name, name) == 0 ||
            ((*writer)->suffix && g_ascii_strcasecmp((*writer)->suffix + 1, name) == 0))
            return *writer;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", (*writer)->name);
    }
    report_fail(report, T2P_ERROR_USAGE, "unknown output format \"%s\"; there are %s", name,
                known->str);
    return NULL;
}

const Writer *formats_writer(const char *name, const char *path, Report *report)
{
    if (name)
        return writer_named(name, report);
    size_t compression = path_has_suffix(path, ".gz") ? strlen(".gz") : 0;
    g_autofree char *plain = g_strndup(path, strlen(path) - compression);
    for (const Writer *const *writer = writers; *writer; writer++)
        if ((*writer)->suffix && path_has_suffix(plain, (*writer)->suffix))
            return *writer;
    for (const char *const *suffix = foreign_suffixes; *suffix; suffix++) {
        if (path_has_suffix(plain, *suffix)) {
            report_fail(report, T2P_ERROR_USAGE,
                        "%s: cannot write %s files; use .paje, .prv, .svg, .json or .csv, "
                        "and .gz to compress",
                        path, *suffix);
            return NULL;
        }
    }
    return writers[0];
}
