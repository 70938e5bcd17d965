/* Draws the plot area of a chart. All pixels of one value become a single SVG path. Each bar (a
 * wide state) and each mark (an event) is its own element, with its times in a tooltip. */
#include "util/map.h"
#include "util/memory.h"
#include "util/units.h"
#include "write/labels.h"
#include "write/svg/chart.h"
#include "write/svg/markup.h"

enum {
    TITLED_MAX = 1000, /* further values share a path with those of a similar colour */
    SIMILAR = 0xf0f0f0,
    CAPTION_WIDTH_MIN = 72, /* the narrowest space for a shortened caption */
    /* With the limits on rows and bars, these leave room for the pixels even if names are long. */
    MARKS_MAX = 2000,
    TITLES_SIZE_MAX = 1000000,
    CAPTIONS_SIZE_MAX = 400000
};

typedef struct {
    const Value *value; /* if the path is shared, the value with the most time */
    bool shared;
    GString *steps;
    int64_t x, y; /* where the last step ends */
} SvgPath;

typedef struct {
    SvgChart *chart;
    GPtrArray *paths;
    SvgPath **path_of; /* by value index */
    SvgPixelHistogram histogram;
} SvgPlot;

/* Neighbouring pixels of one value and height. */
typedef struct {
    ValueId value;
    int height;
    uint32_t from;
} SvgPixelRun;

static void path_free(void *data)
{
    SvgPath *path = data;
    g_string_free(path->steps, TRUE);
    g_free(path);
}

static void plot_make_paths(SvgPlot *plot)
{
    const GPtrArray *ranked = plot->chart->ranked;
    Map similar = {0};
    for (guint i = 0; i < ranked->len; i++) {
        const Value *value = ranked->pdata[i];
        uint64_t key = (uint64_t)value->activity << 24 | (value->colour & SIMILAR);
        SvgPath *path = map_get(&similar, key);
        if (!path) {
            path = memory_copy(&(SvgPath){.value = value,
                                          .shared = i >= TITLED_MAX,
                                          .steps = g_string_new(NULL),
                                          .x = 0,
                                          .y = 0},
                               sizeof *path);
            g_ptr_array_add(plot->paths, path);
            if (path->shared)
                map_add(&similar, key, path);
        }
        plot->path_of[value->index] = path;
    }
    map_clear(&similar, NULL);
}

/* Adds a run to its value's path, and returns the number of bytes added. Only the left, top and
 * right edges are written, because filling closes the rectangle. */
static size_t plot_end_run(SvgPlot *plot, const SvgPixelRun *run, uint32_t to, int bottom)
{
    if (run->height == 0)
        return 0;
    plot->chart->shown[run->value & VALUE_INDEX] = 1;
    SvgPath *path = plot->path_of[run->value & VALUE_INDEX];
    char *start = text_reserve(path->steps, (size_t)5 * NUMBER_ROOM);
    char *p = put_signed(put_char(start, 'm'), run->from - path->x);
    p = put_signed(put_char(p, ' '), bottom - path->y);
    p = put_signed(put_char(p, 'v'), -run->height);
    p = put_unsigned(put_char(p, 'h'), to - run->from);
    p = put_signed(put_char(p, 'v'), run->height);
    text_commit(path->steps, p);
    path->x = to;
    path->y = bottom;
    return (size_t)(p - start);
}

/* Converts a share to a height. Heights are quantised, so that runs are long and the file is small.
 * Any share above 0 gets a visible height. */
static int share_height(const SvgChart *chart, int share)
{
    int steps = chart->thickness >= 20 ? 10 : 5;
    int step = (MIN(share, SHARE_FULL) * steps + SHARE_FULL / 2) / SHARE_FULL;
    return share ? MAX(step, 1) * chart->thickness / steps : 0;
}

/* Adds one line of the chart to the paths, and returns the number of bytes added. */
static size_t plot_line(SvgPlot *plot, uint32_t line, uint32_t resolution)
{
    const SvgChart *chart = plot->chart;
    const SvgRaster *raster = chart->raster;
    int bottom = chart->tops[line] + chart->thickness;
    size_t size = 0;
    SvgPixelRun runs[LAYERS] = {0};
    for (uint32_t x = 0; x < raster->columns; x += resolution) {
        SvgPixel pixel = raster_block(raster, &plot->histogram, line * chart->rows_per_line,
                                      chart->rows_per_line, x, resolution);
        SvgPaint task = pixel.layers[LAYER_TASKS];
        SvgPaint state = pixel.layers[LAYER_STATES];
        SvgPixelRun next[LAYERS] = {
            [LAYER_STATES] = {state.value, share_height(chart, state.share + task.share), x},
            [LAYER_TASKS] = {task.value, share_height(chart, task.share), x}};
        if (!state.value || next[LAYER_STATES].height == next[LAYER_TASKS].height)
            next[LAYER_STATES] = (SvgPixelRun){0};
        for (int layer = 0; layer < LAYERS; layer++) {
            if (next[layer].value == runs[layer].value && next[layer].height == runs[layer].height)
                continue;
            size += plot_end_run(plot, &runs[layer], x, bottom);
            runs[layer] = next[layer];
        }
    }
    for (int layer = 0; layer < LAYERS; layer++)
        size += plot_end_run(plot, &runs[layer], raster->columns, bottom);
    return size;
}

static void plot_draw_paths(const SvgPlot *plot, GString *out, bool foreground)
{
    const SvgRaster *raster = plot->chart->raster;
    for (guint i = 0; i < plot->paths->len; i++) {
        const SvgPath *path = plot->paths->pdata[i];
        if (path->steps->len == 0 || value_is_foreground(path->value) != foreground)
            continue;
        append_fill(g_string_append(out, "<path"), path->value);
        g_string_append_printf(out, " d=\"%s\"><title>", path->steps->str);
        append_name(out, path->shared ? "one of the rarer names" : path->value->name, TITLE_MAX);
        if (!path->shared && !raster->events_only) {
            append_duration(g_string_append_c(out, '\n'), raster->times[path->value->index]);
            g_string_append(out, " in all rows");
        }
        g_string_append(out, "</title></path>\n");
    }
}

/* Replaces `out` by the drawing of all pixels, merging `resolution` columns into one. Returns false
 * if the result exceeds `room` bytes. */
static bool draw_pixels(SvgChart *chart, GString *out, uint32_t resolution, size_t room)
{
    const SvgRaster *raster = chart->raster;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(path_free);
    g_autofree SvgPath **path_of = g_new(SvgPath *, raster->schema->values->len);
    SvgPlot plot = {.chart = chart, .paths = paths, .path_of = path_of, .histogram = {0}};
    plot_make_paths(&plot);
    size_t size = 0;
    for (uint32_t line = 0; line < chart->lines && size <= room; line++)
        size += plot_line(&plot, line, resolution);
    g_free(plot.histogram.bins);

    char *p =
        put_string(text_reserve(g_string_truncate(out, 0), NUMBER_ROOM), "<g transform=\"scale(");
    text_commit(out, put_fixed(p, (int64_t)RASTER_WIDTH * 1000000 / raster->columns, 6));
    g_string_append(out, " 1)\">\n");
    plot_draw_paths(&plot, out, false);
    plot_draw_paths(&plot, out, true);
    g_string_append(out, "</g>\n");
    return out->len <= room;
}

static int shape_x(const SvgRaster *raster, int64_t time)
{
    return (int)((double)time / (double)raster->span * RASTER_WIDTH + 0.5);
}

static void append_title(const SvgChart *chart, GString *out, const SvgShape *shape,
                         const Value *value)
{
    const Schema *schema = chart->raster->schema;
    const Unit *unit = unit_of((double)(schema->start + shape->start));
    guint shapes = chart->raster->bars->len + MIN(chart->raster->marks->len, MARKS_MAX);
    append_name(g_string_append(out, "><title>"), value->name,
                MIN(TITLES_SIZE_MAX / shapes, TITLE_MAX));
    g_string_append_c(out, '\n');
    if (shape->end > shape->start) {
        append_duration(out, (double)(shape->end - shape->start));
        g_string_append_c(out, ' ');
    }
    char *p = put_string(text_reserve(out, NUMBER_ROOM), "at ");
    text_commit(out, put_fixed(p, schema->start + shape->start, unit->decimals));
    g_string_append_printf(out, " %s</title>", unit->name);
}

static int caption_font(const SvgChart *chart)
{
    return MIN(FONT_SIZE - 1, chart->thickness - 1);
}

/* Draws a name on its bar. Returns false if the bar is too narrow or the captions are too large. */
static bool draw_caption(const SvgChart *chart, GString *out, const Value *value, int x, int y,
                         int width)
{
    int font = caption_font(chart);
    double wanted = text_width(value->name, font);
    if (width - 6 < MIN(wanted, CAPTION_WIDTH_MIN) || out->len > CAPTIONS_SIZE_MAX)
        return false;
    g_string_append_printf(out, "<text x=\"%d\" y=\"%d\" fill=\"%s\">", x + width / 2,
                           y + (chart->thickness + font * 3 / 4) / 2, text_colour_on(value));
    append_fitted(out, value->name, font, width - 6);
    g_string_append(out, "</text>\n");
    return true;
}

/* Draws the foreground or background bars. Consecutive tasks are separated by a gap of one pixel. A
 * background state repeats the previous caption of its row only if it is very wide. */
static void draw_bars(const SvgChart *chart, GString *out, GString *captions, bool foreground)
{
    const SvgRaster *raster = chart->raster;
    const Value *captioned[NAMED_ROWS_MAX] = {0};
    for (guint i = 0; i < raster->bars->len; i++) {
        const SvgShape *bar = &g_array_index(raster->bars, SvgShape, i);
        const Value *value = raster->schema->values->pdata[bar->value & VALUE_INDEX];
        if (value_is_foreground(value) != foreground)
            continue;
        chart->shown[value->index] = 1;
        int x = shape_x(raster, bar->start);
        int width = shape_x(raster, bar->end) - x;
        int y = chart->tops[bar->row];
        g_string_append_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"", x, y,
                               width - (foreground && width > 4), chart->thickness);
        append_fill(out, value);
        append_title(chart, out, bar, value);
        g_string_append(out, "</rect>\n");
        bool wanted = foreground || captioned[bar->row] != value || width > RASTER_WIDTH / 5;
        if (wanted && draw_caption(chart, captions, value, x, y, width))
            captioned[bar->row] = value;
    }
}

/* Draws the event markers. Rare events matter most, so they are the first to count against
 * MARKS_MAX. */
static void draw_marks(const SvgChart *chart, GString *out)
{
    const SvgRaster *raster = chart->raster;
    guint names = 0;
    double total = 0;
    for (guint i = chart->ranked->len; i-- > 0 && !raster->events_only;) {
        const Value *value = chart->ranked->pdata[i];
        double count = raster->times[value->index];
        if (value->type->kind == TYPE_EVENT && count <= raster->marks_max &&
            (total += count) <= MARKS_MAX)
            chart->shown[value->index] = (uint8_t)(1 + names++ % MARK_SHAPES);
    }
    for (guint i = 0; i < raster->marks->len; i++) {
        const SvgShape *mark = &g_array_index(raster->marks, SvgShape, i);
        const Value *value = raster->schema->values->pdata[mark->value & VALUE_INDEX];
        if (!chart->shown[value->index])
            continue;
        append_mark(out, value, chart->shown[value->index], shape_x(raster, mark->start),
                    chart->tops[mark->row]);
        append_title(chart, out, mark, value);
        g_string_append(out, "</path>\n");
    }
}

void chart_plot(SvgChart *chart, GString *out, size_t room)
{
    size_t start = out->len;
    g_autoptr(GString) captions = g_string_new(NULL);
    g_autoptr(GString) above = g_string_new(NULL);
    draw_bars(chart, g_string_append(out, "<g shape-rendering=\"crispEdges\">\n"), captions, false);
    draw_bars(chart, above, captions, true);
    g_string_append_printf(
        above,
        "</g>\n<g font-size=\"%d\" text-anchor=\"middle\" pointer-events=\"none\">\n%s</g>\n",
        caption_font(chart), captions->str);
    draw_marks(chart, above);

    room -= MIN(room, out->len - start + above->len);
    g_autoptr(GString) pixels = g_string_new(NULL);
    for (uint32_t resolution = 1;
         !draw_pixels(chart, pixels, resolution, room) && resolution < RASTER_WIDTH;)
        resolution += (resolution + 1) / 2;
    g_string_append(g_string_append(out, pixels->str), above->str);
}
