/* Boils the records down to what a chart of fixed width can show: the states that are wide enough
 * to draw one by one, and for the rest, what dominates each pixel. */
#ifndef WRITE_SVG_RASTER_H
#define WRITE_SVG_RASTER_H

#include "parallel/sequencer.h"
#include "write/svg/histogram.h"
#include "write/writer.h"

enum {
    RASTER_WIDTH = 1200,
    NAMED_ROWS_MAX = 1024 /* more have to share lines of the chart, and get no shapes */
};

/* A wide state, or a tallied event. Its times count from the start of the chart. */
typedef struct {
    int64_t start, end;
    uint32_t row;
    ValueId value;
} Shape;

typedef struct RowCursor RowCursor;

typedef struct {
    const Schema *schema;
    GPtrArray *rows; /* of Tracks */
    bool of_events;  /* the trace has no states, so its events are drawn instead */
    int64_t span;
    uint32_t columns;
    Pixel *pixels;        /* row after row */
    GArray *bars, *marks; /* of Shapes, in time order */
    double *times;        /* by value index: of all rows together; for an event, its count */
    ValueId *alike;       /* by value index: the first value of that name and colour */
    uint32_t marks_max;   /* events of a name that come more often are too many to mark */

    double *row_set_times; /* like `times`, of the rows of other sheets, until the end */
    Sequencer sequencer;
    int64_t bar_min;       /* the length that makes a state wide */
    RowCursor *cursors;    /* by row */
    RowCursor **cursor_of; /* by track id; NULL for a track that is not drawn */
    uint32_t *places;      /* for ballots */
} Raster;

/* Whether it is drawn in the layer of tasks. */
static inline bool value_leads(const Value *value)
{
    return value->activity == ACTIVITY_TASK || value->type->kind == TYPE_EVENT;
}

Raster *raster_new(const Schema *schema);
void raster_free(Raster *raster);

/* Waits for the slices before this one, all of which must come here. */
void raster_add(Raster *raster, const Batch *batch);
void raster_finish(Raster *raster);

/* What dominates a block of pixels, which may reach past the edges. `histogram` is scratch space.
 */
Pixel raster_block(const Raster *raster, PixelHistogram *histogram, uint32_t row, uint32_t rows,
                   uint32_t column, uint32_t columns);

#endif
