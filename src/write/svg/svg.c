/* The SVG writer. Batches are reduced to a raster (raster.h). After the last one, this file lays
 * out the Gantt chart, labels its lines and assembles the document. */
#include "util/memory.h"
#include "write/labels.h"
#include "write/svg/chart.h"
#include "write/svg/markup.h"

enum {
    BYTES_MAX = 4800000, /* keeps the file below 5 MB, with the legend and the axes */
    HEIGHT_WANTED = 800,
    PITCH_MIN = 11,
    PITCH_MAX = 36,
    HEADING_HEIGHT = 22,
    LABEL_WIDTH_MAX = 280,
    AXIS_HEIGHT = 44
};

typedef struct {
    Output *output;
    SvgRaster *raster;
} SvgWriter;

/* Matches only our own charts, so that a drawing, or a chart saved by an editor, is not
 * replaced. */
static const Signature signature = {
    .description = "a chart that trace2paje wrote",
    .pattern = "<\\?xml [^>]*>\n<svg xmlns=[^>\n]* font-family=\"Helvetica,Arial,sans-serif\" "
               "font-size=\"\\d+\" fill=\"#222\">\n"};

static void *svg_open(const WriteContext *context, const char *path)
{
    Output *output = outputs_open(context->outputs, path, &signature);
    return output ? memory_copy(&(SvgWriter){.output = output, .raster = NULL}, sizeof(SvgWriter))
                  : NULL;
}

static void svg_free(void *self)
{
    SvgWriter *svg = self;
    g_clear_pointer(&svg->raster, raster_free);
    g_free(svg);
}

static void svg_begin(void *self, const Schema *schema)
{
    ((SvgWriter *)self)->raster = raster_new(schema);
}

static void svg_write(const void *self, const Batch *batch)
{
    raster_add(((const SvgWriter *)self)->raster, batch);
}

static int value_compare(const void *left, const void *right, void *times)
{
    double a = ((const double *)times)[(*(const Value *const *)left)->index];
    double b = ((const double *)times)[(*(const Value *const *)right)->index];
    return (a < b) - (a > b);
}

static GPtrArray *rank_values(const SvgRaster *raster)
{
    const GPtrArray *values = raster->schema->sorted_values;
    GPtrArray *ranked = g_ptr_array_new();
    for (guint i = 0; i < values->len; i++)
        if (raster->times[((const Value *)values->pdata[i])->index] > 0)
            g_ptr_array_add(ranked, values->pdata[i]);
    g_ptr_array_sort_with_data(ranked, value_compare, raster->times);
    return ranked;
}

static const Track *first_row(const SvgChart *chart, uint32_t line)
{
    return chart->raster->rows->pdata[(size_t)line * chart->rows_per_line];
}

static const Container *line_process(const SvgChart *chart, uint32_t line)
{
    return container_process(first_row(chart, line)->container);
}

static bool starts_process(const SvgChart *chart, uint32_t line)
{
    return line == 0 || line_process(chart, line) != line_process(chart, line - 1);
}

/* Whether the line shows another state type of the same container as the line above. */
static bool is_detail(const SvgChart *chart, uint32_t line)
{
    return line > 0 && first_row(chart, line)->container == first_row(chart, line - 1)->container;
}

static const char *line_name(const SvgChart *chart, uint32_t line)
{
    const Track *track = first_row(chart, line);
    return is_detail(chart, line) ? track->type->name : label_of(chart->labels, track->container);
}

/* Computes the positions of the lines. Processes get headings if there are several of them, with at
 * least two lines each on average. */
static void place_lines(SvgChart *chart)
{
    chart->pitch = CLAMP(HEIGHT_WANTED / (int)MAX(chart->lines, 1), PITCH_MIN, PITCH_MAX);
    chart->thickness = chart->pitch - chart->pitch / 6;
    chart->font = MIN(FONT_SIZE, chart->pitch - 2);
    uint32_t processes = 0;
    for (uint32_t line = 0; line < chart->lines; line++)
        processes += starts_process(chart, line);
    chart->has_headings =
        processes > 1 && 2 * processes <= chart->lines && chart->rows_per_line == 1;

    int y = 4;
    double widest = 0;
    for (uint32_t line = 0; line < chart->lines; line++, y += chart->pitch) {
        y += chart->has_headings && starts_process(chart, line) ? HEADING_HEIGHT : 0;
        chart->tops[line] = y;
        double width = text_width(line_name(chart, line), chart->font);
        widest = MAX(widest, width);
    }
    chart->plot_height = y;
    chart->left = MARGIN + (int)MIN(widest, LABEL_WIDTH_MAX) + (chart->rows_per_line > 1 ? 40 : 10);
}

static void name_line(const SvgChart *chart, GString *out, uint32_t line)
{
    int y = chart->tops[line];
    if (chart->has_headings && starts_process(chart, line)) {
        g_string_append_printf(
            out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"start\" font-size=\"%d\" font-weight=\"bold\">",
            MARGIN - chart->left, y - 6, FONT_SIZE);
        append_fitted(out, label_of(chart->labels, line_process(chart, line)), FONT_SIZE,
                      RASTER_WIDTH);
        g_string_append(out, "</text>\n");
    }
    const char *label = line_name(chart, line);
    append_name(g_string_append(out, "<g><title>"), label, TITLE_MAX);
    g_string_append_printf(out, "</title><text x=\"-8\" y=\"%d\"%s>",
                           y + (chart->thickness + chart->font * 3 / 4) / 2,
                           is_detail(chart, line) ? " fill=\"#777\" font-style=\"italic\"" : "");
    append_fitted(out, label, chart->font, LABEL_WIDTH_MAX);
    uint32_t rows =
        MIN(chart->rows_per_line, chart->raster->rows->len - line * chart->rows_per_line);
    if (rows > 1)
        g_string_append_printf(out, " +%u", rows - 1);
    g_string_append(out, "</text></g>\n");
}

static void draw(SvgChart *chart, GString *out)
{
    bool tall = chart->plot_height > 3 * HEIGHT_WANTED / 2;
    g_autoptr(GString) body = g_string_new(NULL);
    chart_grid(chart, body);
    g_string_append_printf(body, "<g font-size=\"%d\" text-anchor=\"end\">\n", chart->font);
    for (uint32_t line = 0; line < chart->lines; line++)
        name_line(chart, body, line);
    g_string_append(body, "</g>\n");
    chart_plot(chart, body, BYTES_MAX - body->len);
    chart_axis(chart, body, false);
    if (tall)
        chart_axis(chart, body, true);

    g_autoptr(GString) legend = g_string_new(NULL);
    int top = chart_legend(chart, legend) + MARGIN + (tall ? AXIS_HEIGHT : 0);
    int width = chart->left + RASTER_WIDTH + 3 * MARGIN;
    int height = top + chart->plot_height + AXIS_HEIGHT + MARGIN / 2;
    g_string_printf(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                    "viewBox=\"0 0 %d %d\" font-family=\"Helvetica,Arial,sans-serif\" "
                    "font-size=\"%d\" fill=\"#222\">\n"
                    "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s"
                    "<g transform=\"translate(%d %d)\">\n%s</g>\n</svg>\n",
                    width, height, width, height, FONT_SIZE, legend->str, chart->left, top,
                    body->str);
}

static void svg_end(void *self)
{
    SvgWriter *svg = self;
    raster_finish(svg->raster);
    const SvgRaster *raster = svg->raster;
    guint rows = raster->rows->len;
    uint32_t rows_per_line = rows <= NAMED_ROWS_MAX ? 1 : (rows - 1) / (NAMED_ROWS_MAX / 2) + 1;
    g_autoptr(GPtrArray) labels = labels_new(raster->schema);
    g_autoptr(GPtrArray) ranked = rank_values(raster);
    g_autofree uint8_t *shown = g_new0(uint8_t, raster->schema->values->len);
    int tops[NAMED_ROWS_MAX];
    SvgChart chart = {.raster = raster,
                      .labels = labels,
                      .ranked = ranked,
                      .shown = shown,
                      .rows_per_line = rows_per_line,
                      .lines = (rows + rows_per_line - 1) / rows_per_line,
                      .tops = tops};
    place_lines(&chart);
    g_autoptr(GString) out = g_string_new(NULL);
    draw(&chart, out);
    output_append(svg->output, out);
}

const Writer svg_writer = {.name = "svg",
                           .suffix = ".svg",
                           .needs = NEEDS_ALL_BATCHES,
                           .open = svg_open,
                           .begin = svg_begin,
                           .write = svg_write,
                           .end = svg_end,
                           .free = svg_free};
