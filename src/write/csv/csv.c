/* The CSV writer: one line for each state interval, event, counter sample and link, sorted by start
 * time. An interval is a period during which one state is on top of its stack, so the intervals of
 * a track never overlap.
 *
 * csv_begin() renders all repeated text. After that the writer is read-only, so that threads can
 * format batches in parallel. */
#include "util/memory.h"
#include "util/text_pool.h"
#include "write/csv/cell.h"
#include "write/labels.h"
#include "write/writer.h"

#define HEADINGS "kind,process,row,type,name,start_ns,end_ns,duration_ns,depth,resumed,value,to"

/* The maximum size of a line, not counting its names, fields and empty columns. */
enum { LINE_ROOM = 8 * NUMBER_ROOM };

typedef struct {
    const Text *head; /* "KIND,PROCESS,ROW,TYPE," except for links */
    const Text *name; /* "TYPE," */
    const Type *type;
    const char *id_prefix;
} CsvTrack;

typedef struct {
    const Text *prefix; /* "PROCESS,ROW," */
    const Text *label;
} CsvRow;

/* The column of one field of a layout. A layout's array of these is sorted by column. */
typedef struct {
    guint column, field;
} CsvFieldColumn;

typedef struct {
    Output *output;
    const Schema *schema;
    TextPool *pool;
    CsvTrack *tracks;         /* by id */
    CsvRow *rows;             /* by container id */
    const Text **values;      /* "NAME," by index */
    GPtrArray *field_columns; /* by layout id: an array of CsvFieldColumn */
    const Text *commas;       /* one comma for each field column */
    size_t longest;           /* the length of the longest rendered text */
} CsvWriter;

static const Signature signature = {.description = "a CSV table that trace2paje wrote",
                                    .pattern = HEADINGS};

static void *csv_open(const WriteContext *context, const char *path)
{
    Output *output = outputs_open(context->outputs, path, &signature);
    return output ? memory_copy(&(CsvWriter){.output = output, .pool = text_pool_new()},
                                sizeof(CsvWriter))
                  : NULL;
}

static void csv_free(void *self)
{
    CsvWriter *csv = self;
    text_pool_free(csv->pool);
    g_free(csv->tracks);
    g_free(csv->rows);
    g_free(csv->values);
    g_clear_pointer(&csv->field_columns, g_ptr_array_unref);
    g_free(csv);
}

static const Text *render(CsvWriter *csv, const char *before, const char *name, const char *after)
{
    g_autofree char *cell = csv_name(name);
    const Text *text = text_pool_printf(csv->pool, "%s%s%s", before, cell, after);
    csv->longest = MAX(csv->longest, text->length);
    return text;
}

static void render_row(CsvWriter *csv, const GPtrArray *labels, const Container *container)
{
    static const char *const kinds[] = {
        [TYPE_STATE] = "state,", [TYPE_EVENT] = "event,", [TYPE_COUNTER] = "counter,"};
    const char *label = label_of(labels, container);
    const Text *process = render(csv, "", label_of(labels, container_process(container)), ",");
    CsvRow *row = &csv->rows[container->id];
    *row = (CsvRow){.prefix = render(csv, process->bytes, label, ","),
                    .label = render(csv, "", label, "")};
    for (guint i = 0; i < container->tracks->len; i++) {
        const Track *track = container->tracks->pdata[i];
        const Type *type = track->type;
        CsvTrack *own = &csv->tracks[track->id];
        *own = (CsvTrack){.head = NULL,
                          .name = render(csv, "", type->name, ","),
                          .type = type,
                          .id_prefix = container->id_prefix};
        if (type->kind < G_N_ELEMENTS(kinds)) {
            g_autofree char *start = g_strconcat(kinds[type->kind], row->prefix->bytes, NULL);
            own->head = render(csv, start, type->name, ",");
        }
    }
}

static int field_column_compare(const void *a, const void *b)
{
    return ((const CsvFieldColumn *)a)->column < ((const CsvFieldColumn *)b)->column ? -1 : 1;
}

/* Assigns a column to each field, and appends the headings to `header`. Fields with the same name
 * share a column. */
static void assign_field_columns(CsvWriter *csv, GString *header)
{
    const GPtrArray *layouts = csv->schema->sorted_layouts;
    g_auto(GStrv) fixed = g_strsplit(HEADINGS, ",", 0);
    g_autoptr(GHashTable) columns = g_hash_table_new(g_str_hash, g_str_equal); /* counted from 1 */
    csv->field_columns = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(csv->field_columns, (gint)layouts->len);
    for (guint i = 0; i < layouts->len; i++) {
        const Layout *layout = layouts->pdata[i];
        CsvFieldColumn *field_columns = csv->field_columns->pdata[layout->id] =
            g_new(CsvFieldColumn, layout->count + 1);
        for (guint j = 0; j < layout->count; j++) {
            const char *name = layout->fields[j].name;
            guint column = GPOINTER_TO_UINT(g_hash_table_lookup(columns, name));
            if (column == 0) {
                bool taken = g_strv_contains((const char *const *)fixed, name);
                g_autofree char *heading = g_strconcat(taken ? "field_" : "", name, NULL);
                g_autofree char *cell = csv_name(heading);
                g_string_append_printf(header, ",%s", cell);
                column = g_hash_table_size(columns) + 1;
                g_hash_table_insert(columns, (char *)name, GUINT_TO_POINTER(column));
            }
            field_columns[j] = (CsvFieldColumn){.column = column - 1, .field = j};
        }
        qsort(field_columns, layout->count, sizeof(CsvFieldColumn), field_column_compare);
    }
    g_autofree char *commas = g_strnfill(g_hash_table_size(columns), ',');
    csv->commas = text_pool_printf(csv->pool, "%s", commas);
}

static void csv_begin(void *self, const Schema *schema)
{
    CsvWriter *csv = self;
    csv->schema = schema;
    csv->tracks = g_new0(CsvTrack, schema->tracks->len);
    csv->rows = g_new0(CsvRow, schema->containers->len);
    csv->values = g_new0(const Text *, schema->values->len);
    g_autoptr(GPtrArray) labels = labels_new(schema);
    for (guint i = 0; i < schema->sorted_containers->len; i++)
        render_row(csv, labels, schema->sorted_containers->pdata[i]);
    for (guint i = 0; i < schema->sorted_values->len; i++) {
        const Value *value = schema->sorted_values->pdata[i];
        csv->values[value->index] = render(csv, "", value->name, ",");
    }
    g_autoptr(GString) header = g_string_new(HEADINGS);
    assign_field_columns(csv, header);
    output_append(csv->output, g_string_append_c(header, '\n'));
}

/* Writes all field columns, leaving empty those that the record does not have. */
static char *put_fields(char *p, const CsvWriter *csv, const Record *record)
{
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(csv->schema, record, values);
    guint done = 0;
    for (size_t i = 0; layout && i < layout->count; i++) {
        CsvFieldColumn entry = ((const CsvFieldColumn *)csv->field_columns->pdata[layout->id])[i];
        const Field *field = &layout->fields[entry.field];
        const FieldValue *value = &values[entry.field];
        for (; done <= entry.column; done++)
            p = put_char(p, ',');
        if (field->format == FIELD_TEXT)
            p = csv_put_field(p, value->text, (size_t)value->number);
        else
            p = put_field(p, field, csv->tracks[record->track].id_prefix, value->number);
    }
    return put_text(p, csv->commas) - done;
}

static inline char *put_times(char *p, TimeCache *time_caches, int64_t start, int64_t end)
{
    p = put_char(put_ns(p, &time_caches[0], start), ',');
    p = put_char(put_ns(p, &time_caches[end != start], end), ',');
    return put_signed(p, end - start);
}

static char *put_state(char *p, const CsvWriter *csv, TimeCache *time_caches, const Record *record,
                       uint32_t depth)
{
    p = put_text(p, csv->tracks[record->track].head);
    p = put_text(p, csv->values[record->value & VALUE_INDEX]);
    p = put_char(put_times(p, time_caches, record->key, record->number), ',');
    p = put_char(put_unsigned(p, stack_depth_after(depth, record) - 1), ',');
    return put_string(put_char(p, record->kind == RECORD_POP ? '1' : '0'), ",,");
}

/* Writes an event or a counter sample. A hexadecimal value goes in the name column, so that the
 * value column stays numeric. */
static char *put_point(char *p, const CsvWriter *csv, TimeCache *time_caches, const Record *record)
{
    const CsvTrack *track = &csv->tracks[record->track];
    bool is_event = record->kind == RECORD_EVENT;
    EventFormat format = is_event ? track->type->format : EVENT_DECIMAL;
    p = put_text(p, track->head);
    if (format == EVENT_HEX)
        p = put_char(put_hex(put_string(p, "0x"), (uint64_t)record->number, 1), ',');
    else
        p = put_text(p, format == EVENT_NAMED ? csv->values[record->value & VALUE_INDEX]
                                              : track->name);
    p = put_string(put_times(p, time_caches, record->key, record->key), ",,,");
    if (!is_event)
        p = put_fixed(p, record->number, track->type->decimals);
    else if (format == EVENT_DECIMAL)
        p = put_unsigned(p, (uint64_t)record->number);
    return put_char(p, ',');
}

static char *put_link(char *p, const CsvWriter *csv, TimeCache *time_caches, const Record *record)
{
    const Text *name = csv->tracks[record->track].name;
    LinkData link = record_link(record);
    p = put_text(put_string(p, "link,"), csv->rows[record->value].prefix);
    p = put_times(put_text(put_text(p, name), name), time_caches, record->key, record->number);
    p = put_char(put_unsigned(put_string(p, ",,,"), link.size), ',');
    return put_text(p, csv->rows[link.peer].label);
}

static void csv_write(const void *self, const Batch *batch)
{
    const CsvWriter *csv = self;
    GString *out = g_string_truncate(batch->text, 0);
    size_t room = LINE_ROOM + 4 * csv->longest + 2 * (size_t)csv->commas->length;
    TimeCache time_caches[2] = {0}; /* for starts and for ends */
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        char *p = text_reserve(out, room + record_fields_room(csv->schema, record));
        if (record_is_interval(record))
            p = put_state(p, csv, time_caches, record, batch->depths[i]);
        else if (record->kind >= RECORD_EVENT && record->kind <= RECORD_ADD)
            p = put_point(p, csv, time_caches, record);
        else if (record->kind == RECORD_LINK_START)
            p = put_link(p, csv, time_caches, record);
        else
            continue;
        p = record->words ? put_fields(p, csv, record) : put_text(p, csv->commas);
        text_commit(out, put_char(p, '\n'));
        output_drain(csv->output, batch->index, out);
    }
    output_write(csv->output, batch->index, out);
}

const Writer csv_writer = {.name = "csv",
                           .suffix = ".csv",
                           .open = csv_open,
                           .begin = csv_begin,
                           .write = csv_write,
                           .end = NULL,
                           .free = csv_free,
                           .needs = NEEDS_DEPTHS,
                           .lists_records = true};
