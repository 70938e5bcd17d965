/* The layout of a Gantt chart, and the functions that draw its parts. The legend is at the top.
 * Below it is the plot, with a time axis and one labelled line for each row or group of rows.
 *
 * svg.c builds the SvgChart on the main thread after the last batch, and owns what it points to.
 * Each function appends SVG elements to `out`. Sizes are in pixels. */
#ifndef WRITE_SVG_CHART_H
#define WRITE_SVG_CHART_H

#include "write/svg/raster.h"

enum { FONT_SIZE = 12, MARGIN = 12 };

typedef struct {
    const SvgRaster *raster;
    GPtrArray *labels;
    GPtrArray *ranked;      /* the Values that occur, by decreasing total time */
    uint8_t *shown;         /* by value index: 0 if not drawn; for a marked event, its shape */
    uint32_t rows_per_line; /* above 1 only if there are more than NAMED_ROWS_MAX rows */
    uint32_t lines;
    int *tops;            /* by line: the distance from the top of the plot */
    int pitch, thickness; /* the distance between lines, and the height of a bar */
    int font;             /* the font size of the lines' labels */
    bool has_headings;    /* each process has a heading */
    int left, plot_height;
} SvgChart;

/* Coordinates are relative to the top left of the plot, except in the legend. */
void chart_grid(const SvgChart *chart, GString *out);
void chart_axis(const SvgChart *chart, GString *out, bool above);

/* Draws the states and events, and fills in `shown`. The horizontal resolution is lowered until the
 * plot fits in `room` bytes. */
void chart_plot(SvgChart *chart, GString *out, size_t room);

/* Draws the legend, and returns its height. Call it after chart_plot(). */
int chart_legend(const SvgChart *chart, GString *out);

#endif
