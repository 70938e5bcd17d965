/* The .pcf file. */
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

static bool look_alike(const Value *a, const Value *b)
{
    return strcmp(a->name, b->name) == 0 && a->colour == b->colour &&
           (a->activity == ACTIVITY_TASK) == (b->activity == ACTIVITY_TASK) &&
           a->type->kind == b->type->kind;
}

/* Gives one label to values that look alike. Fills `blocks`, by type id, with each type's lines. */
static void number_values(Paraver *paraver, GString *colours, GString **blocks, GString *tasks)
{
    const GPtrArray *values = paraver->schema->sorted_values;
    uint32_t label = FIRST_LABEL - 1;
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        bool is_new = i == 0 || !look_alike(value, values->pdata[i - 1]);
        label += is_new;
        paraver->values[value->index] = (PrvValue){label, paraver_states[value->activity].number};
        g_autofree char *line =
            g_strdup_printf("%u %s\n", label, *value->name ? value->name : EMPTY_NAME);
        GString **block = &blocks[value->type->id];
        *block = g_string_append(*block ? *block : g_string_new(NULL), line);
        if (is_new && value->type->kind == TYPE_STATE) {
            append_colour(colours, label, value->colour);
            paraver->last_state_label = label;
        }
        if (is_new && value->activity == ACTIVITY_TASK)
            g_string_append(tasks, line);
    }
}

static void append_type(GString *out, uint32_t number, const char *name, unsigned decimals,
                        const GString *values)
{
    g_string_append_printf(out, "\nEVENT_TYPE\n0 %u %s\n", number, name);
    if (decimals > 0)
        g_string_append_printf(out, "PRECISION %u\n", decimals);
    if (values)
        g_string_append_printf(out, "VALUES\n0 None\n%s", values->str);
}

static void append_fields(GString *out, const Schema *schema)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < schema->layouts->len; i++) {
        const Layout *layout = schema->layouts->pdata[i];
        for (const Field *field = layout->fields; field < layout->fields + layout->count; field++)
            if (field->number && g_hash_table_add(seen, GUINT_TO_POINTER(field->number)))
                append_type(out, field->number, field->name,
                            field->format == FIELD_SIGNED ? field->digits : 0, NULL);
    }
}

void paraver_label(Paraver *paraver, GString *out)
{
    const Schema *schema = paraver->schema;
    g_autofree GString **blocks = g_new0(GString *, schema->types->len);
    g_autoptr(GString) tasks = g_string_new(NULL);
    paraver->values = g_new0(PrvValue, schema->values->len);
    append_states(out);
    number_values(paraver, out, blocks, tasks);
    paraver->has_tasks = tasks->len > 0;
    if (paraver->has_tasks)
        append_type(out, TASK_TYPE, "Task", 0, tasks);
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        g_autoptr(GString) values = blocks[type->id];
        if (paraver->used[type->id] && type->kind != TYPE_LINK)
            append_type(out, type->number, type->name, type->decimals, values);
    }
    append_fields(out, schema);
}
