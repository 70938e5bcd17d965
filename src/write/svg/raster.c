#include "write/svg/raster.h"

#include "write/svg/choice.h"

enum { PIXELS_MOST = 4 << 20, BARS_MOST = 6000, BAR_WIDTH_LEAST = 3, EVENT_WIDTH = 3 };

/* Fills one row from left to right. */
struct Pen {
    Ballot ballot;
    uint32_t row, next; /* the column after the one in hand */
    int64_t from, to;   /* the times of the one in hand */
    int64_t covered;    /* how much of it belongs to tasks that are drawn elsewhere */
    bool under_bar;
    double *times;
};

static void raster_give_pens(Raster *raster)
{
    raster->pens = g_new0(Pen, raster->rows->len);
    raster->pen_of = g_new0(Pen *, raster->schema->tracks->len);
    for (guint row = 0; row < raster->rows->len; row++) {
        const Track *shown = raster->rows->pdata[row];
        Pen *pen = raster->pen_of[shown->id] = &raster->pens[row];
        pen->row = row;
        pen->times = shown->container->type->sheet ? raster->sheet_times : raster->times;
        for (guint i = 0; i < shown->container->tracks->len; i++) {
            const Track *track = shown->container->tracks->pdata[i];
            if (!raster->pen_of[track->id] && track_has_named_events(track) &&
                (raster->of_events || track->type->tallied))
                raster->pen_of[track->id] = pen;
        }
    }
}

/* Each kind of row has its own "Idle", and the legend needs only one. */
static void raster_match_values(Raster *raster)
{
    const GPtrArray *values = raster->schema->sorted_values;
    raster->alike = g_new0(ValueId, raster->schema->values->len);
    const Value *first = NULL;
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        if (!first || first->colour != value->colour || first->activity != value->activity ||
            first->type->kind != value->type->kind || strcmp(first->name, value->name) != 0)
            first = value;
        raster->alike[value->index] = first->index | (value_leads(first) ? VALUE_TASK : 0);
    }
}

Raster *raster_new(const Schema *schema)
{
    Raster *raster = g_new(Raster, 1);
    *raster = (Raster){.schema = schema,
                       .rows = choose_tracks(schema),
                       .span = MAX(schema->duration - schema->start, 1),
                       .bars = g_array_new(FALSE, FALSE, sizeof(Shape)),
                       .marks = g_array_new(FALSE, FALSE, sizeof(Shape)),
                       .times = g_new0(double, schema->values->len),
                       .sheet_times = g_new0(double, schema->values->len),
                       .turnstile = TURNSTILE_INIT,
                       .places = g_new0(uint32_t, schema->values->len)};
    raster->of_events = raster->rows->len > 0 && track_has_named_events(raster->rows->pdata[0]);
    raster_give_pens(raster);
    raster_match_values(raster);

    guint rows = MAX(raster->rows->len, 1);
    guint wanted = raster->of_events ? RASTER_WIDTH / EVENT_WIDTH : RASTER_WIDTH;
    raster->columns = (uint32_t)MIN(CLAMP(PIXELS_MOST / rows, 1, wanted), raster->span);
    raster->pixels = g_new0(Pixel, (size_t)rows * raster->columns);
    raster->bar_least =
        raster->span / MIN(RASTER_WIDTH / BAR_WIDTH_LEAST, BARS_MOST / rows + 1) + 1;
    raster->marks_most = rows <= NAMED_ROWS_MOST ? 100 + 10 * rows : 0;
    if (rows > NAMED_ROWS_MOST)
        raster->bar_least = INT64_MAX;
    return raster;
}

void raster_free(Raster *raster)
{
    for (guint i = 0; i < raster->rows->len; i++)
        g_free(raster->pens[i].ballot.votes);
    g_ptr_array_unref(raster->rows);
    g_array_unref(raster->bars);
    g_array_unref(raster->marks);

    g_free(raster->pixels);
    g_free(raster->times);
    g_free(raster->sheet_times);
    g_free(raster->alike);
    g_free(raster->pens);
    g_free(raster->pen_of);
    g_free(raster->places);
    g_free(raster);
}

static void pen_lift(Raster *raster, Pen *pen)
{
    if (pen->ballot.count > 0) {
        int64_t whole = raster->of_events ? 1 : pen->to - pen->from - pen->covered;
        Pixel pixel = ballot_count(&pen->ballot, raster->places, whole);
        if (pen->under_bar)
            pixel.layers[LAYER_STATES] = (Paint){0};
        raster->pixels[(size_t)pen->row * raster->columns + pen->next - 1] = pixel;
    }
    pen->covered = 0;
    pen->under_bar = false;
}

/* `time` counts from the start of the chart, and is less than its span. */
static void pen_move(Raster *raster, Pen *pen, int64_t time)
{
    pen_lift(raster, pen);
    int64_t width = raster->span / raster->columns;
    int64_t rest = raster->span % raster->columns;
    while (time >= pen->to) {
        pen->next++;
        pen->from = pen->to;
        pen->to = width * pen->next + rest * pen->next / raster->columns;
    }
}

/* Part of a state that is longer than a pixel. A task takes the pixels whose middle it has and no
 * others, so that its edges are upright. */
static void pen_add_long(Raster *raster, Pen *pen, ValueId value, int64_t at, int64_t piece,
                         bool is_bar)
{
    int64_t width = pen->to - pen->from;
    int64_t middle = pen->from + width / 2;
    bool takes = at <= middle && middle < at + piece;
    pen->under_bar |= is_bar && takes;
    if (!(value & VALUE_TASK))
        ballot_vote(&pen->ballot, raster->places, value, piece);
    else if (takes && !is_bar)
        ballot_vote(&pen->ballot, raster->places, value, width);
    else
        pen->covered += piece;
}

static void raster_add_state(Raster *raster, Pen *pen, const Record *record)
{
    ValueId value = raster->alike[record->value & VALUE_INDEX];
    int64_t at = MAX(record->key - raster->schema->start, 0);
    int64_t end = MIN(record->number - raster->schema->start, raster->span);
    int64_t length = end - at;
    if (length <= 0 || value == 0)
        return;
    pen->times[value & VALUE_INDEX] += (double)length;
    bool is_bar = length >= raster->bar_least;
    if (G_UNLIKELY(is_bar))
        g_array_append_vals(raster->bars, &(Shape){at, end, pen->row, value}, 1);
    for (int64_t piece; at < end; at += piece) {
        if (G_UNLIKELY(at >= pen->to))
            pen_move(raster, pen, at);
        piece = MIN(end, pen->to) - at;
        if (G_UNLIKELY(is_bar || length > pen->to - pen->from))
            pen_add_long(raster, pen, value, at, piece, is_bar);
        else
            ballot_vote(&pen->ballot, raster->places, value, piece);
    }
}

static void raster_add_event(Raster *raster, Pen *pen, const Record *record)
{
    ValueId value = raster->alike[record->value & VALUE_INDEX];
    int64_t at = CLAMP(record->key - raster->schema->start, 0, raster->span - 1);
    raster->times[value & VALUE_INDEX]++;
    if (raster->of_events) {
        if (at >= pen->to)
            pen_move(raster, pen, at);
        ballot_vote(&pen->ballot, raster->places, value, 1);
    } else if (raster->times[value & VALUE_INDEX] <= raster->marks_most) {
        g_array_append_vals(raster->marks, &(Shape){at, at, pen->row, value}, 1);
    }
}

void raster_add(Raster *raster, const Slice *slice)
{
    turnstile_enter(&raster->turnstile, slice->index);
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice_record(slice, i);
        Pen *pen = raster->pen_of[record->track];
        if (pen && record_is_state(record))
            raster_add_state(raster, pen, record);
        else if (pen && record->kind == RECORD_EVENT)
            raster_add_event(raster, pen, record);
    }
    turnstile_leave(&raster->turnstile);
}

void raster_finish(Raster *raster)
{
    for (guint i = 0; i < raster->rows->len; i++)
        pen_lift(raster, &raster->pens[i]);
    /* A task that shows on both a thread and its CPU has run only once. */
    for (guint i = 0; i < raster->schema->values->len; i++)
        raster->times[i] = MAX(raster->times[i], raster->sheet_times[i]);
}

Pixel raster_block(const Raster *raster, Ballot *ballot, uint32_t row, uint32_t rows,
                   uint32_t column, uint32_t columns)
{
    rows = MIN(rows, raster->rows->len - row);
    columns = MIN(columns, raster->columns - column);
    const Pixel *line = &raster->pixels[(size_t)row * raster->columns + column];
    if (rows == 1 && columns == 1)
        return *line;
    for (uint32_t i = 0; i < rows; i++)
        for (uint32_t j = 0; j < columns; j++)
            for (int layer = 0; layer < LAYERS; layer++) {
                Paint paint = line[(size_t)i * raster->columns + j].layers[layer];
                if (paint.value)
                    ballot_vote(ballot, raster->places, paint.value, paint.share);
            }
    return ballot_count(ballot, raster->places, (int64_t)FULL * rows * columns);
}
