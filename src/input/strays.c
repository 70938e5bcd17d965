/* Classifies the strays, which are the files that are not recognised as traces. Each is
 * irrelevant, a mistake in the arguments, or a member of the trace whose content has been lost. */
#include <string.h>

#include "input/candidate.h"
#include "input/file_tree.h"

/* The name shapes, suffixes and formats of the traces that were found. */
typedef struct {
    GHashTable *shapes;
    GHashTable *suffixes;
    GHashTable *formats;
    bool in_archives;
} FoundTraces;

static const char *suffix_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

static const char *describe(const Candidate *stray)
{
    if (stray->damage)
        return stray->damage;
    switch (stray->appearance) {
    case SEEMS_EMPTY:
        return "the file is empty";
    case SEEMS_BROKEN_LINK:
        return "the link leads to no file";
    case SEEMS_ZEROS:
        return "the file starts with zeros";
    default:
        return "not a trace in a format that this program reads (see --version)";
    }
}

static void refuse(const Candidate *stray, Diagnostics *diag)
{
    diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", stray->input->path,
              stray->appearance == SEEMS_ZEROS ? "not a trace: the file starts with zeros"
                                               : describe(stray));
}

static bool has_content(const Candidate *stray)
{
    return !stray->damage && (stray->appearance == SEEMS_TEXT || stray->appearance == SEEMS_BINARY);
}

/* Whether it is the file of a process that died before it wrote anything, or has lost its start. */
static bool is_lost_member(const Candidate *stray, const FoundTraces *found)
{
    if (stray->is_side_file)
        return false;
    bool named_like_others = g_hash_table_contains(found->shapes, stray->shape);
    if (stray->appearance == SEEMS_TEXT)
        return stray->name_format && named_like_others;
    if (named_like_others || (stray->damage && stray->named))
        return true;
    return stray->name_format &&
           (!has_content(stray) || g_hash_table_contains(found->formats, stray->name_format));
}

/* Whether it is an archive that is too damaged to tell what it held. An empty one counts only if
 * other archives hold traces. */
static bool is_lost_archive(const Candidate *stray, const FoundTraces *found)
{
    return path_is_archive(stray->input->path) && !input_is_packed_alone(stray->input) &&
           (stray->damage || has_content(stray) || found->in_archives);
}

static bool can_be_salvaged(const Candidate *stray, const FoundTraces *found)
{
    return stray->resynchronises && !stray->is_side_file && !stray->damage &&
           (stray->appearance == SEEMS_ZEROS || stray->appearance == SEEMS_BINARY) &&
           g_hash_table_contains(found->formats, stray->name_format);
}

static void report_stray(const Candidate *stray, const FoundTraces *found, Diagnostics *diag)
{
    Location location = input_location(stray->input, NO_OFFSET);
    const char *suffix = suffix_of(stray->plain_path);
    bool lost_archive = is_lost_archive(stray, found);
    bool lost = lost_archive || is_lost_member(stray, found);
    if (lost_archive && has_content(stray))
        diag_add(diag, DIAG_DAMAGE, &location,
                 "named like an archive, but nothing can be extracted from it; it is left out");
    else if (lost && has_content(stray))
        diag_add(diag, DIAG_DAMAGE, &location,
                 "named like the traces beside it, but does not start like one; it is left out");
    else if (lost)
        diag_add(diag, DIAG_DAMAGE, &location, "%s, and is left out", describe(stray));
    else if (!stray->named ||
             (stray->is_side_file && g_hash_table_contains(found->formats, stray->name_format)))
        return;
    else if (stray->appearance == SEEMS_TEXT)
        diag_add(diag, DIAG_WARNING, &location,
                 "text, such as a log or an earlier output, and not a trace; it is left out");
    else if (stray->appearance != SEEMS_EMPTY)
        refuse(stray, diag);
    else /* An empty file whose suffix no trace has is probably a log. */
        diag_add(diag,
                 *suffix && !g_hash_table_contains(found->suffixes, suffix) ? DIAG_WARNING
                                                                            : DIAG_DAMAGE,
                 &location, "%s, and is left out", describe(stray));
}

void candidates_report_strays(const GPtrArray *strays, GPtrArray *traces, const GPtrArray *archives,
                              Diagnostics *diag)
{
    g_autoptr(GHashTable) plain_paths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) suffixes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) formats = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < traces->len; i++) {
        const Candidate *trace = traces->pdata[i];
        g_hash_table_add(plain_paths, (char *)trace->plain_path);
        g_hash_table_add(shapes, (char *)trace->shape);
        g_hash_table_add(suffixes, (char *)suffix_of(trace->plain_path));
        g_hash_table_add(formats, (void *)trace->input->format);
    }
    for (guint i = 0; i < archives->len; i++) {
        const Candidate *archive = archives->pdata[i];
        g_hash_table_add(plain_paths, (char *)archive->plain_path);
        g_hash_table_add(shapes, (char *)archive->shape);
    }
    FoundTraces found = {.shapes = shapes,
                         .suffixes = suffixes,
                         .formats = formats,
                         .in_archives = archives->len > 0};
    for (guint i = 0; i < strays->len; i++) {
        Candidate *stray = strays->pdata[i];
        if (traces->len == 0 && (stray->named || stray->name_format))
            refuse(stray, diag);
        /* Beside X, an unreadable X.gz is what an interrupted gzip leaves, and the reverse. */
        if (g_hash_table_contains(plain_paths, stray->plain_path))
            continue;
        if (can_be_salvaged(stray, &found)) {
            stray->input->format = stray->name_format;
            stray->name_identifies = true;
            g_ptr_array_add(traces, stray);
        } else {
            report_stray(stray, &found, diag);
        }
    }
}
