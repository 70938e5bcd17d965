/* trace.db and profile.db. */
#include "read/hpctoolkit/database.h"

enum {
    VERSION_OFFSET = 14,
    SECTIONS_OFFSET = 16,
    LINE_SIZE = 24,
    TUPLE_OFFSET = 32, /* in a profile */
    ELEMENT_SIZE = 16,
    SUMMARY_KIND = 0,
    TUPLE_MAX = 16
};

typedef struct {
    uint64_t start, count, stride;
} HpcTable;

HpcSection hpc_database_section(HpcBytes *bytes, const char *ending, unsigned section)
{
    uint64_t major = hpc_number_at(bytes, VERSION_OFFSET, 1);
    if (major != 4 && !bytes->cursor.failed)
        diag_fail(bytes->source->diag, T2P_ERROR_FAILED,
                  "%s: an HPCToolkit database of version %u; this program reads version 4",
                  bytes->source->input->path, (unsigned)major);
    hpc_check_ending(bytes, ending);
    HpcSection found = {.size = hpc_number_at(bytes, SECTIONS_OFFSET + 16 * section, 8)};
    found.start = byte_cursor_number(&bytes->cursor, 8);
    if (bytes->cursor.failed || found.start < SECTIONS_OFFSET) {
        hpc_damage(bytes, SECTIONS_OFFSET, "the header is corrupt");
        return (HpcSection){.start = bytes->source->size};
    }
    return found;
}

/* Locates the table that a file's first section describes, and limits it to what the file holds. */
static HpcTable read_table(HpcBytes *bytes, const char *ending, uint64_t stride_min)
{
    HpcSection section = hpc_database_section(bytes, ending, 0);
    HpcTable table = {.start = hpc_number_at(bytes, section.start, 8)};
    table.count = byte_cursor_number(&bytes->cursor, 4);
    table.stride = byte_cursor_number(&bytes->cursor, 1);
    uint64_t room = bytes->source->size - MIN(table.start, bytes->source->size);
    uint64_t max = table.stride >= stride_min ? room / table.stride : 0;
    if (bytes->cursor.failed || table.count > max || max == 0)
        hpc_damage(bytes, section.start, "a table does not fit in the file");
    /* The table fills the rest of its section, so a corrupt count need not hide any threads. */
    uint64_t listed = max ? (section.start + section.size - table.start) / table.stride : 0;
    if (listed != table.count && listed <= max) {
        hpc_damage(bytes, section.start, "the number of threads is corrupt");
        table.count = MAX(table.count, listed);
    }
    table.count = MIN(table.count, max);
    return table;
}

static void identify(HpcLine *line, HpcBytes *bytes, const HpcTable *profiles, uint64_t index)
{
    if (index >= profiles->count)
        return;
    uint64_t pointer = profiles->start + index * profiles->stride + TUPLE_OFFSET;
    uint64_t tuple = hpc_number_at(bytes, pointer, 8);
    uint64_t count = hpc_number_at(bytes, tuple, 2);
    byte_cursor_skip(&bytes->cursor, 6);
    if (tuple == 0 || count == 0 || count > TUPLE_MAX ||
        count * ELEMENT_SIZE > byte_cursor_left(&bytes->cursor)) {
        hpc_damage(bytes, pointer, "the identity of a thread is corrupt");
        return;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t kind = byte_cursor_number(&bytes->cursor, 1);
        if (kind == SUMMARY_KIND)
            hpc_damage(bytes, bytes->cursor.offset - 1, "the identity of a thread is corrupt");
        byte_cursor_skip(&bytes->cursor, 3);
        uint64_t logical = byte_cursor_number(&bytes->cursor, 4);
        hpc_line_identify(line, kind, logical, byte_cursor_number(&bytes->cursor, 8));
    }
}

static int start_compare(const void *a, const void *b)
{
    const HpcLine *left = *(const HpcLine *const *)a;
    const HpcLine *right = *(const HpcLine *const *)b;
    return (left->start > right->start) - (left->start < right->start);
}

/* Shortens lines that overlap. If a record could belong to several lines, a small corrupt file
 * could expand into an enormous trace. */
static void separate_lines(GPtrArray *lines, HpcBytes *bytes)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(sorted, lines->pdata[i]);
    g_ptr_array_sort(sorted, start_compare);
    uint64_t limit = bytes->source->size;
    for (guint i = sorted->len; i-- > 0;) {
        HpcLine *line = sorted->pdata[i];
        if (line->start == line->end)
            continue;
        if (line->start > line->end || line->end > limit ||
            (line->end - line->start) % HPC_RECORD_SIZE) {
            hpc_damage(bytes, line->start, "the samples of a thread are not where the index says");
            line->start = MIN(line->start, limit);
            line->end = line->end < line->start ? line->start : MIN(line->end, limit);
        }
        if (line->start < line->end)
            limit = line->start;
    }
}

void hpc_add_database(HpcRun *run)
{
    const Source *source = hpc_directory_source(run->directory, HPC_TRACE_DB);
    const Source *profile_db = hpc_directory_source(run->directory, HPC_PROFILE_DB);
    g_auto(HpcBytes) bytes = hpc_bytes_open(source, G_LITTLE_ENDIAN, HPC_BLOCK);
    g_auto(HpcBytes) identities = {0};
    HpcTable profiles = {0};
    if (profile_db) {
        identities = hpc_bytes_open(profile_db, G_LITTLE_ENDIAN, HPC_SMALL_BLOCK);
        profiles = read_table(&identities, "_prof.db", TUPLE_OFFSET + 8);
    } else {
        Location location = input_location(source->input, NO_OFFSET);
        diag_add(source->diag,
                 hpc_directory_source(run->directory, HPC_META_DB) ? DIAG_DAMAGE : DIAG_WARNING,
                 &location, "profile.db is missing or unreadable, so rows are numbered, not named");
    }
    HpcTable lines = read_table(&bytes, "trace.db", LINE_SIZE);
    byte_cursor_skip(&bytes.cursor, 3);
    run->version_4 = true;
    run->stated.earliest = byte_cursor_number(&bytes.cursor, 8);
    run->stated.latest = byte_cursor_number(&bytes.cursor, 8);
    /* The first profile is the summary. hpcprof gives every other one a line, even an empty one. */
    if (profile_db && !identities.damage && !bytes.damage && lines.count + 1 != profiles.count)
        diag_fail(source->diag, T2P_ERROR_FAILED,
                  "%s: its number of threads is not that of %s" HPC_DIFFERENT_RUNS,
                  source->input->path, profile_db->input->path);
    g_autofree bool *seen = g_new0(bool, lines.count + 1); /* by profile */
    for (uint64_t i = 0; i < lines.count; i++) {
        uint64_t at = lines.start + i * lines.stride;
        uint64_t profile = hpc_number_at(&bytes, at, 4);
        uint64_t start = hpc_number_at(&bytes, at + 8, 8);
        uint64_t end = byte_cursor_number(&bytes.cursor, 8);
        if (start < lines.start + lines.count * lines.stride) {
            hpc_damage(&bytes, at,
                       "the index entry of a thread is corrupt, and its samples are lost");
            continue;
        }
        HpcLine *line = hpc_line_add(run, source, start, end);
        if (profile == 0 || profile > lines.count || seen[profile]) {
            hpc_damage(&bytes, at, "the profile number of a thread is corrupt");
            continue;
        }
        seen[profile] = true;
        identify(line, &identities, &profiles, profile);
    }
    separate_lines(run->lines, &bytes);
    run->damage = bytes.damage;
}
