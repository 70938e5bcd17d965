#include "read/hpctoolkit/times.h"

#include "read/hpctoolkit/samples.h"

enum { EDGE = 8, START = 0, END = 1 };

#define MAX_DISTANCE_FROM_MEDIAN (HPC_SECOND * 86400 * 100)

/* In an estimated range, the first or last sample of a line may lie this far from all other samples
 * of the run: a minute, or ten times their range if that is more. */
#define MIN_EDGE_MARGIN (HPC_SECOND * 60)
enum { EDGE_MARGIN_FACTOR = 10 };

/* Times count from 1970, so they are about 10^15 in microseconds and 10^18 in nanoseconds. */
#define MIN_NANOSECONDS 100000000000000000U

#define EMPTY_SPAN ((HpcSpan){.earliest = UINT64_MAX, .latest = 0})

/* The first and last recorded times of a line. */
typedef struct {
    uint64_t times[2][EDGE];
    size_t count; /* on each side */
} HpcEdges;

typedef struct {
    HpcRun *run;
    HpcEdges *edges; /* by line */
    HpcSpan limits;  /* no time of the run lies outside */
} HpcTimeScan;

static void read_edges(void *data, size_t index)
{
    const HpcTimeScan *scan = data;
    const HpcLine *line = scan->run->lines->pdata[index];
    HpcEdges *edges = &scan->edges[index];
    uint64_t total = hpc_line_size(line) / line->record_size;
    edges->count = (size_t)MIN(total, EDGE);
    for (size_t side = START; side <= END && total > 0; side++) {
        uint8_t records[EDGE * HPC_MAX_RECORD_SIZE] = {0};
        source_read(line->source, records, edges->count * line->record_size,
                    line->start + side * (total - edges->count) * line->record_size);
        for (size_t i = 0; i < edges->count; i++)
            edges->times[side][i] =
                load_u64(records + i * line->record_size, hpc_run_is_swapped(line->run)) &
                line->time_mask;
    }
}

static void serialize_edges(void *data, size_t index, Serializer *serializer)
{
    SERIALIZE(serializer, ((const HpcTimeScan *)data)->edges[index]);
}

static int time_compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The median is a time within the run even if many times are corrupt. */
static uint64_t median_time(const HpcTimeScan *scan)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < scan->run->lines->len; i++)
        for (size_t j = 0; j < 2 * scan->edges[i].count; j++)
            if (scan->edges[i].times[j % 2][j / 2] != 0)
                g_array_append_val(times, scan->edges[i].times[j % 2][j / 2]);
    g_array_sort(times, time_compare);
    return times->len ? g_array_index(times, uint64_t, (times->len - 1) / 2) : 0;
}

static HpcSpan span_widen(HpcSpan span, uint64_t margin, HpcSpan limit)
{
    return (HpcSpan){.earliest = MAX(span.earliest - MIN(span.earliest, margin), limit.earliest),
                     .latest = MIN(MIN(span.latest, limit.latest) + margin, limit.latest)};
}

/* Extends `span` to those of the times that are within `bounds`, and returns their number. */
static size_t span_add(HpcSpan *span, const uint64_t *times, size_t count, HpcSpan bounds)
{
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        if (!hpc_span_holds(bounds, times[i]))
            continue;
        span->earliest = MIN(span->earliest, times[i]);
        span->latest = MAX(span->latest, times[i]);
        added++;
    }
    return added;
}

static size_t count_within(const HpcEdges *edges, size_t side, HpcSpan bounds)
{
    return span_add(&EMPTY_SPAN, edges->times[side], edges->count, bounds);
}

/* Estimates the range in which the first and last sample of each line must lie, from the samples
 * next to them. */
static HpcSpan estimate_edge_bounds(const HpcTimeScan *scan)
{
    HpcSpan inner = EMPTY_SPAN;
    for (guint i = 0; i < scan->run->lines->len; i++) {
        const HpcEdges *edges = &scan->edges[i];
        for (size_t side = START; side <= END && edges->count > 2; side++)
            span_add(&inner, edges->times[side] + 1, edges->count - 2, scan->limits);
    }
    if (inner.earliest > inner.latest)
        return scan->limits;
    uint64_t margin = EDGE_MARGIN_FACTOR * (inner.latest - inner.earliest);
    return span_widen(inner, MAX(margin, MIN_EDGE_MARGIN / scan->run->unit), scan->limits);
}

/* Lines are nearly sorted, so the run lasts from the earliest of their first times to the latest of
 * their last ones. Where an edge is all corrupt, only the limits bound that side. */
static HpcSpan estimate_span(const HpcTimeScan *scan)
{
    HpcSpan bounds = estimate_edge_bounds(scan);
    HpcSpan span = EMPTY_SPAN;
    for (guint i = 0; i < scan->run->lines->len; i++) {
        const HpcEdges *edges = &scan->edges[i];
        if (edges->count == 0)
            continue;
        if (!span_add(&span, edges->times[START], edges->count, bounds))
            span.earliest = scan->limits.earliest;
        if (!span_add(&span, edges->times[END], edges->count, bounds))
            span.latest = scan->limits.latest;
    }
    return span_widen(span, HPC_SECOND / scan->run->unit, scan->limits);
}

/* Whether the line looks intact, but was recorded wholly before or after `span`. */
static bool is_from_other_time(const HpcEdges *edges, HpcSpan span)
{
    if (edges->count < 2)
        return false;
    uint64_t first = edges->times[START][0];
    uint64_t last = edges->times[END][edges->count - 1];
    HpcSpan own = {.earliest = first, .latest = last};
    return first > 0 && first < last && last - first < MAX_DISTANCE_FROM_MEDIAN &&
           count_within(edges, START, own) + count_within(edges, END, own) > edges->count &&
           (last < span.earliest || first > span.latest);
}

static void refuse_line(const HpcLine *line, const Source *other)
{
    diag_fail(line->source->diag, T2P_ERROR_FAILED,
              "%s: it was not recorded at the time of %s" HPC_DIFFERENT_RUNS,
              line->source->input->path, other ? other->input->path : "the other traces");
}

/* Replaces the estimated ends of the line's span with the stated ones. */
static void apply_stated_span(const HpcTimeScan *scan, HpcLine *line, const HpcEdges *edges)
{
    const HpcRun *run = scan->run;
    HpcSpan stated = line->profile ? line->header.stated : run->stated;
    if (stated.latest == 0 || stated.earliest > stated.latest)
        return;
    if (!run->version_4 && is_from_other_time(edges, stated))
        refuse_line(line, line->profile ? line->profile : run->tree->source);
    /* The stated start is that of the first sample written, which need not be the earliest. */
    if (line->header.sorted)
        line->span.earliest = MAX(stated.earliest, scan->limits.earliest);
    /* When hpcrun is short of memory, it writes the profile's header early and carries on. */
    HpcSpan after = {.earliest = stated.latest + 1, .latest = scan->limits.latest};
    if (run->version_4 || count_within(edges, END, after) < EDGE)
        line->span.latest = MIN(stated.latest, scan->limits.latest);
}

void hpc_times_prescan(HpcRun *run, ReadContext *context)
{
    g_autofree HpcEdges *edges = g_new0(HpcEdges, run->lines->len);
    HpcTimeScan scan = {.run = run, .edges = edges};
    hpc_lines_prescan(run, context,
                      (Work){.data = &scan, .run = read_edges, .serialize = serialize_edges});
    uint64_t median = median_time(&scan);
    run->unit = run->version_4 || median >= MIN_NANOSECONDS ? 1 : 1000;
    scan.limits = span_widen((HpcSpan){.earliest = median, .latest = median},
                             MAX_DISTANCE_FROM_MEDIAN / run->unit,
                             (HpcSpan){.earliest = 1, .latest = (INT64_MAX - 1) / run->unit});
    /* If the stated range excludes the median, the header of trace.db is corrupt rather than most
     * samples. */
    if (run->version_4 && !hpc_span_holds(run->stated, median))
        run->stated = (HpcSpan){0};
    HpcSpan estimate = estimate_span(&scan);
    for (guint i = 0; i < run->lines->len; i++) {
        HpcLine *line = run->lines->pdata[i];
        line->span = estimate;
        apply_stated_span(&scan, line, &edges[i]);
        if (run->kind == HPC_TRACE && is_from_other_time(&edges[i], scan.limits))
            refuse_line(line, NULL);
        HpcSpan end = EMPTY_SPAN;
        span_add(&end, edges[i].times[END], edges[i].count, line->span);
        line->last = (int64_t)(end.latest * run->unit);
    }
}
