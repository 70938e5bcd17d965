#include "write/svg/raster.h"

#include "write/svg/choice.h"

enum { PIXELS_MAX = 4 << 20, BARS_MAX = 6000, BAR_WIDTH_MIN = 3, EVENT_WIDTH = 3 };

/* Accumulates one pixel of a row at a time, moving from left to right. */
struct SvgRowCursor {
    SvgPixelHistogram histogram;
    uint32_t row, next; /* `next` is the current column plus 1 */
    int64_t from, to;   /* the time range of the current column */
    int64_t covered;    /* time of long tasks that a bar or another pixel shows */
    bool under_bar;     /* a bar covers the midpoint of the current column */
    double *times;
};

static void raster_create_cursors(SvgRaster *raster)
{
    raster->cursors = g_new0(SvgRowCursor, raster->rows->len);
    raster->cursor_of = g_new0(SvgRowCursor *, raster->schema->tracks->len);
    for (guint row = 0; row < raster->rows->len; row++) {
        const Track *shown = raster->rows->pdata[row];
        SvgRowCursor *cursor = raster->cursor_of[shown->id] = &raster->cursors[row];
        cursor->row = row;
        cursor->times = shown->container->type->row_set ? raster->row_set_times : raster->times;
        for (guint i = 0; i < shown->container->tracks->len; i++) {
            const Track *track = shown->container->tracks->pdata[i];
            if (!raster->cursor_of[track->id] && track_has_named_events(track) &&
                (raster->events_only || track->type->tallied))
                raster->cursor_of[track->id] = cursor;
        }
    }
}

/* Fills in `canonical`. Each type of row has its own "Idle", for example, but the legend should
 * list it once. */
static void raster_match_values(SvgRaster *raster)
{
    const GPtrArray *values = raster->schema->sorted_values;
    raster->canonical = g_new0(ValueId, raster->schema->values->len);
    const Value *first = NULL;
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        if (!first || first->colour != value->colour || first->activity != value->activity ||
            first->type->kind != value->type->kind || strcmp(first->name, value->name) != 0)
            first = value;
        raster->canonical[value->index] =
            first->index | (value_is_foreground(first) ? VALUE_TASK : 0);
    }
}

SvgRaster *raster_new(const Schema *schema)
{
    SvgRaster *raster = g_new(SvgRaster, 1);
    *raster = (SvgRaster){.schema = schema,
                          .rows = choose_tracks(schema),
                          .span = MAX(schema->duration - schema->start, 1),
                          .bars = g_array_new(FALSE, FALSE, sizeof(SvgShape)),
                          .marks = g_array_new(FALSE, FALSE, sizeof(SvgShape)),
                          .times = g_new0(double, schema->values->len),
                          .row_set_times = g_new0(double, schema->values->len),
                          .sequencer = SEQUENCER_INIT,
                          .bin_of = g_new0(uint32_t, schema->values->len)};
    raster->events_only = raster->rows->len > 0 && track_has_named_events(raster->rows->pdata[0]);
    raster_create_cursors(raster);
    raster_match_values(raster);

    guint rows = MAX(raster->rows->len, 1);
    guint wanted = raster->events_only ? RASTER_WIDTH / EVENT_WIDTH : RASTER_WIDTH;
    raster->columns = (uint32_t)MIN(CLAMP(PIXELS_MAX / rows, 1, wanted), raster->span);
    raster->pixels = g_new0(SvgPixel, (size_t)rows * raster->columns);
    raster->bar_min = raster->span / MIN(RASTER_WIDTH / BAR_WIDTH_MIN, BARS_MAX / rows + 1) + 1;
    raster->marks_max = rows <= NAMED_ROWS_MAX ? 100 + 10 * rows : 0;
    if (rows > NAMED_ROWS_MAX)
        raster->bar_min = INT64_MAX;
    return raster;
}

void raster_free(SvgRaster *raster)
{
    for (guint i = 0; i < raster->rows->len; i++)
        g_free(raster->cursors[i].histogram.bins);
    g_ptr_array_unref(raster->rows);
    g_array_unref(raster->bars);
    g_array_unref(raster->marks);

    g_free(raster->pixels);
    g_free(raster->times);
    g_free(raster->row_set_times);
    g_free(raster->canonical);
    g_free(raster->cursors);
    g_free(raster->cursor_of);
    g_free(raster->bin_of);
    g_free(raster);
}

/* Stores the current pixel, and resets the cursor for the next one. */
static void cursor_flush(SvgRaster *raster, SvgRowCursor *cursor)
{
    if (cursor->histogram.count > 0) {
        int64_t whole = raster->events_only ? 1 : cursor->to - cursor->from - cursor->covered;
        SvgPixel pixel = histogram_take_pixel(&cursor->histogram, raster->bin_of, whole);
        if (cursor->under_bar)
            pixel.layers[LAYER_STATES] = (SvgPaint){0};
        raster->pixels[(size_t)cursor->row * raster->columns + cursor->next - 1] = pixel;
    }
    cursor->covered = 0;
    cursor->under_bar = false;
}

/* Moves to the column that contains `time`, which is relative to the chart's start and less than
 * its span. */
static void cursor_move(SvgRaster *raster, SvgRowCursor *cursor, int64_t time)
{
    cursor_flush(raster, cursor);
    int64_t width = raster->span / raster->columns;
    int64_t rest = raster->span % raster->columns;
    while (time >= cursor->to) {
        cursor->next++;
        cursor->from = cursor->to;
        cursor->to = width * cursor->next + rest * cursor->next / raster->columns;
    }
}

/* Adds the part of a long state that lies in the current pixel. A long task fills the pixels whose
 * midpoint it covers and no others, so that its edges are vertical. */
static void cursor_add_long(SvgRaster *raster, SvgRowCursor *cursor, ValueId value, int64_t at,
                            int64_t piece, bool is_bar)
{
    int64_t width = cursor->to - cursor->from;
    int64_t middle = cursor->from + width / 2;
    bool covers_middle = at <= middle && middle < at + piece;
    cursor->under_bar |= is_bar && covers_middle;
    if (!(value & VALUE_TASK))
        histogram_add(&cursor->histogram, raster->bin_of, value, piece);
    else if (covers_middle && !is_bar)
        histogram_add(&cursor->histogram, raster->bin_of, value, width);
    else
        cursor->covered += piece;
}

static void raster_add_state(SvgRaster *raster, SvgRowCursor *cursor, const Record *record)
{
    ValueId value = raster->canonical[record->value & VALUE_INDEX];
    int64_t at = MAX(record->key - raster->schema->start, 0);
    int64_t end = MIN(record->number - raster->schema->start, raster->span);
    int64_t length = end - at;
    if (length <= 0 || value == 0)
        return;
    cursor->times[value & VALUE_INDEX] += (double)length;
    bool is_bar = length >= raster->bar_min;
    if (G_UNLIKELY(is_bar))
        g_array_append_vals(
            raster->bars, &(SvgShape){.start = at, .end = end, .row = cursor->row, .value = value},
            1);
    for (int64_t piece; at < end; at += piece) {
        if (G_UNLIKELY(at >= cursor->to))
            cursor_move(raster, cursor, at);
        piece = MIN(end, cursor->to) - at;
        if (G_UNLIKELY(is_bar || length > cursor->to - cursor->from))
            cursor_add_long(raster, cursor, value, at, piece, is_bar);
        else
            histogram_add(&cursor->histogram, raster->bin_of, value, piece);
    }
}

static void raster_add_event(SvgRaster *raster, SvgRowCursor *cursor, const Record *record)
{
    ValueId value = raster->canonical[record->value & VALUE_INDEX];
    int64_t at = CLAMP(record->key - raster->schema->start, 0, raster->span - 1);
    raster->times[value & VALUE_INDEX]++;
    if (raster->events_only) {
        if (at >= cursor->to)
            cursor_move(raster, cursor, at);
        histogram_add(&cursor->histogram, raster->bin_of, value, 1);
    } else if (raster->times[value & VALUE_INDEX] <= raster->marks_max) {
        g_array_append_vals(raster->marks,
                            &(SvgShape){.start = at, .end = at, .row = cursor->row, .value = value},
                            1);
    }
}

void raster_add(SvgRaster *raster, const Batch *batch)
{
    sequencer_enter(&raster->sequencer, batch->index);
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        SvgRowCursor *cursor = raster->cursor_of[record->track];
        if (cursor && record_is_state(record))
            raster_add_state(raster, cursor, record);
        else if (cursor && record->kind == RECORD_EVENT)
            raster_add_event(raster, cursor, record);
    }
    sequencer_leave(&raster->sequencer);
}

void raster_finish(SvgRaster *raster)
{
    for (guint i = 0; i < raster->rows->len; i++)
        cursor_flush(raster, &raster->cursors[i]);
    /* A task that appears on both a thread and its CPU ran only once, so the times are not
     * added. */
    for (guint i = 0; i < raster->schema->values->len; i++)
        raster->times[i] = MAX(raster->times[i], raster->row_set_times[i]);
}

SvgPixel raster_block(const SvgRaster *raster, SvgPixelHistogram *histogram, uint32_t row,
                      uint32_t rows, uint32_t column, uint32_t columns)
{
    rows = MIN(rows, raster->rows->len - row);
    columns = MIN(columns, raster->columns - column);
    const SvgPixel *line = &raster->pixels[(size_t)row * raster->columns + column];
    if (rows == 1 && columns == 1)
        return *line;
    for (uint32_t i = 0; i < rows; i++)
        for (uint32_t j = 0; j < columns; j++)
            for (int layer = 0; layer < LAYERS; layer++) {
                SvgPaint paint = line[(size_t)i * raster->columns + j].layers[layer];
                if (paint.value)
                    histogram_add(histogram, raster->bin_of, paint.value, paint.share);
            }
    return histogram_take_pixel(histogram, raster->bin_of, (int64_t)SHARE_FULL * rows * columns);
}
