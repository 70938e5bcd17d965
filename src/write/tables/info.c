/* The writer for --info: a summary of the input, from the items that the readers gave to the
 * diagnostics, the schema and the warnings. It needs no records. */
#include "write/labels.h"
#include "write/tables/table.h"
#include "write/writer.h"

typedef struct {
    TextTable table;
    Diagnostics *diag;
    const Schema *schema;
} InfoWriter;

static void info_free(void *self)
{
    InfoWriter *info = self;
    table_close(&info->table);
    g_free(info);
}

static const Signature signature = {.description = "the description of a trace",
                                    .pattern = "Format\t"};

static void *info_open(const WriteContext *context, const char *path)
{
    InfoWriter *info = g_new0(InfoWriter, 1);
    info->diag = context->diag;
    if (table_open(&info->table, context->outputs, path, &signature))
        return info;
    info_free(info);
    return NULL;
}

static void info_begin(void *self, const Schema *schema)
{
    ((InfoWriter *)self)->schema = schema;
}

static void list_count(TextTable *table, const char *name, uint64_t count)
{
    table_text(table, name);
    table_number(table, (int64_t)count, 0);
}

static bool is_row(const Container *container)
{
    for (guint i = 0; i < container->tracks->len; i++) {
        TypeKind kind = ((const Track *)container->tracks->pdata[i])->type->kind;
        if (kind != TYPE_CHANNEL && kind != TYPE_LINK)
            return true;
    }
    return container->linked;
}

/* Lists the counts and the duration. Rows in a separate row set, such as CPUs, do not make the host
 * that contains them count as a process. */
static void list_schema(TextTable *table, const Schema *schema)
{
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    guint rows = 0;
    for (guint i = 0; i < schema->sorted_containers->len; i++) {
        const Container *container = schema->sorted_containers->pdata[i];
        rows += is_row(container);
        if (is_row(container) && !container->type->row_set)
            g_hash_table_add(processes, (void *)container_process(container));
    }
    list_count(table, "Processes", g_hash_table_size(processes));
    list_count(table, "Rows", rows);
    if (schema->start > 0) {
        table_text(table, table->readable ? "Start" : "Start (ns)");
        table_time(table, schema->start);
    }
    table_text(table, table->readable ? "Duration" : "Duration (ns)");
    table_time(table, schema->duration - schema->start);
}

static void info_end(void *self)
{
    static const TableColumn columns[] = {{NULL, COLUMN_TEXT}, {NULL, COLUMN_TEXT}};
    InfoWriter *info = self;
    TextTable *table = &info->table;
    table_begin(table, columns, G_N_ELEMENTS(columns));
    const GPtrArray *items = diag_info_items(info->diag);
    for (guint i = 0; i < items->len; i++)
        table_text(table, items->pdata[i]);
    list_count(table, "Events", diag_count_events(info->diag, 0));
    list_schema(table, info->schema);

    bool damaged = diag_status(info->diag, NULL) == T2P_DAMAGED;
    table_text(table, "Damage");
    table_text(table, damaged ? "cut short or corrupt" : "none");
    g_auto(GStrv) warnings = diag_warnings(info->diag);
    for (char **warning = warnings; *warning; warning++) {
        table_text(table, "Warning");
        table_text(table, *warning);
    }
    table_end(table);
}

static bool info_requested(const T2pOptions *options)
{
    return options->info;
}

const Writer info_writer = {.name = "info",
                            .open = info_open,
                            .begin = info_begin,
                            .end = info_end,
                            .free = info_free,
                            .requested = info_requested,
                            .needs = NEEDS_ALL_RECORDS};
