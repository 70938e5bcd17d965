/* The writer for --stats. It prints up to four tables: the time in each state, the busy time of
 * each row, the states of each row, and the tallied events. tallies.c computes the figures. */
#include "util/memory.h"
#include "write/labels.h"
#include "write/tables/tallies.h"

typedef struct {
    TextTable table;
    const Schema *schema;
    GPtrArray *labels;
    StatsTallies *tallies;
} StatsWriter;

#define MEASURES \
    {"count", COLUMN_NUMBER}, {"total", COLUMN_TIME}, {"mean", COLUMN_TIME}, {"min", COLUMN_TIME}, \
        {"max", COLUMN_TIME}, \
    { \
        "share", COLUMN_SHARE \
    }

static void stats_free(void *self)
{
    StatsWriter *stats = self;
    table_close(&stats->table);
    g_clear_pointer(&stats->labels, g_ptr_array_unref);
    g_clear_pointer(&stats->tallies, tallies_free);
    g_free(stats);
}

static const Signature signature = {.description = "a table of statistics",
                                    .pattern = "type\tstate\t"};

static void *stats_open(const WriteContext *context, const char *path)
{
    StatsWriter *stats = g_new0(StatsWriter, 1);
    if (table_open(&stats->table, context->outputs, path, &signature))
        return stats;
    stats_free(stats);
    return NULL;
}

static void stats_begin(void *self, const Schema *schema)
{
    StatsWriter *stats = self;
    stats->schema = schema;
    stats->labels = labels_new(schema);
    stats->tallies = tallies_new(schema);
}

static void stats_write(const void *self, const Batch *batch)
{
    tallies_add(((const StatsWriter *)self)->tallies, batch);
}

static const char *tally_name(const StatsTally *tally)
{
    return visible_name(tally->value ? tally->value->name : tally->track->type->name);
}

static int64_t tally_mean(const StatsTally *tally)
{
    TableSum mean = tally->total / (TableSum)tally->measured;
    mean += mean < 0 ? -0.5L : 0.5L;
    return mean < (TableSum)tally->max ? (int64_t)MAX(mean, (TableSum)INT64_MIN) : tally->max;
}

/* Sorts by type, then states by decreasing total time and events by name. */
static int tally_compare(const void *left, const void *right)
{
    const StatsTally *a = *(const StatsTally *const *)left;
    const StatsTally *b = *(const StatsTally *const *)right;
    const Type *type = a->track->type;
    const Type *other = b->track->type;
    if (type->paraver_type != other->paraver_type)
        return type->paraver_type < other->paraver_type ? -1 : 1;
    if (type != other)
        return type_compare(type, other);
    if (type->kind == TYPE_STATE && a->total != b->total)
        return a->total > b->total ? -1 : 1;
    int order = strcmp(tally_name(a), tally_name(b));
    return order || !a->value || !b->value ? order : g_strcmp0(a->value->alias, b->value->alias);
}

static void list_state(TextTable *table, const StatsTally *tally, TableSum whole)
{
    table_text(table, tally->track->type->name);
    table_text(table, tally_name(tally));
    table_number(table, (int64_t)tally->count, 0);
    table_time(table, tally->total);
    table_time(table, tally_mean(tally));
    table_time(table, tally->min);
    table_time(table, tally->max);
    table_share(table, tally->total, whole);
}

static void list_states(StatsWriter *stats, const GPtrArray *states)
{
    static const TableColumn columns[] = {{"type", COLUMN_TEXT}, {"state", COLUMN_TEXT}, MEASURES};
    g_autofree StatsTally **of_value = g_new0(StatsTally *, stats->schema->values->len);
    g_autofree TableSum *of_type = g_new0(TableSum, stats->schema->types->len);
    g_autofree StatsTally *sums = g_new(StatsTally, MIN(states->len, stats->schema->values->len));
    g_autoptr(GPtrArray) merged = g_ptr_array_new();
    for (guint i = 0; i < states->len; i++) {
        const StatsTally *tally = states->pdata[i];
        StatsTally **sum = &of_value[tally->value->index];
        if (*sum)
            tally_merge(*sum, tally);
        else
            g_ptr_array_add(merged, *sum = memcpy(&sums[merged->len], tally, sizeof *tally));
        of_type[(*sum)->track->type->id] += tally->total;
    }
    g_ptr_array_sort(merged, tally_compare);
    table_begin(&stats->table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < merged->len; i++) {
        const StatsTally *tally = merged->pdata[i];
        list_state(&stats->table, tally, of_type[tally->track->type->id]);
    }
    table_end(&stats->table);
}

static void list_rows(StatsWriter *stats, const GPtrArray *states)
{
    static const TableColumn columns[] = {{"row", COLUMN_TEXT},
                                          {"busy", COLUMN_TIME},
                                          {"share", COLUMN_SHARE},
                                          {"in_tasks", COLUMN_SHARE}};
    TextTable *table = &stats->table;
    int64_t span = stats->schema->duration - stats->schema->start;
    table_begin(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < states->len;) {
        const Container *row = ((const StatsTally *)states->pdata[i])->track->container;
        TableSum busy = 0;
        TableSum in_tasks = 0;
        for (const StatsTally *tally;
             i < states->len && (tally = states->pdata[i])->track->container == row; i++) {
            if (tally->track != container_states(row))
                continue;
            busy += activity_is_busy(tally->value->activity) ? tally->total : 0;
            in_tasks += tally->value->activity == ACTIVITY_TASK ? tally->total : 0;
        }
        table_text(table, label_of(stats->labels, row));
        table_time(table, busy);
        table_share(table, busy, span);
        table_share(table, in_tasks, span);
    }
    table_end(table);
}

static void list_states_by_row(StatsWriter *stats, const GPtrArray *states)
{
    static const TableColumn columns[] = {
        {"row", COLUMN_TEXT}, {"type", COLUMN_TEXT}, {"state", COLUMN_TEXT}, MEASURES};
    table_begin(&stats->table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < states->len; i++) {
        const StatsTally *tally = states->pdata[i];
        table_text(&stats->table, label_of(stats->labels, tally->track->container));
        list_state(&stats->table, tally, stats->schema->duration - stats->schema->start);
    }
    table_end(&stats->table);
}

static void list_events(StatsWriter *stats, const GPtrArray *events)
{
    static const TableColumn columns[] = {{"row", COLUMN_TEXT},     {"event", COLUMN_TEXT},
                                          {"count", COLUMN_NUMBER}, {"field", COLUMN_TEXT},
                                          {"mean", COLUMN_NUMBER},  {"min", COLUMN_NUMBER},
                                          {"max", COLUMN_NUMBER}};
    TextTable *table = &stats->table;
    table_begin(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < events->len; i++) {
        const StatsTally *tally = events->pdata[i];
        const Field *field = tally->field;
        table_text(table, label_of(stats->labels, tally->track->container));
        table_text(table, tally_name(tally));
        table_number(table, (int64_t)tally->count, 0);
        table_text(table, field ? field->name : "");
        int64_t numbers[] = {field ? tally_mean(tally) : 0, tally->min, tally->max};
        for (size_t j = 0; j < G_N_ELEMENTS(numbers); j++)
            if (field)
                table_number(table, numbers[j], field->format == FIELD_SIGNED ? field->digits : 0);
            else
                table_text(table, "");
    }
    table_end(table);
}

/* Returns the tallies of one kind of track, sorted by row. The caller frees only the array. */
static GPtrArray *sort_by_row(const Schema *schema, const GPtrArray *tallies, TypeKind kind)
{
    g_autofree GPtrArray **of_row = g_new0(GPtrArray *, schema->containers->len);
    for (guint i = 0; i < tallies->len; i++) {
        const Track *track = ((const StatsTally *)tallies->pdata[i])->track;
        GPtrArray **own = &of_row[track->container->id];
        if (track->type->kind == kind)
            g_ptr_array_add(*own = *own ? *own : g_ptr_array_new(), tallies->pdata[i]);
    }
    GPtrArray *sorted = g_ptr_array_new();
    for (guint i = 0; i < schema->sorted_containers->len; i++) {
        GPtrArray *own = of_row[((const Container *)schema->sorted_containers->pdata[i])->id];
        if (own) {
            g_ptr_array_sort(own, tally_compare);
            ptr_array_append(sorted, own);
            g_ptr_array_unref(own);
        }
    }
    return sorted;
}

static void stats_end(void *self)
{
    StatsWriter *stats = self;
    g_autoptr(GPtrArray) all = tallies_finish(stats->tallies);
    g_autoptr(GPtrArray) states = sort_by_row(stats->schema, all, TYPE_STATE);
    g_autoptr(GPtrArray) events = sort_by_row(stats->schema, all, TYPE_EVENT);
    list_states(stats, states);
    list_rows(stats, states);
    /* On a terminal, this long table would scroll the others out of view. */
    if (!stats->table.readable)
        list_states_by_row(stats, states);
    if (events->len > 0)
        list_events(stats, events);
}

static bool stats_requested(const T2pOptions *options)
{
    return options->stats;
}

const Writer stats_writer = {.name = "stats",
                             .open = stats_open,
                             .begin = stats_begin,
                             .write = stats_write,
                             .end = stats_end,
                             .free = stats_free,
                             .requested = stats_requested,
                             .needs = NEEDS_ALL_RECORDS | NEEDS_ALL_BATCHES};
