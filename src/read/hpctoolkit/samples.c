#include "read/hpctoolkit/samples.h"

#include "read/shards.h"

enum {
    DISORDER_MOST = 1024, /* how many records late a sample may be written */
    READ_RECORDS = 2048,
    RECORD_MOST = 16,
    EDGE = 8
};

#define NS_PER_SECOND ((uint64_t)1000000000)
#define RUN_REACH (NS_PER_SECOND * 86400 * 100)

/* Times count from 1970, so they are about 10^15 in microseconds and 10^18 in nanoseconds. */
#define NANOSECONDS_LEAST 100000000000000000U

/* The first and last recorded times of a line. */
typedef struct {
    uint64_t times[2][EDGE];
    size_t count;
} Edges;

typedef struct {
    HpcRun *run;
    Edges *edges; /* by line */
} Survey;

static inline uint64_t record_time(const uint8_t *record, bool little)
{
    uint64_t time;
    memcpy(&time, record, sizeof time);
    return little ? GUINT64_FROM_LE(time) : GUINT64_FROM_BE(time);
}

static inline uint32_t record_word(const uint8_t *word, bool little)
{
    uint32_t number;
    memcpy(&number, word, sizeof number);
    return little ? GUINT32_FROM_LE(number) : GUINT32_FROM_BE(number);
}

static bool span_holds(HpcSpan span, uint64_t time)
{
    return time >= span.earliest && time <= span.latest;
}

void hpc_samples_open(HpcSamples *samples, const HpcLine *line, int64_t origin)
{
    uint64_t most =
        MIN((line->end - line->start) / line->record_size, DISORDER_MOST + READ_RECORDS);
    HpcSample *window = g_new(HpcSample, most + 1);
    *samples = (HpcSamples){window,
                            window,
                            line,
                            origin,
                            .place = input_place(line->source->input, (int64_t)line->start),
                            .at = line->start,
                            .window = window,
                            .latest = INT64_MIN};
}

void hpc_samples_close(HpcSamples *samples)
{
    g_free(samples->window);
}

static G_GNUC_NO_INLINE void report_time(HpcSamples *samples, size_t index, const char *fate)
{
    Place place = samples->place;
    place.offset += (int64_t)(index * samples->line->record_size);
    if (!samples->quiet)
        report_add(samples->line->source->report, REPORT_DAMAGE, &place,
                   "the time of a sample is corrupt; it is %s", fate);
}

static int sample_compare(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    int64_t left = ((const HpcSample *)a)->time;
    int64_t right = ((const HpcSample *)b)->time;
    return (left > right) - (left < right);
}

/* Adds `count` records to the window. */
static void decode(HpcSamples *samples, const uint8_t *record, size_t count)
{
    const HpcLine line = *samples->line;
    const HpcRun run = *line.run;
    const int64_t origin = samples->origin;
    HpcSample *out = samples->window + samples->count;
    int64_t previous = samples->count ? out[-1].time : samples->latest;
    bool sorted = true;
    for (size_t i = 0; i < count; i++, record += line.record_size) {
        uint64_t recorded = record_time(record, run.version_4) & line.time_mask;
        int64_t time = (int64_t)(recorded * run.unit - (uint64_t)origin);
        if (G_UNLIKELY(!span_holds(run.span, recorded) || time < previous)) {
            if (!span_holds(run.span, recorded) || time < samples->latest) {
                report_time(samples, i, "left out");
                continue;
            }
            /* hpcrun may write out of order, but hpcprof sorts. */
            if (run.version_4)
                report_time(samples, i, "shown where its time puts it");
            sorted = false;
        }
        previous = time;
        *out++ =
            (HpcSample){time, record_word(record + 8, run.version_4),
                        line.record_size > HPC_RECORD_SIZE ? record_word(record + 12, false) : 0};
    }
    samples->count = (size_t)(out - samples->window);
    if (!sorted)
        g_qsort_with_data(samples->window, (int)samples->count, sizeof *out, sample_compare, NULL);
}

bool hpc_samples_read(HpcSamples *samples)
{
    const HpcLine *line = samples->line;
    Report *report = line->source->report;
    uint8_t records[READ_RECORDS * RECORD_MOST];
    samples->count -= (size_t)(samples->end - samples->window);
    memmove(samples->window, samples->end, samples->count * sizeof(HpcSample));
    size_t count = 1;
    while (count > 0 && samples->count <= DISORDER_MOST) {
        size_t wanted = (size_t)MIN((line->end - samples->at) / line->record_size, READ_RECORDS);
        size_t size =
            wanted ? source_read(line->source, records, wanted * line->record_size, samples->at)
                   : 0;
        count = size / line->record_size;
        if (count > 0)
            samples->place.offset = (int64_t)samples->at;
        decode(samples, records, count);
        samples->at += size;
        if (!samples->quiet) {
            report_advance(report, size);
            report_count_events(report, count);
        }
    }
    samples->next = samples->window;
    samples->end = samples->window + samples->count - (count > 0 ? DISORDER_MOST : 0);
    if (samples->count > 0)
        samples->latest = samples->end[-1].time;
    return samples->count > 0;
}

static void read_edges(void *data, size_t index)
{
    const Survey *survey = data;
    const HpcLine *line = survey->run->lines->pdata[index];
    Edges *edges = &survey->edges[index];
    uint64_t total = (line->end - line->start) / line->record_size;
    edges->count = (size_t)MIN(total, EDGE);
    for (size_t side = 0; side < 2 && total > 0; side++) {
        uint8_t records[EDGE * RECORD_MOST] = {0};
        source_read(line->source, records, edges->count * line->record_size,
                    line->start + side * (total - edges->count) * line->record_size);
        for (size_t i = 0; i < edges->count; i++)
            edges->times[side][i] =
                record_time(records + i * line->record_size, line->run->version_4) &
                line->time_mask;
    }
}

static void convey_edges(void *data, size_t index, Parcel *parcel)
{
    PARCEL(parcel, ((const Survey *)data)->edges[index]);
}

static int time_compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* A time of the run, even if many are corrupt. */
static uint64_t typical_time(const Survey *survey)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < survey->run->lines->len; i++)
        for (size_t j = 0; j < 2 * survey->edges[i].count; j++)
            if (survey->edges[i].times[j % 2][j / 2] != 0)
                g_array_append_val(times, survey->edges[i].times[j % 2][j / 2]);
    g_array_sort(times, time_compare);
    return times->len ? g_array_index(times, uint64_t, (times->len - 1) / 2) : 0;
}

static HpcSpan span_widen(HpcSpan span, uint64_t margin, HpcSpan limit)
{
    return (HpcSpan){MAX(span.earliest - MIN(span.earliest, margin), limit.earliest),
                     MIN(MIN(span.latest, limit.latest) + margin, limit.latest)};
}

/* Lines are nearly sorted, so the run lasts from the earliest of their first times to the latest of
 * their last ones. Where an edge is all corrupt, only `reach` bounds that side. */
static HpcSpan find_span(const Survey *survey, HpcSpan credible, HpcSpan reach)
{
    HpcSpan span = {UINT64_MAX, 0};
    for (guint i = 0; i < survey->run->lines->len; i++) {
        const Edges *edges = &survey->edges[i];
        bool found[2] = {edges->count == 0, edges->count == 0};
        for (size_t j = 0; j < 2 * edges->count; j++) {
            uint64_t time = edges->times[j % 2][j / 2];
            if (!span_holds(credible, time))
                continue;
            found[j % 2] = true;
            span = (HpcSpan){MIN(span.earliest, time), MAX(span.latest, time)};
        }
        span = (HpcSpan){found[0] ? span.earliest : reach.earliest,
                         found[1] ? span.latest : reach.latest};
    }
    return span;
}

static void find_first(void *data, size_t index)
{
    HpcLine *line = ((const HpcRun *)data)->lines->pdata[index];
    HpcSamples samples;
    hpc_samples_open(&samples, line, 0);
    samples.quiet = true;
    line->first = hpc_samples_read(&samples) ? samples.next->time : INT64_MAX;
    hpc_samples_close(&samples);
}

static void convey_first(void *data, size_t index, Parcel *parcel)
{
    PARCEL(parcel, ((HpcLine *)((const HpcRun *)data)->lines->pdata[index])->first);
}

void hpc_samples_survey(HpcRun *run, T2pConversion *conversion)
{
    g_autofree Edges *edges = g_new0(Edges, run->lines->len);
    Survey survey = {run, edges};
    shards_run(conversion,
               &(Shards){run->lines->len, &survey, .run = read_edges, .convey = convey_edges});
    uint64_t typical = typical_time(&survey);
    run->unit = run->version_4 || typical >= NANOSECONDS_LEAST ? 1 : 1000;
    uint64_t second = NS_PER_SECOND / run->unit;
    HpcSpan reach = span_widen((HpcSpan){typical, typical}, RUN_REACH / run->unit,
                               (HpcSpan){0, (INT64_MAX - 1) / run->unit});
    HpcSpan credible =
        span_holds(run->stated, typical) ? span_widen(run->stated, second, reach) : reach;
    run->span = span_widen(find_span(&survey, credible, reach), second, reach);
    shards_run(conversion,
               &(Shards){run->lines->len, run, .run = find_first, .convey = convey_first});
}
