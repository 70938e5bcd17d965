/* The .cfg files. Each shows only the rows and types that the trace has, since Paraver stops to ask
 * about a missing type. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

enum { ROW_PIXELS = 22, FRAME_PIXELS = 70, HEIGHT_MOST = 900 };

typedef enum { LOOK_STATES, LOOK_NAMES, LOOK_COUNTER, LOOK_AMOUNTS, LOOK_EVENTS } Look;

typedef struct {
    const char *name;
    Look look;
    TypeKind kind;    /* it shows the types of this kind, */
    const Type *type; /* or just this one, if not NULL */
    bool tasks;       /* it shows TASK_TYPE instead */
    const char *table;
} View;

/* Of a container's state types, only the first belongs in a view of all states. */
static void view_select(const View *view, const Container *container, GHashTable *types)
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
static void view_survey(const Paraver *paraver, const Sheet *sheet, const View *view,
                        GHashTable *rows, GHashTable *types)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < paraver->schema->sorted_containers->len; i++) {
        const Container *container = paraver->schema->sorted_containers->pdata[i];
        const Row *row = sheet->rows.of_container[container->id];
        g_hash_table_remove_all(own);
        if (row)
            view_select(view, container, own);
        if (g_hash_table_size(own) == 0)
            continue;
        g_hash_table_add(rows, (void *)row);
        view_select(view, container, types);
    }
}

static void append_rows(GString *out, const Rows *rows, GHashTable *shown)
{
    for (guint i = 0; i < rows->processes->len; i++) {
        const GPtrArray *own = g_array_index(rows->processes, Process, i).rows;
        g_string_append_printf(out, "window_object thread { 0, %u, %u, {", i, own->len);
        for (guint j = 0; j < own->len; j++)
            g_string_append_printf(out, "%s %d", j ? "," : "",
                                   g_hash_table_contains(shown, own->pdata[j]));
        g_string_append(out, " } }\n");
    }
}

static void append_filter(GString *out, const Paraver *paraver, const View *view, GHashTable *types)
{
    if (view->look == LOOK_STATES) {
        g_string_append(out, "window_selected_functions { 2, { {thread, State As Is}, "
                             "{evt_type, All} } }\n");
        return;
    }
    g_string_append_printf(out,
                           "window_selected_functions { 2, { {thread, %s}, "
                           "{evt_type, =} } }\nwindow_filter_module evt_type ",
                           view->look == LOOK_EVENTS    ? "Last Evt Type"
                           : view->look == LOOK_AMOUNTS ? "Next Evt Val"
                                                        : "Last Evt Val");
    if (view->tasks) {
        g_string_append_printf(out, "1 %d\n", TASK_TYPE);
        return;
    }
    g_string_append_printf(out, "%u", g_hash_table_size(types));
    for (guint i = 0; i < paraver->schema->sorted_types->len; i++) {
        const Type *type = paraver->schema->sorted_types->pdata[i];
        if (g_hash_table_contains(types, type))
            g_string_append_printf(out, " %u", type->number);
    }
    g_string_append_c(out, '\n');
}

static void append_window(GString *out, const Schema *schema, const View *view, guint rows)
{
    char start[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(start, sizeof start, (double)schema->start / (double)MAX(schema->duration, 1));
    bool counter = view->look == LOOK_COUNTER || view->look == LOOK_AMOUNTS;
    const char *draw = counter ? "draw_maximum" : "draw_mode";
    g_string_append_printf(
        out,
        "#ParaverCFG\nConfigFile.Version: 3.4\nConfigFile.NumWindows: 1\n\n"
        "< NEW DISPLAYING WINDOW %s >\nwindow_name %s\nwindow_type single\nwindow_id 1\n"
        "window_width 1000\nwindow_height %u\nwindow_level thread\nwindow_units Milliseconds\n"
        "window_compute_y_max true\nwindow_begin_time_relative %s\nwindow_end_time_relative 1\n"
        "window_comm_lines_enabled %s\nwindow_flags_enabled %s\nwindow_noncolor_mode %s\n"
        "window_drawmode %s\nwindow_drawmode_rows %s\nwindow_open %s\n",
        view->name, view->name,
        MIN(FRAME_PIXELS + ROW_PIXELS * rows * (counter ? 4 : 1), HEIGHT_MOST), start,
        view->look == LOOK_NAMES && !view->tasks ? "true" : "false",
        view->look == LOOK_EVENTS ? "true" : "false", counter ? "false" : "true", draw, draw,
        view->table ? "false" : "true");
    if (counter)
        g_string_append(out, "window_color_mode window_in_null_gradient_mode\n");
}

static void append_table(GString *out, const Paraver *paraver, const View *view)
{
    bool states = view->look == LOOK_STATES;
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

/* Paraver's own palette is too short for values that bring their numbers. */
static void append_palette(GString *out, const Schema *schema, const Type *type)
{
    const char *lead = "window_custom_color_enabled true\nwindow_custom_color_palette ";
    size_t start = out->len;
    for (guint i = 0; i < schema->sorted_values->len; i++) {
        const Value *value = schema->sorted_values->pdata[i];
        if (value->type == type)
            g_string_append_printf(out, "%s{%" PRId64 ":%u,%u,%u}", out->len > start ? "," : lead,
                                   value->number, value->colour >> 16, value->colour >> 8 & 0xff,
                                   value->colour & 0xff);
    }
    if (out->len > start)
        g_string_append_c(out, '\n');
}

/* In a folder that is not ours alone, a view that exists may be the user's own. */
static void save_view(const Paraver *paraver, const char *file, const GString *text)
{
    g_autofree char *flat = g_strdelimit(g_strdup(file), "/", '-');
    g_autofree char *path = paraver->in_folder
                                ? g_strdup_printf("%s/cfg/%s.cfg", paraver->stem, file)
                                : g_strdup_printf("%s.cfg/%s.cfg", paraver->stem, flat);
    g_autofree char *folder = g_path_get_dirname(path);
    if (paraver->in_folder &&
        (g_file_test(path, G_FILE_TEST_EXISTS) || !outputs_make_folder(paraver->outputs, folder)))
        return;
    Output *output = outputs_open(paraver->outputs, path);
    if (output)
        output_append(output, text);
}

static void write_view(const Paraver *paraver, const Sheet *sheet, const char *name,
                       const View *view)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    view_survey(paraver, sheet, view, rows, types);
    if (g_hash_table_size(rows) == 0)
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    append_window(out, paraver->schema, view, g_hash_table_size(rows));
    append_rows(out, &sheet->rows, rows);
    append_filter(out, paraver, view, types);
    if (view->table)
        append_table(out, paraver, view);
    g_autofree char *file =
        sheet == paraver->sheets ? g_strdup(name) : g_strconcat(sheet->rows.sheet, "/", name, NULL);
    save_view(paraver, file, out);
}

/* It shows all rows, so it also serves for other runs. */
static void write_channel_view(const Paraver *paraver, const Sheet *sheet, const Type *type)
{
    View view = {type->name, type->is_amount ? LOOK_AMOUNTS : LOOK_NAMES, .type = type};
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    g_hash_table_add(types, (void *)type);
    append_window(out, paraver->schema, &view, sheet->rows.count);
    if (type->format != EVENT_NAMED)
        append_palette(out, paraver->schema, type_labels(type));
    append_filter(out, paraver, &view, types);
    save_view(paraver, type->view ? type->view : type->alias, out);
}

void paraver_write_views(const Paraver *paraver, const Sheet *sheet)
{
    static const struct {
        const char *file;
        View view;
    } views[] = {
        {"tasks", {"Tasks", LOOK_NAMES, TYPE_STATE, .tasks = true}},
        {"states", {"States", LOOK_STATES, TYPE_STATE, .type = NULL}},
        {"runtime-states", {"Runtime states", LOOK_NAMES, TYPE_STATE, .type = NULL}},
        {"events", {"Events", LOOK_EVENTS, TYPE_EVENT, .type = NULL}},
        {"time-per-state", {"States", LOOK_STATES, TYPE_STATE, .table = "Time per state"}},
        {"time-per-task", {"Tasks", LOOK_NAMES, TYPE_STATE, .tasks = true, "Time per task"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        write_view(paraver, sheet, views[i].file, &views[i].view);
    for (guint i = 0; i < paraver->schema->sorted_types->len; i++) {
        const Type *type = paraver->schema->sorted_types->pdata[i];
        g_autofree char *file = g_strconcat("counter-", type->alias, NULL);
        if (sheet->used[type->id] && type->kind == TYPE_COUNTER)
            write_view(paraver, sheet, file, &(View){type->name, LOOK_COUNTER, .type = type});
        if (sheet->used[type->id] && type->kind == TYPE_CHANNEL)
            write_channel_view(paraver, sheet, type);
    }
}
