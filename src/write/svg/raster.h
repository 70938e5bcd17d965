/* Boils the records down to what a chart of fixed width can show: the states that are wide enough
 * to draw one by one, and for the rest, what dominates each pixel. */
#ifndef WRITE_SVG_RASTER_H
#define WRITE_SVG_RASTER_H

#include "base/lock.h"
#include "write/svg/ballot.h"
#include "write/writer.h"

enum {
    RASTER_WIDTH = 1200,
    NAMED_ROWS_MOST = 1024 /* more have to share lines of the chart, and get no shapes */
};

/* A wide state, or a tallied event. Its times count from the start of the chart. */
typedef struct {
    int64_t start, end;
    uint32_t row;
    ValueId value;
} Shape;

typedef struct Pen Pen;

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
    uint32_t marks_most;  /* events of a name that come more often are too many to mark */

    double *sheet_times; /* like `times`, of the rows of other sheets, until the end */
    Turnstile turnstile;
    int64_t bar_least; /* the length that makes a state wide */
    Pen *pens;         /* by row */
    Pen **pen_of;      /* by track id; NULL for a track that is not drawn */
    uint32_t *places;  /* for ballots */
} Raster;

/* Whether it is drawn in the layer of tasks. */
static inline bool value_leads(const Value *value)
{
    return value->activity == ACTIVITY_TASK || value->type->kind == TYPE_EVENT;
}

Raster *raster_new(const Schema *schema);
void raster_free(Raster *raster);

/* Waits for the slices before this one, all of which must come here. */
void raster_add(Raster *raster, const Slice *slice);
void raster_finish(Raster *raster);

/* What dominates a block of pixels, which may reach past the edges. `ballot` is scratch space. */
Pixel raster_block(const Raster *raster, Ballot *ballot, uint32_t row, uint32_t rows,
                   uint32_t column, uint32_t columns);

#endif
