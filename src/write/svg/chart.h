/* The parts of a Gantt chart: a legend on top, then named lines between time axes. */
#ifndef WRITE_SVG_CHART_H
#define WRITE_SVG_CHART_H

#include "write/svg/raster.h"

enum { FONT_SIZE = 12, MARGIN = 12 };

typedef struct {
    const Raster *raster;
    GPtrArray *labels;
    GPtrArray *ranked; /* the Values that the rows have, the most time first */
    uint8_t *shown;    /* by value index: 0 until the plot has drawn it; of a mark, its shape */
    uint32_t fold;     /* rows to a line */
    uint32_t lines;
    int *tops;            /* by line, from the top of the plot */
    int pitch, thickness; /* of a line, and of its bars */
    int font;             /* of the lines' names */
    bool headed;          /* processes have headings */
    int left, plot_height;
} Chart;

/* The rest draw with the origin at the top left of the plot, except for the legend. */
void chart_grid(const Chart *chart, GString *out);
void chart_axis(const Chart *chart, GString *out, bool above);

/* Coarsens the pixels until it has added no more than `room` bytes. */
void chart_plot(Chart *chart, GString *out, size_t room);

/* Of what has been shown. Returns its height. */
int chart_legend(const Chart *chart, GString *out);

#endif
