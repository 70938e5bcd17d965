/* Numbers the values and writes the .pcf files, which give states, event types and values their
 * names and colours. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

/* The numbers are those of Extrae, which Paraver's own views assume. */
const PrvState paraver_states[ACTIVITY_COUNT] = {
    [ACTIVITY_IDLE] = {0, 0x75c3ff, "Idle"},
    [ACTIVITY_TASK] = {1, 0x0000ff, "Running"},
    [ACTIVITY_SYNCHRONISING] = {5, 0xb30000, "Synchronization"},
    [ACTIVITY_POLLING] = {6, 0x00ff00, "Test/Probe"},
    [ACTIVITY_SCHEDULING] = {7, 0xffff00, "Scheduling"},
    [ACTIVITY_WAITING] = {8, 0xeb0000, "Waiting"},
    [ACTIVITY_SENDING] = {10, 0xff00ff, "Sending"},
    [ACTIVITY_RECEIVING] = {11, 0x6464b1, "Receiving"},
    [ACTIVITY_RUNTIME] = {15, 0xc0e000, "Runtime overhead"},
    [ACTIVITY_MOVING_DATA] = {17, 0xff0060, "Memory transfer"},
};

static void append_colour(GString *out, uint32_t number, uint32_t colour)
{
    g_string_append_printf(out, "%u {%u,%u,%u}\n", number, colour >> 16, colour >> 8 & 0xff,
                           colour & 0xff);
}

static void append_states(GString *out)
{
    g_string_append(out, "DEFAULT_OPTIONS\n\nLEVEL THREAD\nUNITS NANOSEC\n\nSTATES\n");
    for (const PrvState *state = paraver_states; state < paraver_states + ACTIVITY_COUNT; state++)
        g_string_append_printf(out, "%u %s\n", state->number, state->name);
    g_string_append(out, "\nSTATES_COLOR\n");
    for (const PrvState *state = paraver_states; state < paraver_states + ACTIVITY_COUNT; state++)
        append_colour(out, state->number, state->colour);
}

static bool share_label(const Value *a, const Value *b)
{
    return strcmp(a->name, b->name) == 0 && a->colour == b->colour &&
           (a->activity == ACTIVITY_TASK) == (b->activity == ACTIVITY_TASK) &&
           a->type->kind == b->type->kind;
}

/* The lines of a .pcf that all row sets share. */
typedef struct {
    GString *colours, *tasks;
    GString **values;          /* by type id */
    GString **negative_values; /* the same, for the magnitudes of negative values */
} PrvLabels;

static void append_line(GString **lines, const char *line)
{
    *lines = g_string_append(*lines ? *lines : g_string_new(NULL), line);
}

/* Values with the same name, colour and kind share a label. They are adjacent in the schema. */
void paraver_number_values(PrvWriter *paraver)
{
    const GPtrArray *values = paraver->schema->sorted_values;
    paraver->values = g_new0(PrvValue, paraver->schema->values->len);
    uint32_t label = FIRST_LABEL - 1;
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        label += i == 0 || !share_label(value, values->pdata[i - 1]);
        paraver->values[value->index] =
            (PrvValue){.label = label, .state = paraver_states[value->activity].number};
        if (value->type->kind == TYPE_STATE)
            paraver->last_state_label = label;
    }
}

/* Renders the .pcf line of each value. A value of a numeric channel is listed under its own number,
 * and any other value under its label. */
static void list_values(const PrvWriter *paraver, PrvLabels *labels)
{
    const GPtrArray *values = paraver->schema->sorted_values;
    uint32_t previous = 0;
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        uint32_t label = paraver->values[value->index].label;
        bool is_new_state = label != previous && value->type->kind == TYPE_STATE;
        previous = label;
        int64_t number =
            value->type->format == EVENT_NAMED ? label : MAX(value->number, -INT64_MAX);
        g_autofree char *line = g_strdup_printf("%" PRId64 " %s\n", ABS(number),
                                                *value->name ? value->name : EMPTY_NAME);
        append_line(&(number < 0 ? labels->negative_values : labels->values)[value->type->id],
                    line);
        if (is_new_state)
            append_colour(labels->colours, label, value->colour);
        if (is_new_state && value->activity == ACTIVITY_TASK)
            g_string_append(labels->tasks, line);
    }
}

static char *type_line(uint32_t number, const char *name)
{
    return g_strdup_printf("0 %u %s\n", number, name);
}

static char *negative_type_line(uint32_t number, const char *name)
{
    return g_strdup_printf("0 %u %s (negative)\n", number + NEGATIVE_TYPE_OFFSET, name);
}

/* Appends an EVENT_TYPE block. `lines` declares one or more event types, which share `values`. */
static void append_block(GString *out, const char *lines, unsigned decimals, const GString *values,
                         bool has_none)
{
    g_string_append_printf(out, "\nEVENT_TYPE\n%s", lines);
    if (decimals > 0)
        g_string_append_printf(out, "PRECISION %u\n", decimals);
    if (values)
        g_string_append_printf(out, "VALUES\n%s%s", has_none ? "0 None\n" : "", values->str);
}

/* Several layouts may contain the same field, so `seen` holds the event types already listed. */
static void append_field(GString *out, const Field *field, uint32_t number, bool negative,
                         GHashTable *seen)
{
    uint32_t type = number + (negative ? NEGATIVE_TYPE_OFFSET : 0);
    if (!number || !g_hash_table_add(seen, GUINT_TO_POINTER(type)))
        return;
    g_autofree char *line = (negative ? negative_type_line : type_line)(number, field->name);
    append_block(out, line, field_decimals(field), NULL, false);
}

static void append_fields(GString *out, const PrvWriter *paraver)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paraver->schema->sorted_layouts->len; i++) {
        const Layout *layout = paraver->schema->sorted_layouts->pdata[i];
        for (size_t j = 0; j < layout->count; j++) {
            append_field(out, &layout->fields[j], field_number(paraver, layout, j), false, seen);
            if (paraver->negative[negatives_field_flag(paraver, layout, j)])
                append_field(out, &layout->fields[j], field_number(paraver, layout, j), true, seen);
        }
    }
}

/* Types that share their value labels are listed in one block. */
static void append_types(GString *out, const PrvWriter *paraver, const PrvRowSet *row_set,
                         const PrvLabels *labels)
{
    const Schema *schema = paraver->schema;
    g_autofree GString **lines = g_new0(GString *, schema->types->len);
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        g_autofree char *line = type_line(type_number(paraver, type), type->name);
        if (row_set->used[type->id])
            append_line(&lines[type_labels(type)->id], line);
    }
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        g_autoptr(GString) own = lines[type->id];
        if (own)
            append_block(out, own->str, type->decimals, labels->values[type->id],
                         type->format == EVENT_NAMED);
        g_autofree char *negative = negative_type_line(type_number(paraver, type), type->name);
        if (row_set->negative[type->id])
            append_block(out, negative, type->decimals,
                         labels->negative_values[type_labels(type)->id], false);
    }
}

static void free_lines(GString **lines, guint count)
{
    for (guint i = 0; i < count; i++)
        if (lines[i])
            g_string_free(lines[i], TRUE);
    g_free(lines);
}

void paraver_write_labels(const PrvWriter *paraver)
{
    const Schema *schema = paraver->schema;
    g_autoptr(GString) head = g_string_new(NULL);
    g_autoptr(GString) tasks = g_string_new(NULL);
    g_autofree char *task_line = type_line(TASK_TYPE, "Task");
    PrvLabels labels = {.colours = head,
                        .tasks = tasks,
                        .values = g_new0(GString *, schema->types->len),
                        .negative_values = g_new0(GString *, schema->types->len)};
    append_states(head);
    list_values(paraver, &labels);
    if (tasks->len > 0)
        append_block(head, task_line, 0, tasks, true);
    for (unsigned i = 0; i < paraver->row_set_count; i++) {
        g_autoptr(GString) out = g_string_new(head->str);
        append_types(out, paraver, &paraver->row_sets[i], &labels);
        append_fields(out, paraver);
        row_set_write_labels(paraver, &paraver->row_sets[i], out);
    }
    free_lines(labels.values, schema->types->len);
    free_lines(labels.negative_values, schema->types->len);
}
