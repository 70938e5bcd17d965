/* The legend: the tasks, other states and events that the plot shows, the most time first. */
#include "write/svg/chart.h"
#include "write/svg/markup.h"
#include "write/units.h"

enum { LINE_HEIGHT = 19, SWATCH = 12, GAP = 18, NAME_WIDTH_MOST = 260, LINES_MOST = 3 };

typedef enum { GROUP_TASKS, GROUP_STATES, GROUP_EVENTS, GROUPS } Group;

static Group group_of(const Value *value)
{
    if (value->type->kind == TYPE_EVENT)
        return GROUP_EVENTS;
    return value_leads(value) ? GROUP_TASKS : GROUP_STATES;
}

/* A state's share of all the rows' time, or an event's count. */
static char *describe(const Raster *raster, const Value *value)
{
    double time = raster->times[value->index];
    if (group_of(value) == GROUP_EVENTS)
        return g_strdup_printf("×%.0f", time);
    char share[NUMBER_ROOM + TEXT_SLACK];
    *put_percent(share, time, (double)raster->span * raster->rows->len) = '\0';
    return g_strconcat(strcmp(share, "0.0") == 0 ? "<0.1" : share, "%", NULL);
}

static void draw_entry(const Chart *chart, GString *out, const Value *value, const char *note,
                       int x, int y)
{
    g_string_append(out, "<g><title>");
    append_name(out, value->name);
    if (group_of(value) == GROUP_EVENTS && !chart->raster->of_events)
        g_string_append_printf(out, "</title><path d=\"M%d %dh10l-5 9z\"", x + 1, y - 9);
    else
        g_string_append_printf(
            out, "</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\"", x, y - 10,
            SWATCH, SWATCH);
    append_fill(out, value);
    g_string_append_printf(out, "/><text x=\"%d\" y=\"%d\">", x + SWATCH + 5, y);
    append_fitted(out, value->name, FONT_SIZE, NAME_WIDTH_MOST);
    append_name(g_string_append(out, " <tspan fill=\"#777\">"), note);
    g_string_append(out, "</tspan></text></g>\n");
}

/* Returns how many lines it takes. */
static int draw_group(const Chart *chart, GString *out, Group group, int top)
{
    int x = RASTER_WIDTH;
    int lines = 0;
    unsigned left_out = 0;
    for (guint i = 0; i < chart->ranked->len; i++) {
        const Value *value = chart->ranked->pdata[i];
        if (!chart->shown[value->index] || group_of(value) != group || (left_out && left_out++))
            continue;
        g_autofree char *note = describe(chart->raster, value);
        double name_width = text_width(value->name, FONT_SIZE);
        int width =
            SWATCH + 8 + (int)(MIN(name_width, NAME_WIDTH_MOST) + text_width(note, FONT_SIZE));
        if (lines == LINES_MOST && x + width > RASTER_WIDTH - 6 * GAP) {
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

int chart_legend(const Chart *chart, GString *out)
{
    int height = 0;
    for (Group group = 0; group < GROUPS; group++)
        height += LINE_HEIGHT * draw_group(chart, out, group, height);
    return height;
}
