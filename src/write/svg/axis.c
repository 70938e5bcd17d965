/* The time axis, with ticks at 1, 2 or 5 times a power of ten. */
#include "util/units.h"
#include "write/svg/chart.h"

enum { TICKS_MAX = 12 };

static int64_t tick_step(int64_t span)
{
    static const int factors[] = {1, 2, 5};
    for (int64_t power = 1;; power *= 10)
        for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
            if (span / (power * factors[i]) < TICKS_MAX)
                return power * factors[i];
}

/* Computes the time and x coordinate of tick `number`. Returns false past the last tick. */
static bool find_tick(const SvgRaster *raster, int number, int64_t *time, int *x)
{
    int64_t step = tick_step(raster->span);
    int64_t start = raster->schema->start;
    int64_t first = (step - start % step) % step;
    if (number > (raster->span - first) / step)
        return false;
    int64_t offset = first + number * step;
    *time = start + offset;
    *x = (int)((double)offset / (double)raster->span * RASTER_WIDTH);
    return true;
}

void chart_grid(const SvgChart *chart, GString *out)
{
    g_string_append(out, "<path stroke=\"#e4e4e4\" d=\"");
    int64_t time;
    for (int i = 0, x; find_tick(chart->raster, i, &time, &x); i++)
        g_string_append_printf(out, "M%d.5 0v%d", x, chart->plot_height);
    g_string_append(out, "\"/>\n");
}

void chart_axis(const SvgChart *chart, GString *out, bool above)
{
    const SvgRaster *raster = chart->raster;
    const Unit *unit = unit_of((double)raster->schema->duration / 2);
    int64_t last_digit = unit->size;
    unsigned decimals = 0;
    for (; last_digit > tick_step(raster->span); last_digit /= 10)
        decimals++;

    int y = above ? 0 : chart->plot_height;
    g_autoptr(GString) ticks = g_string_new(NULL);
    g_string_append(out, "<g text-anchor=\"middle\">\n");
    int64_t time;
    for (int i = 0, x; find_tick(raster, i, &time, &x); i++) {
        char number[NUMBER_ROOM + TEXT_SLACK];
        *put_fixed(number, time / last_digit, decimals) = '\0';
        g_string_append_printf(out, "<text x=\"%d\" y=\"%d\">%s</text>\n", x, y + (above ? -8 : 19),
                               number);
        g_string_append_printf(ticks, "M%d.5 %d.5v%d", x, y, above ? -5 : 5);
    }
    g_string_append_printf(out, "<text x=\"%d\" y=\"%d\">Time (%s)</text>\n</g>\n",
                           RASTER_WIDTH / 2, y + (above ? -24 : 37), unit->name);
    g_string_append_printf(out, "<path stroke=\"#555\" d=\"M0 %d.5h%d%s\"/>\n", y, RASTER_WIDTH + 1,
                           ticks->str);
}
