/* Detects inputs that are copies of each other, by content. Sorting by the first bytes puts
 * possible copies next to each other, so the files of an ordinary trace are never read in full
 * for this. */
#include <string.h>

#include "input/candidate.h"
#include "input/stream.h"

enum { COMPARE_SIZE = 64 << 10 };

typedef enum { DIFFERENT, EQUAL, FIRST_IS_TRUNCATED, SECOND_IS_TRUNCATED } Relation;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static size_t prefix_length(const Candidate *file)
{
    return MIN(file->head_length, CANDIDATE_PREFIX_SIZE);
}

static int compare_common_prefix(const Candidate *a, const Candidate *b)
{
    return memcmp(a->prefix, b->prefix, MIN(prefix_length(a), prefix_length(b)));
}

/* Negative if `a` is more likely to be the original. Directories are compared before file names, so
 * that the files that stay are all from one of two directories, and from the more complete one. */
static int compare_originality(const Candidate *a, const Candidate *b)
{
    int order = COMPARE(!a->own_name, !b->own_name);
    order = order ? order : COMPARE(b->directory_size, a->directory_size);
    order = order ? order : COMPARE(a->input->archive != NULL, b->input->archive != NULL);
    order = order ? order : COMPARE(strlen(a->directory), strlen(b->directory));
    order = order ? order : strcmp(a->directory, b->directory);
    order = order ? order : COMPARE(a->compressed, b->compressed);
    order = order ? order : COMPARE(strlen(a->input->path), strlen(b->input->path));
    return order ? order : strcmp(a->input->path, b->input->path);
}

static int compare_prefixes(const void *first, const void *second)
{
    const Candidate *a = *(const Candidate *const *)first;
    const Candidate *b = *(const Candidate *const *)second;
    int order = compare_common_prefix(a, b);
    order = order ? order : COMPARE(prefix_length(a), prefix_length(b));
    return order ? order : compare_originality(a, b);
}

static bool is_same_file(const Input *a, const Input *b)
{
    if (a->archive || b->archive)
        return a->archive == b->archive && a->spool == b->spool && a->start == b->start;
    return a->inode != 0 && a->inode == b->inode && a->device == b->device;
}

/* Reads the rest of a compressed stream, whose checksum is at its end. */
static bool ends_damaged(Stream *stream, char *buffer)
{
    while (stream_is_compressed(stream) && stream_read(stream, buffer, COMPARE_SIZE) > 0)
        continue;
    return stream_damage(stream) != NULL;
}

/* Compares two files byte by byte. If they are two forms of one file, such as X and X.gz, and
 * one is corrupt, that one counts as a truncated copy of the other. */
static Relation compare_content(const Candidate *a, const Candidate *b, Diagnostics *diag)
{
    if (is_same_file(a->input, b->input))
        return EQUAL;
    g_autoptr(Stream) first = stream_open(a->input, diag);
    g_autoptr(Stream) second = stream_open(b->input, diag);
    if (!first || !second)
        return DIFFERENT;
    g_autofree char *bytes = g_malloc((size_t)2 * COMPARE_SIZE);
    Relation relation = EQUAL;
    for (size_t count = COMPARE_SIZE; count == COMPARE_SIZE && relation == EQUAL;) {
        count = stream_read(first, bytes, COMPARE_SIZE);
        size_t other = stream_read(second, bytes + COMPARE_SIZE, COMPARE_SIZE);
        if (memcmp(bytes, bytes + COMPARE_SIZE, MIN(count, other)) != 0)
            relation = DIFFERENT;
        else if (count != other)
            relation = count < other ? FIRST_IS_TRUNCATED : SECOND_IS_TRUNCATED;
    }
    if (relation == EQUAL || (relation == DIFFERENT && a->plain_path == b->plain_path)) {
        bool first_damaged = ends_damaged(first, bytes);
        if (first_damaged != ends_damaged(second, bytes))
            return first_damaged ? FIRST_IS_TRUNCATED : SECOND_IS_TRUNCATED;
    }
    return relation;
}

/* Whether `part` may be a truncated copy of `whole`. The files of one trace start alike, so a
 * file that was truncated early is a prefix of all the others. It is a damaged member, and not a
 * copy, if it has a different member name, or a name that differs from the other's only in a
 * number. */
static bool may_be_truncated_copy(const Candidate *part, const Candidate *whole)
{
    if (part->plain_path == whole->plain_path)
        return true;
    if (!part->own_name)
        return part->shape != whole->shape;
    if (whole->own_name)
        return part->own_name == whole->own_name;
    return part->head_length == INPUT_HEAD_SIZE ||
           g_str_has_prefix(whole->plain_path, part->plain_path);
}

/* Whether the file's name tells which thread it belongs to. */
static bool is_identified(const Candidate *file)
{
    return file->name_identifies && file->own_name;
}

/* Whether one file may be a copy of the other, judging only by their names and heads. */
static bool may_be_copies(const Candidate *a, const Candidate *b)
{
    if (a->original || b->original || a->input->format != b->input->format)
        return false;
    if (a->plain_path == b->plain_path)
        return true;
    if (a->head_length == b->head_length)
        return a->input->head_hash == b->input->head_hash;
    return a->head_length < b->head_length ? may_be_truncated_copy(a, b)
                                           : may_be_truncated_copy(b, a);
}

static void mark_copy(Candidate *a, Candidate *b, Diagnostics *diag)
{
    Relation relation = may_be_copies(a, b) ? compare_content(a, b, diag) : DIFFERENT;
    bool first = relation == EQUAL ? compare_originality(a, b) > 0 : relation == FIRST_IS_TRUNCATED;
    Candidate *copy = first ? a : b;
    const Candidate *original = first ? b : a;
    if (relation == DIFFERENT || (relation != EQUAL && !may_be_truncated_copy(copy, original)))
        return;
    copy->original = original;
}

static int compare_own_names(const void *first, const void *second)
{
    const Candidate *a = *(const Candidate *const *)first;
    const Candidate *b = *(const Candidate *const *)second;
    int order = g_strcmp0(a->own_name, b->own_name);
    return order ? order : compare_originality(a, b);
}

/* Files that are identified by their names are compared only with those of the same name. */
static void mark_copies_by_name(GPtrArray *traces, Diagnostics *diag)
{
    g_ptr_array_sort(traces, compare_own_names);
    Candidate **files = (Candidate **)traces->pdata;
    for (guint i = 0; i < traces->len; i++)
        for (guint j = i + 1;
             j < traces->len && is_identified(files[i]) && files[j]->own_name == files[i]->own_name;
             j++)
            mark_copy(files[i], files[j], diag);
}

/* Every other file is compared with all files that have the same first bytes. */
static void mark_copies_by_prefix(GPtrArray *traces, Diagnostics *diag)
{
    g_ptr_array_sort(traces, compare_prefixes);
    Candidate **files = (Candidate **)traces->pdata;
    for (guint i = 0; i < traces->len; i++) {
        if (is_identified(files[i]))
            continue;
        for (guint j = i; j-- > 0 && compare_common_prefix(files[i], files[j]) == 0;)
            if (is_identified(files[j]))
                mark_copy(files[j], files[i], diag);
        for (guint j = i + 1; j < traces->len && compare_common_prefix(files[i], files[j]) == 0;
             j++)
            mark_copy(files[i], files[j], diag);
    }
}

/* Whether the copy is a side file of another trace than its original is, so that the reader will
 * look it up and use it. That trace is in the copy's directory, or in the one above. */
static bool serves_another_trace(const Candidate *copy, GHashTable *trace_directories)
{
    const char *other = copy->original->directory;
    if (!copy->is_side_file || copy->directory == other)
        return false;
    g_autofree char *parent = g_path_get_dirname(copy->directory);
    g_autofree char *other_parent = g_path_get_dirname(other);
    return g_hash_table_contains(trace_directories, copy->directory) ||
           (g_hash_table_contains(trace_directories, parent) && strcmp(parent, other) != 0 &&
            strcmp(parent, other_parent) != 0);
}

static void report_copies(const GPtrArray *traces, Diagnostics *diag)
{
    Candidate **files = (Candidate **)traces->pdata;
    g_autoptr(GHashTable) trace_directories = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < traces->len; i++)
        if (!files[i]->original)
            g_hash_table_add(trace_directories, (char *)files[i]->directory);
    for (guint i = 0; i < traces->len; i++) {
        const Candidate *copy = files[i];
        Location location = input_location(copy->input, NO_OFFSET);
        if (copy->original && !is_same_file(copy->input, copy->original->input) &&
            !serves_another_trace(copy, trace_directories))
            diag_add(diag, DIAG_NOTICE, &location, "it repeats %s, and is left out as a copy",
                     copy->original->input->path);
    }
}

static void measure_directories(const GPtrArray *traces)
{
    Candidate **files = (Candidate **)traces->pdata;
    g_autoptr(GHashTable) first_files = g_hash_table_new(NULL, NULL); /* these hold the sums */
    for (guint i = 0; i < traces->len; i++) {
        if (!g_hash_table_contains(first_files, files[i]->directory))
            g_hash_table_insert(first_files, (char *)files[i]->directory, files[i]);
        Candidate *first = g_hash_table_lookup(first_files, files[i]->directory);
        first->directory_size += files[i]->input->size;
    }
    for (guint i = 0; i < traces->len; i++) {
        const Candidate *first = g_hash_table_lookup(first_files, files[i]->directory);
        files[i]->directory_size = first->directory_size;
    }
}

void candidates_mark_copies(GPtrArray *traces, Diagnostics *diag)
{
    measure_directories(traces);
    mark_copies_by_name(traces, diag);
    mark_copies_by_prefix(traces, diag);
    report_copies(traces, diag);
}
