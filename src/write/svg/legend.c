/* Draws the legend: the tasks, other states and events of the plot, by decreasing total time. */
#include "write/svg/chart.h"
#include "write/svg/markup.h"

enum { LINE_HEIGHT = 19, SWATCH = 12, GAP = 18, NAME_WIDTH_MAX = 260, LINES_MAX = 3 };

typedef enum { GROUP_TASKS, GROUP_STATES, GROUP_EVENTS, GROUPS } SvgLegendGroup;

static SvgLegendGroup group_of(const Value *value)
{
    if (value->type->kind == TYPE_EVENT)
        return GROUP_EVENTS;
    return value_is_foreground(value) ? GROUP_TASKS : GROUP_STATES;
}

/* Returns the note beside a name: a state's total time in all rows, or an event's count. */
static char *describe(const SvgChart *chart, const Value *value)
{
    double time = chart->raster->times[value->index];
    if (group_of(value) == GROUP_EVENTS)
        return g_strdup_printf("×%.0f%s", time, chart->shown[value->index] ? "" : ", not marked");
    GString *note = g_string_new(NULL);
    append_duration(note, time);
    return g_string_free(note, FALSE);
}

static void draw_entry(const SvgChart *chart, GString *out, const Value *value, const char *note,
                       int x, int y)
{
    append_name(g_string_append(out, "<g><title>"), value->name, TITLE_MAX);
    g_string_append(out, "</title>");
    if (group_of(value) != GROUP_EVENTS || chart->raster->events_only) {
        g_string_append_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\"",
                               x, y - 10, SWATCH, SWATCH);
        append_fill(out, value);
        g_string_append(out, "/>");
    } else if (chart->shown[value->index]) {
        append_mark(out, value, chart->shown[value->index], x + SWATCH / 2, y - 4);
        g_string_append(out, "/>");
    }
    g_string_append_printf(out, "<text x=\"%d\" y=\"%d\">", x + SWATCH + 5, y);
    append_fitted(out, value->name, FONT_SIZE, NAME_WIDTH_MAX);
    g_string_append_printf(out, " <tspan fill=\"#777\">%s</tspan></text></g>\n", note);
}

/* Events that are too frequent to mark are still listed, so that they do not seem to be absent. */
static bool is_listed(const SvgChart *chart, const Value *value)
{
    return chart->shown[value->index] ||
           (group_of(value) == GROUP_EVENTS && !chart->raster->events_only);
}

/* Draws the entries of one group, and returns the number of lines used. */
static int draw_group(const SvgChart *chart, GString *out, SvgLegendGroup group, int top)
{
    int x = RASTER_WIDTH;
    int lines = 0;
    unsigned left_out = 0;
    for (guint i = 0; i < chart->ranked->len; i++) {
        const Value *value = chart->ranked->pdata[i];
        if (group_of(value) != group || !is_listed(chart, value))
            continue;
        if (left_out > 0) {
            left_out++;
            continue;
        }
        g_autofree char *note = describe(chart, value);
        double name_width = text_width(value->name, FONT_SIZE);
        int width =
            SWATCH + 8 + (int)(MIN(name_width, NAME_WIDTH_MAX) + text_width(note, FONT_SIZE));
        if (lines == LINES_MAX && x + width > RASTER_WIDTH - 6 * GAP) {
            left_out = 1;
            continue;
        }
        if (x + width > RASTER_WIDTH) {
            x = 0;
            lines++;
        }
        draw_entry(chart, out, value, note, chart->left + x, top + lines * LINE_HEIGHT);
        x += width + GAP;
    }
    if (left_out)
        g_string_append_printf(out, "<text x=\"%d\" y=\"%d\" fill=\"#777\">and %u more</text>\n",
                               chart->left + x, top + lines * LINE_HEIGHT, left_out);
    return lines;
}

int chart_legend(const SvgChart *chart, GString *out)
{
    int height = 0;
    for (SvgLegendGroup group = 0; group < GROUPS; group++)
        height += LINE_HEIGHT * draw_group(chart, out, group, height);
    return height;
}
