/* Relates the clocks of the looms: see "Clocks" in docs/ovni.md. */
#include "read/ovni/trace.h"

#define TABLE_NAME "clock-offsets.txt"
#define HOUR ((int64_t)3600 * 1000000000)
#define OFFSET_MAX 2e18

enum { TABLE_MAX = 64 << 20, COLUMNS = 5, HOST_COLUMN = 1, MEDIAN_COLUMN = 2 };

typedef struct {
    int64_t offset;
    bool listed;
} OvniHost;

static GHashTable *hosts_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* A name ends at its first dot, whether it is a loom's or a host's. */
static OvniHost *host_of(GHashTable *hosts, const char *name)
{
    g_autofree char *key = g_ascii_strdown(name, (gssize)strcspn(name, "."));
    OvniHost *host = g_hash_table_lookup(hosts, key);
    if (!host) {
        host = g_new0(OvniHost, 1);
        g_hash_table_insert(hosts, g_steal_pointer(&key), host);
    }
    return host;
}

/* `place` is a table, or a directory that may hold one. */
static void tables_add(GPtrArray *tables, const ReadContext *context, const char *place)
{
    g_autofree char *name = g_path_get_basename(place);
    g_autofree char *plain_name = path_plain(name);
    g_autofree char *path = strcmp(plain_name, TABLE_NAME) == 0
                                ? g_strdup(place)
                                : g_build_filename(place, TABLE_NAME, NULL);
    const Input *table = file_tree_find(context->files, path, context->diag);
    if (table && !g_ptr_array_find(tables, table, NULL))
        g_ptr_array_add(tables, (void *)table);
}

/* The Inputs of the tables that were named or are in a named directory, or else beside the
 * looms. */
static GPtrArray *tables_find(const OvniTrace *trace)
{
    GPtrArray *tables = g_ptr_array_new();
    for (char **input = trace->context->options->inputs; *input; input++)
        tables_add(tables, trace->context, *input);
    const char *searched = "";
    bool named = tables->len > 0;
    for (guint i = 0; i < trace->files->len && !named; i++) {
        const char *directory =
            ((const OvniThreadFile *)trace->files->pdata[i])->process->directory;
        if (*directory && strcmp(directory, searched) != 0)
            tables_add(tables, trace->context, directory);
        searched = directory;
    }
    return tables;
}

/* Adds one row of the table. Returns NULL, or the reason why the line is invalid. */
static const char *table_read_row(GHashTable *hosts, char *line)
{
    char *columns[COLUMNS + 1];
    size_t count = 0;
    char *rest;
    for (char *word = strtok_r(line, " \t", &rest); word && count <= COLUMNS;
         word = strtok_r(NULL, " \t", &rest))
        columns[count++] = word;
    char *end = NULL;
    double median = count == COLUMNS ? g_ascii_strtod(columns[MEDIAN_COLUMN], &end) : 0;
    if (!end || *end || !(ABS(median) < OFFSET_MAX))
        return "it should hold a rank, a host, and the median, mean and deviation in nanoseconds";
    OvniHost *host = host_of(hosts, columns[HOST_COLUMN]);
    if (host->listed && host->offset != (int64_t)median)
        return "an earlier line gives this host another offset";
    *host = (OvniHost){.offset = (int64_t)median, .listed = true};
    return NULL;
}

static void table_read(ReadContext *context, const char *path, GHashTable *hosts)
{
    size_t length;
    g_autofree char *text = source_load(path, TABLE_MAX, &length, context->files, context->diag);
    /* ovnisync always writes a heading. A table in UTF-16 has zero bytes, but never two in a
     * row. */
    if (text && !context->options->clock_offsets &&
        (length == 0 || memmem(text, length, "\0\0", 2))) {
        diag_add(context->diag, DIAG_DAMAGE, &(Location){.path = path, .offset = NO_OFFSET},
                 "%s; the clock offsets are lost",
                 length ? "the file holds zero bytes instead of text" : "the file is empty");
        return;
    }
    if (!text || length == 0 || strlen(text) != length) {
        diag_fail(context->diag, T2P_ERROR_FAILED, "%s: %s", path,
                  !text         ? "no such file of clock offsets"
                  : length == 0 ? "the file of clock offsets is empty"
                                : "not a table of clock offsets in ASCII or UTF-8");
        return;
    }
    const char *start = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", start, G_REGEX_RAW, 0);
    bool heading = true;
    for (guint i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (!*line || *line == '#')
            continue;
        const char *fault = heading && !g_ascii_isdigit(*line) ? NULL : table_read_row(hosts, line);
        heading = false;
        if (fault)
            diag_fail(context->diag, T2P_ERROR_FAILED, "%s: line %u: %s", path, i + 1, fault);
    }
}

static bool overlap(const OvniLoom *a, const OvniLoom *b)
{
    return a->first + a->shift <= b->last + b->shift && b->first + b->shift <= a->last + a->shift;
}

static void loom_approach(OvniLoom *loom, const OvniLoom *reference, GHashTable *hosts,
                          Diagnostics *diag)
{
    OvniHost *host = host_of(hosts, loom->name);
    bool neighbours = host == host_of(hosts, reference->name);
    loom->shift = host->offset;
    int64_t distance = reference->first + reference->shift - loom->first - loom->shift;
    Location location = input_location(loom->input, NO_OFFSET);
    if (ABS(distance) > HOUR && !(neighbours && overlap(loom, reference))) {
        loom->shift += distance;
        host->offset = neighbours ? host->offset : loom->shift;
        diag_add(diag, DIAG_WARNING, &location,
                 "the clock of loom %s is %.1f hours from that of %s, and has no offset; their "
                 "starts are aligned, but --clock-offsets with ovnisync's table is exact",
                 loom->name, (double)ABS(distance) / HOUR, reference->name);
    } else if (!neighbours && !overlap(loom, reference)) {
        diag_add(diag, DIAG_NOTICE, &location,
                 "loom %s never runs at the same time as %s; if their clocks differ, give "
                 "ovnisync's table with --clock-offsets",
                 loom->name, reference->name);
    }
}

static int loom_compare(const void *a, const void *b)
{
    int64_t left = (*(const OvniLoom *const *)a)->first;
    int64_t right = (*(const OvniLoom *const *)b)->first;
    return (left > right) - (left < right);
}

void ovni_trace_apply_offsets(OvniTrace *trace)
{
    ReadContext *context = trace->context;
    if (context->options->clock == T2P_CLOCK_RAW)
        return;
    g_autoptr(GHashTable) hosts = hosts_new();
    const char *path = context->options->clock_offsets;
    if (path)
        table_read(context, path, hosts);
    g_autoptr(GPtrArray) tables = path ? NULL : tables_find(trace);
    for (guint i = 0; tables && i < tables->len; i++) {
        path = ((const Input *)tables->pdata[i])->path;
        table_read(context, path, hosts);
    }
    for (guint i = 0; i < trace->looms->len; i++) {
        OvniLoom *loom = trace->looms->pdata[i];
        const OvniHost *host = host_of(hosts, loom->name);
        loom->shift = host->offset;
        loom->has_offset = host->listed;
        if (path && !host->listed && loom->first <= loom->last)
            diag_add(context->diag, DIAG_NOTICE, &(Location){.path = path, .offset = NO_OFFSET},
                     "it has no row for the host of loom %s", loom->name);
    }
}

void ovni_trace_align(OvniTrace *trace)
{
    ReadContext *context = trace->context;
    if (context->options->clock == T2P_CLOCK_RAW)
        return;
    g_autoptr(GHashTable) hosts = hosts_new();
    g_autoptr(GPtrArray) unlisted = g_ptr_array_new();
    const OvniLoom *reference = NULL;
    for (guint i = 0; i < trace->looms->len; i++) {
        OvniLoom *loom = trace->looms->pdata[i];
        if (loom->first <= loom->last && !loom->has_offset)
            g_ptr_array_add(unlisted, loom);
        else if (loom->first <= loom->last && !reference)
            reference = loom;
    }
    g_ptr_array_sort(unlisted, loom_compare);
    for (guint i = 0; i < unlisted->len; i++)
        loom_approach(unlisted->pdata[i], reference ? reference : unlisted->pdata[0], hosts,
                      context->diag);
}
