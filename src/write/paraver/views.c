/* Writes the views (.cfg files). Each view refers only to rows and event types that the trace has,
 * because Paraver interrupts the user with a dialog about a missing type. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

enum { ROW_PIXELS = 22, FRAME_PIXELS = 70, HEIGHT_MAX = 900 };

typedef enum { STYLE_STATES, STYLE_NAMES, STYLE_COUNTER, STYLE_AMOUNTS, STYLE_EVENTS } PrvViewStyle;

typedef struct {
    const char *name;
    PrvViewStyle style;
    TypeKind kind;     /* the view shows all types of this kind */
    const Type *type;  /* if not NULL, it shows only this type */
    bool tasks;        /* it shows TASK_TYPE instead */
    const char *table; /* if not NULL, the name of a table of times to add */
} PrvView;

/* Adds the container's types that the view shows to `types`. A view of all states shows only the
 * first state type of each container. */
static void view_select(const PrvView *view, const Container *container, GHashTable *types)
{
    for (guint i = 0; i < container->tracks->len; i++) {
        const Track *track = container->tracks->pdata[i];
        bool wanted = view->type
                          ? track->type == view->type
                          : track->type->kind == view->kind && (view->kind != TYPE_STATE || i == 0);
        if (wanted && (!view->tasks || track->ran_tasks))
            g_hash_table_add(types, (void *)track->type);
    }
}

/* Finds the rows and the types that the view shows. */
static void view_collect(const PrvWriter *paraver, const PrvRowSet *row_set, const PrvView *view,
                         GHashTable *rows, GHashTable *types)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paraver->schema->sorted_containers->len; i++) {
        const Container *container = paraver->schema->sorted_containers->pdata[i];
        const PrvRow *row = row_set->rows.of_container[container->id];
        g_hash_table_remove_all(own);
        if (row)
            view_select(view, container, own);
        if (g_hash_table_size(own) == 0)
            continue;
        g_hash_table_add(rows, (void *)row);
        view_select(view, container, types);
    }
}

static void append_rows(GString *out, const PrvRows *rows, GHashTable *shown)
{
    for (guint i = 0; i < rows->processes->len; i++) {
        const GPtrArray *own = g_array_index(rows->processes, PrvProcess, i).rows;
        g_string_append_printf(out, "window_object thread { 0, %u, %u, {", i, own->len);
        for (guint j = 0; j < own->len; j++)
            g_string_append_printf(out, "%s %d", j ? "," : "",
                                   g_hash_table_contains(shown, own->pdata[j]));
        g_string_append(out, " } }\n");
    }
}

static void append_filter(GString *out, const PrvWriter *paraver, const PrvView *view,
                          GHashTable *types)
{
    if (view->style == STYLE_STATES) {
        g_string_append(out, "window_selected_functions { 2, { {thread, State As Is}, "
                             "{evt_type, All} } }\n");
        return;
    }
    g_string_append_printf(out,
                           "window_selected_functions { 2, { {thread, %s}, "
                           "{evt_type, =} } }\nwindow_filter_module evt_type ",
                           view->style == STYLE_EVENTS    ? "Last Evt Type"
                           : view->style == STYLE_AMOUNTS ? "Next Evt Val"
                                                          : "Last Evt Val");
    if (view->tasks) {
        g_string_append_printf(out, "1 %d\n", TASK_TYPE);
        return;
    }
    g_string_append_printf(out, "%u", g_hash_table_size(types));
    for (guint i = 0; i < paraver->schema->sorted_types->len; i++) {
        const Type *type = paraver->schema->sorted_types->pdata[i];
        if (g_hash_table_contains(types, type))
            g_string_append_printf(out, " %u", type_number(paraver, type));
    }
    g_string_append_c(out, '\n');
}

static void append_window_start(GString *out, const char *name, const char *type, int id)
{
    g_string_append_printf(
        out, "\n< NEW DISPLAYING WINDOW %s >\nwindow_name %s\nwindow_type %s\nwindow_id %d\n", name,
        name, type, id);
}

static void append_style(GString *out, const Schema *schema, const PrvView *view, guint rows,
                         bool open)
{
    char start[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(start, sizeof start, (double)schema->start / (double)MAX(schema->duration, 1));
    bool counter = view->style == STYLE_COUNTER || view->style == STYLE_AMOUNTS;
    const char *draw = counter ? "draw_maximum" : "draw_mode";
    g_string_append_printf(
        out,
        "window_width 1000\nwindow_height %u\nwindow_level thread\nwindow_units Milliseconds\n"
        "window_compute_y_max true\nwindow_begin_time_relative %s\nwindow_end_time_relative 1\n"
        "window_comm_lines_enabled %s\nwindow_flags_enabled %s\nwindow_noncolor_mode %s\n"
        "window_drawmode %s\nwindow_drawmode_rows %s\nwindow_open %s\n",
        MIN(FRAME_PIXELS + ROW_PIXELS * rows * (counter ? 4 : 1), HEIGHT_MAX), start,
        view->style == STYLE_NAMES && !view->tasks ? "true" : "false",
        view->style == STYLE_EVENTS ? "true" : "false", counter ? "false" : "true", draw, draw,
        open ? "true" : "false");
    if (counter)
        g_string_append(out, "window_color_mode window_in_null_gradient_mode\n");
}

/* Shows a signed value v (see negative.c) by combining two hidden windows. The first window follows
 * only the original type, so it shows max(v, 0). The second also follows the type of the negative
 * values, so it shows |v|. The visible window computes v = 2 * max(v, 0) - |v|. */
static void append_signed_windows(GString *out, const PrvWriter *paraver, const PrvView *view,
                                  guint rows)
{
    const Schema *schema = paraver->schema;
    static const char *const parts[] = {"positive part", "magnitude"};
    for (int i = 0; i < 2; i++) {
        g_autofree char *name = g_strdup_printf("%s (%s)", view->name, parts[i]);
        append_window_start(out, name, "single", i + 1);
        append_style(out, schema, view, rows, false);
        g_string_append_printf(out,
                               "window_selected_functions { 2, { {thread, Last Evt Val}, "
                               "{evt_type, =} } }\nwindow_filter_module evt_type %d %u",
                               i + 1, type_number(paraver, view->type));
        if (i > 0)
            g_string_append_printf(out, " %u",
                                   type_number(paraver, view->type) + NEGATIVE_TYPE_OFFSET);
        g_string_append_c(out, '\n');
    }
    append_window_start(out, view->name, "composed", 3);
    /* The spelling is Paraver's. */
    g_string_append(out,
                    "window_factors 2 1\nwindow_operation substract\nwindow_identifiers 1 2\n");
    append_style(out, schema, view, rows, true);
}

static void append_table(GString *out, const PrvWriter *paraver, const PrvView *view)
{
    bool states = view->style == STYLE_STATES;
    g_string_append_printf(
        out,
        "\n< NEW ANALYZER2D >\nAnalyzer2D.Name: %s\nAnalyzer2D.Width: 1000\n"
        "Analyzer2D.Height: 500\nAnalyzer2D.ControlWindow: 1\nAnalyzer2D.DataWindow: 1\n"
        "Analyzer2D.Statistic: Time\nAnalyzer2D.CalculateAll: True\nAnalyzer2D.HideCols: True\n"
        "Analyzer2D.HorizVert: Horizontal\nAnalyzer2D.Zoom: Disabled\n"
        "Analyzer2D.AnalysisLimits: Alltrace\nAnalyzer2D.ComputeYScale: False\n"
        "Analyzer2D.Minimum: %d\nAnalyzer2D.Maximum: %u\nAnalyzer2D.Delta: 1\n",
        view->table, states ? 0 : FIRST_LABEL,
        states ? FIRST_LABEL : paraver->last_state_label + 1);
}

/* Adds a custom palette for a numeric channel, whose values can exceed Paraver's default
 * palette. */
static void append_palette(GString *out, const Schema *schema, const Type *type)
{
    const char *opening = "window_custom_color_enabled true\nwindow_custom_color_palette ";
    size_t start = out->len;
    for (guint i = 0; i < schema->sorted_values->len; i++) {
        const Value *value = schema->sorted_values->pdata[i];
        if (value->type == type && value->number >= 0)
            g_string_append_printf(
                out, "%s{%" PRId64 ":%u,%u,%u}", out->len > start ? "," : opening, value->number,
                value->colour >> 16, value->colour >> 8 & 0xff, value->colour & 0xff);
    }
    if (out->len > start)
        g_string_append_c(out, '\n');
}

/* Appends the header and the timeline of a view. If `rows` is NULL, all rows are shown. */
static void append_timeline(GString *out, const PrvWriter *paraver, const PrvRowSet *row_set,
                            const PrvView *view, GHashTable *rows, GHashTable *types)
{
    guint height = rows ? g_hash_table_size(rows) : row_set->rows.count;
    bool is_signed =
        view->type && view->style != STYLE_AMOUNTS && row_set->negative[view->type->id];
    g_string_append_printf(out, "#ParaverCFG\nConfigFile.Version: 3.4\nConfigFile.NumWindows: %d\n",
                           is_signed ? 3 : 1);
    if (is_signed) {
        append_signed_windows(out, paraver, view, height);
    } else {
        append_window_start(out, view->name, "single", 1);
        append_style(out, paraver->schema, view, height, !view->table);
    }
    if (rows)
        append_rows(out, &row_set->rows, rows);
    if (view->type && view->type->kind == TYPE_CHANNEL && view->type->format != EVENT_NAMED)
        append_palette(out, paraver->schema, type_labels(view->type));
    if (!is_signed)
        append_filter(out, paraver, view, types);
}

static void write_view(const PrvWriter *paraver, const PrvRowSet *row_set, const char *name,
                       const PrvView *view)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    view_collect(paraver, row_set, view, rows, types);
    if (g_hash_table_size(rows) == 0)
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    append_timeline(out, paraver, row_set, view, rows, types);
    if (view->table)
        append_table(out, paraver, view);
    g_autofree char *file = row_set == paraver->row_sets
                                ? g_strdup(name)
                                : g_strconcat(row_set->rows.row_set, "/", name, NULL);
    paraver_save_view(paraver, file, out);
}

/* Returns the name of a type's view. The alias is used only if the type kept its hinted number,
 * which shows that no other type clashes with it. */
static char *view_file(const PrvWriter *paraver, const char *prefix, const Type *type)
{
    if (type->alias && type_number(paraver, type) == type->paraver_type)
        return g_strconcat(prefix, type->alias, NULL);
    return g_strdup_printf("%s%u", prefix, type_number(paraver, type));
}

/* A channel's view shows all rows, so it can also be used with traces of other runs. */
static void write_channel_view(const PrvWriter *paraver, const PrvRowSet *row_set, const Type *type)
{
    PrvView view = {
        .name = type->name, .style = type->is_amount ? STYLE_AMOUNTS : STYLE_NAMES, .type = type};
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    g_hash_table_add(types, (void *)type);
    append_timeline(out, paraver, row_set, &view, NULL, types);
    g_autofree char *file = type->view ? g_strdup(type->view) : view_file(paraver, "", type);
    paraver_save_view(paraver, file, out);
}

void paraver_write_views(const PrvWriter *paraver, const PrvRowSet *row_set)
{
    static const struct {
        const char *file;
        PrvView view;
    } views[] = {
        {"tasks", {.name = "Tasks", .style = STYLE_NAMES, .kind = TYPE_STATE, .tasks = true}},
        {"states", {.name = "States", .style = STYLE_STATES, .kind = TYPE_STATE, .type = NULL}},
        {"runtime-states",
         {.name = "Runtime states", .style = STYLE_NAMES, .kind = TYPE_STATE, .type = NULL}},
        {"events", {.name = "Events", .style = STYLE_EVENTS, .kind = TYPE_EVENT, .type = NULL}},
        {"time-per-state",
         {.name = "States", .style = STYLE_STATES, .kind = TYPE_STATE, .table = "Time per state"}},
        {"time-per-task",
         {.name = "Tasks",
          .style = STYLE_NAMES,
          .kind = TYPE_STATE,
          .tasks = true,
          .table = "Time per task"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        write_view(paraver, row_set, views[i].file, &views[i].view);
    for (guint i = 0; i < paraver->schema->sorted_types->len; i++) {
        const Type *type = paraver->schema->sorted_types->pdata[i];
        g_autofree char *file = view_file(paraver, "counter-", type);
        if (row_set->used[type->id] && type->kind == TYPE_COUNTER)
            write_view(paraver, row_set, file,
                       &(PrvView){.name = type->name, .style = STYLE_COUNTER, .type = type});
        if (row_set->used[type->id] && type->kind == TYPE_CHANNEL)
            write_channel_view(paraver, row_set, type);
    }
}
