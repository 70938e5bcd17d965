/* Reduces the records to what a chart of fixed width can show, in memory that does not grow with
 * their number. States that are wide enough are kept as individual bars. For the rest, only the
 * dominant value of each pixel is kept.
 *
 * Any thread may call raster_add(). The other functions are for the main thread. The results in a
 * SvgRaster are valid after raster_finish(). */
#ifndef WRITE_SVG_RASTER_H
#define WRITE_SVG_RASTER_H

#include "parallel/sequencer.h"
#include "write/svg/histogram.h"
#include "write/writer.h"

enum {
    RASTER_WIDTH = 1200,
    NAMED_ROWS_MAX = 1024 /* with more rows, several share a line, and there are no bars or marks */
};

/* A bar (a wide state) or a mark (a tallied event). Times are relative to the chart's start. */
typedef struct {
    int64_t start, end;
    uint32_t row;
    ValueId value;
} SvgShape;

typedef struct SvgRowCursor SvgRowCursor;

typedef struct {
    const Schema *schema;
    GPtrArray *rows;  /* of Tracks */
    bool events_only; /* the trace has no states, so its events are drawn instead */
    int64_t span;
    uint32_t columns;
    SvgPixel *pixels;     /* in row-major order */
    GArray *bars, *marks; /* of SvgShapes, in time order */
    double *times;        /* by value index: the total time in all rows, or an event's count */
    ValueId *canonical;   /* by value index: the first value with the same name and colour */
    uint32_t marks_max;   /* an event that occurs more often is not marked */

    double *row_set_times; /* like `times`, for rows outside the default row set */
    Sequencer sequencer;
    int64_t bar_min;          /* the minimum duration of a bar */
    SvgRowCursor *cursors;    /* by row */
    SvgRowCursor **cursor_of; /* by track id; NULL for a track that is not drawn */
    uint32_t *bin_of;         /* scratch space for the histograms */
} SvgRaster;

/* Whether the value is drawn in the task layer, in front of other states. */
static inline bool value_is_foreground(const Value *value)
{
    return value->activity == ACTIVITY_TASK || value->type->kind == TYPE_EVENT;
}

/* The schema must be frozen, and must outlive the result. */
SvgRaster *raster_new(const Schema *schema);
void raster_free(SvgRaster *raster);

/* Adds a batch, after waiting until all earlier batches have been added. No batch may be
 * skipped. */
void raster_add(SvgRaster *raster, const Batch *batch);
void raster_finish(SvgRaster *raster);

/* Merges a block of pixels into one. The block may extend past the right and bottom edges.
 * `histogram` is scratch space, and must be empty. */
SvgPixel raster_block(const SvgRaster *raster, SvgPixelHistogram *histogram, uint32_t row,
                      uint32_t rows, uint32_t column, uint32_t columns);

#endif
