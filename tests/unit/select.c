/* Each test makes the same random trace several times, with different options, and compares the
 * spans that a reader of the records would find. */
#include "suites.h"

#include "driver/size_search.h"
#include "pass/counter_sums.h"
#include "pass/downsample.h"
#include "pass/trim.h"

enum { RUN_WRITERS = 2, ROWS = 6, STEPS = 30000, TIME_MAX = 20000 };

static const Location nowhere = {.path = "test", .order = 0, .offset = NO_OFFSET};
static const Field serial_field = {.name = "Serial", .format = FIELD_SIGNED};

/* A state, a level, an event or a link. */
typedef struct {
    int64_t track, depth, start, end, what, extra;
} Span;

enum { STATES, EVENTS, LEVELS, SUMS, CHANNEL, LINKS, KINDS, TRACKS = ROWS * KINDS };

static void add_rows(Schema *schema, Track *tracks[ROWS][KINDS])
{
    static const TypeKind kinds[] = {TYPE_STATE,   TYPE_EVENT,   TYPE_COUNTER,
                                     TYPE_COUNTER, TYPE_CHANNEL, TYPE_LINK};
    const Type *holder = schema_type(
        schema, &(Type){.kind = TYPE_CONTAINER, .parent = NULL, .alias = "C", .name = "C"});
    for (int row = 0; row < ROWS; row++) {
        char name[] = {'r', (char)('0' + row), '\0'};
        Container *container = schema_container(schema, &(Container){.type = holder,
                                                                     .parent = NULL,
                                                                     .alias = name,
                                                                     .name = name,
                                                                     .tid = row + 1,
                                                                     .has_tid = true});
        for (int kind = 0; kind < KINDS; kind++) {
            char alias[] = {(char)('a' + kind), '\0'};
            tracks[row][kind] = schema_track(schema, container,
                                             schema_type(schema, &(Type){.kind = kinds[kind],
                                                                         .parent = holder,
                                                                         .alias = alias,
                                                                         .name = alias,
                                                                         .from_type = holder,
                                                                         .to_type = holder}));
        }
    }
}

/* States belong to one lane, and the last row seldom changes. The rest come in any lane and
 * order. */
static void fill_run_writer(Emitter *emitter, int run_writer, Track *tracks[ROWS][KINDS],
                            const Layout *layout, GRand *random)
{
    for (int64_t step = 0; step < STEPS; step++) {
        int row = g_rand_int_range(random, 0, step % 500 ? ROWS - 1 : ROWS);
        Track **own = tracks[row];
        int64_t now = step * TIME_MAX / STEPS;
        int64_t near = now + g_rand_int_range(random, 0, 300);
        int action = g_rand_int_range(random, 0, 12);
        if (action == 0)
            emitter_event(emitter, own[EVENTS], near, g_rand_int_range(random, 1, 4), NULL);
        else if (action == 1)
            emitter_level(emitter, own[LEVELS], near, step);
        else if (action == 2)
            emitter_add(emitter, own[SUMS], near, g_rand_int_range(random, -9, 9));
        else if (action == 3)
            emitter_channel(emitter, own[CHANNEL], near, step);
        else if (action == 4)
            emitter_link(emitter, own[LINKS],
                         &(Link){.start = now + 20,
                                 .end = near,
                                 .from = own[0]->container,
                                 .to = tracks[step % ROWS][0]->container,
                                 .key = (uint64_t)step},
                         NULL);
        else if (row % RUN_WRITERS == run_writer && action == 5)
            emitter_begin(emitter, own[STATES], now, 9 | VALUE_TASK,
                          &(Fields){.layout = layout, .values = &(FieldValue){step, NULL}});
        else if (row % RUN_WRITERS == run_writer)
            act_at_random(emitter, own[STATES], now, random);
    }
}

typedef struct {
    const Schema *schema;
    GArray *spans;
    GArray *open[TRACKS];
    Replay replays[ROWS];
    int64_t faults, half_links;
} Reading;

static void end_span(Reading *reading, GArray *open, int64_t time)
{
    Span span = g_array_index(open, Span, open->len - 1);
    g_array_set_size(open, open->len - 1);
    span.end = time;
    if (span.end > span.start)
        g_array_append_val(reading->spans, span);
}

static void read_record(Reading *reading, const Record *record)
{
    GArray *open = reading->open[record->track];
    int kind = record->track % KINDS;
    Span span = {.track = (int64_t)record->track,
                 .depth = 0,
                 .start = record->key,
                 .end = record->key,
                 .what = (int64_t)record->value,
                 .extra = 0};
    reading->faults += record->key < reading->schema->start ||
                       record->key > reading->schema->duration ||
                       !((const Track *)reading->schema->tracks->pdata[record->track])->used;
    if (kind == LINKS) {
        int64_t mark = record->key + record->number + (int64_t)record->data[2] + 1;
        reading->half_links += record->kind == RECORD_LINK_START ? mark : -mark;
        span.end = record->number;
        span.what = (int64_t)record->data[0];
        span.extra = (int64_t)record->data[2];
    }
    if (record->kind == RECORD_EVENT || record->kind == RECORD_LINK_START)
        g_array_append_val(reading->spans, span);
    if (kind == EVENTS || kind == LINKS)
        return;
    if (kind == STATES)
        reading->faults += !replay_accepts(&reading->replays[record->track / KINDS], record);
    if (record->kind != RECORD_PUSH && open->len > 0)
        end_span(reading, open, record->key);
    span.depth = open->len;
    span.what = kind == STATES ? span.what : record->number;
    span.extra = record->words ? (int64_t)record->data[1] : 0;
    if (record->kind != RECORD_POP)
        g_array_append_val(open, span);
}

static void read_batch(void *data, Batch *batch)
{
    Reading *reading = data;
    for (size_t i = 0; i < batch->count; i++)
        if (batch->records[i]->kind != RECORD_NONE)
            read_record(reading, batch->records[i]);
}

static int span_compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Span));
}

/* Also checks that the records are valid. */
static GArray *read_spans(const Schema *schema, Sorter *records)
{
    g_autofree Reading *reading = g_new0(Reading, 1);
    reading->schema = schema;
    reading->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    for (int i = 0; i < TRACKS; i++)
        reading->open[i] = g_array_new(FALSE, FALSE, sizeof(Span));
    visit_batches(records, counter_sums_new(schema), read_batch, reading);
    for (int i = 0; i < TRACKS; i++) {
        reading->faults += i % KINDS == STATES && reading->open[i]->len > 0;
        if (reading->open[i]->len > 0)
            end_span(reading, reading->open[i], schema->duration);
        g_array_unref(reading->open[i]);
    }
    ck_assert_int_eq(reading->faults, 0);
    ck_assert_int_eq(reading->half_links, 0);
    g_array_sort(reading->spans, span_compare);
    return reading->spans;
}

static void downsample(Schema *schema, Sorter *records, int64_t resolution, Sorter *thinned)
{
    g_autoptr(GPtrArray) chain = pass_chain_new();
    pass_chain_add(chain, counter_sums_new(schema));
    pass_chain_add(chain, downsample_new(schema, resolution, thinned));
    pass_chain_run(chain, records, 0);
}

static GArray *convert(int seed, const T2pOptions *options)
{
    Bench bench = bench_new(2, seed % 2 ? 0 : UINT64_MAX);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    bool names_change = seed >= 2;
    Comm comm = comm_create(NULL, bench.schema->diag);
    g_autoptr(Pass) trim = trim_new(&(TrimSetup){.options = options,
                                                 .schema = bench.schema,
                                                 .records = bench.sorter,
                                                 .comm = &comm,
                                                 .trace_name = "test",
                                                 .names_change = names_change});
    const Layout *layout = schema_layout(
        bench.schema,
        &(Layout){.kind = RECORD_SET, .paje_event = 20, .fields = &serial_field, .count = 1});
    Track *tracks[ROWS][KINDS];
    add_rows(bench.schema, tracks);
    if (names_change)
        schema_rename(bench.schema, tracks[1][0]->container, "as yet unknown");
    for (int run_writer = 0; run_writer < RUN_WRITERS; run_writer++) {
        Emitter emitter;
        emitter_init(&emitter, bench.schema, sorter_add_run_writer(bench.sorter), &nowhere);
        fill_run_writer(&emitter, run_writer, tracks, layout, random);
        emitter_finish(&emitter, TIME_MAX + 480);
    }
    schema_rename(bench.schema, tracks[1][0]->container, "r1");
    if (trim)
        trim->class->end_reading(trim);
    sorter_finish(bench.sorter);
    if (options->min_duration.nanoseconds) {
        g_autoptr(Sorter) whole = bench.sorter;
        bench.sorter = sorter_new(bench.thread_pool, bench.store, bench.diag);
        downsample(bench.schema, whole, options->min_duration.nanoseconds, bench.sorter);
        sorter_finish(bench.sorter);
    }
    GArray *spans = read_spans(bench.schema, bench.sorter);
    bench_free(&bench);
    return spans;
}

static GArray *clipped(const GArray *spans, int64_t start, int64_t end, int64_t shift)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(Span));
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        int64_t first = MIN(span.start, span.end);
        if (first >= end || (first < start && MAX(span.start, span.end) <= start))
            continue;
        span.start = CLAMP(span.start, start, end) - shift;
        span.end = CLAMP(span.end, start, end) - shift;
        g_array_append_val(kept, span);
    }
    g_array_sort(kept, span_compare);
    return kept;
}

static void assert_same(const GArray *got, const GArray *wanted)
{
    ck_assert_uint_gt(wanted->len, 0);
    ck_assert_uint_eq(got->len, wanted->len);
    ck_assert(memcmp(got->data, wanted->data, got->len * sizeof(Span)) == 0);
}

static void add_times(int64_t totals[TRACKS], const GArray *spans, int sign)
{
    for (const Span *span = (Span *)spans->data; span < (Span *)spans->data + spans->len; span++)
        totals[span->track] += sign * (span->end - span->start) * (span->what + span->depth);
}

/* The middle edge is a share of the duration, which is a multiple of 1024. */
START_TEST(windows_agree_with_the_whole_and_add_up_to_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    int part = g_rand_int_range(random, 400, 600);
    int64_t edges[] = {0,
                       g_rand_int_range(random, 1, 7000),
                       0,
                       part * (TIME_MAX + 480) / 1024,
                       g_rand_int_range(random, 13000, TIME_MAX),
                       INT64_MAX};
    edges[2] = edges[1] + 1;
    T2pTime times[] = {{0, 0},        {edges[1], 0}, {edges[2], 0}, {0, part / 1024.0},
                       {edges[4], 0}, {0, 1}};
    g_autoptr(GArray) whole = convert(_i, &(T2pOptions){0});
    int64_t totals[TRACKS] = {0};
    add_times(totals, whole, 1);
    for (size_t i = 0; i + 1 < G_N_ELEMENTS(edges); i++) {
        bool shift = _i >= 2;
        g_autoptr(GArray) got =
            convert(_i, &(T2pOptions){.from = times[i],
                                      .to = times[i + 1],
                                      .shift = shift,
                                      .rows = _i % 2 ? (char *[]){"r*", NULL} : NULL});
        g_autoptr(GArray) wanted = clipped(whole, edges[i], edges[i + 1], shift ? edges[i] : 0);
        assert_same(got, wanted);
        add_times(totals, got, -1);
    }
    for (int i = 0; i < TRACKS; i++)
        ck_assert_int_eq(totals[i], 0);
}
END_TEST

START_TEST(chosen_rows_are_as_in_the_whole)
{
    g_autoptr(GArray) whole = convert(_i, &(T2pOptions){0});
    g_autoptr(GArray) got = convert(_i, &(T2pOptions){.rows = (char *[]){"r[0-2]", "R5", NULL},
                                                      .tids = (gint64[]){2, 3, 4, 6},
                                                      .tid_count = 4});
    const unsigned rows = 1 << 1 | 1 << 2 | 1 << 5;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Span));
    for (const Span *span = (Span *)whole->data; span < (Span *)whole->data + whole->len; span++)
        if (rows >> span->track / KINDS & 1 &&
            (span->track % KINDS != LINKS || rows >> span->what & 1))
            g_array_append_vals(wanted, span, 1);
    assert_same(got, wanted);
}
END_TEST

/* The span that is on the same track and at the same depth at the start of `wanted`. */
static const Span *find_at(const GArray *spans, const Span *wanted)
{
    for (const Span *span = (Span *)spans->data; span < (Span *)spans->data + spans->len; span++)
        if (span->track == wanted->track && span->depth == wanted->depth &&
            span->start <= wanted->start && wanted->start < span->end)
            return span;
    return NULL;
}

START_TEST(thinning_keeps_the_long_states_and_leaves_no_short_one)
{
    const int64_t resolution = (int64_t[]){30, 100, 700}[_i];
    g_autoptr(GArray) whole = convert(_i, &(T2pOptions){0});
    g_autoptr(GArray) downsampled =
        convert(_i, &(T2pOptions){.min_duration = {.nanoseconds = resolution, .share = 0}});
    size_t faults = 0;
    size_t long_ones = 0;
    for (const Span *span = (Span *)whole->data; span < (Span *)whole->data + whole->len; span++) {
        if (span->end - span->start < resolution || span->track % KINDS == LINKS)
            continue;
        const Span *kept = find_at(downsampled, span);
        faults += !kept || kept->start != span->start || kept->what != span->what ||
                  kept->extra != span->extra || kept->end < span->end ||
                  kept->end >= span->end + resolution;
        long_ones++;
    }
    int64_t counts[TRACKS] = {0};
    for (guint i = 0; i < downsampled->len; i++) {
        const Span *span = &g_array_index(downsampled, Span, i);
        faults += span->track % KINDS == STATES && span->end - span->start < resolution;
        counts[span->track] += span->depth == 0;
    }
    for (int i = 0; i < TRACKS - KINDS; i++) {
        int64_t names = i % KINDS == EVENTS ? 3 : i % KINDS == LINKS ? ROWS : 1;
        faults += counts[i] == 0 || counts[i] > names * ((TIME_MAX + 480) / resolution + 2);
    }
    ck_assert_uint_gt(long_ones, 10);
    ck_assert_uint_eq(faults, 0);
}
END_TEST

START_TEST(thinned_amounts_keep_their_sum)
{
    Bench bench = bench_new(1, UINT64_MAX);
    Track *tracks[ROWS][KINDS];
    add_rows(bench.schema, tracks);
    ((Type *)tracks[0][CHANNEL]->type)->is_amount = true;
    g_autoptr(Sorter) whole = sorter_new(bench.thread_pool, bench.store, bench.diag);
    Emitter emitter;
    emitter_init(&emitter, bench.schema, sorter_add_run_writer(whole), &nowhere);
    for (int64_t time = 0; time < 25; time++)
        emitter_channel(&emitter, tracks[0][CHANNEL], time, 2);
    emitter_finish(&emitter, 0);
    sorter_finish(whole);
    downsample(bench.schema, whole, 10, bench.sorter);
    g_clear_pointer(&whole, sorter_free);

    static const int64_t wanted[][2] = {{0, 2}, {10, 20}, {20, 20}, {24, 8}};
    g_autoptr(GArray) records = bench_read(&bench);
    ck_assert_uint_eq(records->len, G_N_ELEMENTS(wanted));
    for (guint i = 0; i < records->len; i++) {
        ck_assert_int_eq(g_array_index(records, Record, i).key, wanted[i][0]);
        ck_assert_int_eq(g_array_index(records, Record, i).number, wanted[i][1]);
    }
    bench_free(&bench);
}
END_TEST

typedef struct {
    int steep, tries;
} Curve;

static uint64_t size_on_curve(void *data, int64_t resolution)
{
    Curve *curve = data;
    curve->tries++;
    uint64_t falling = curve->steep ? (uint64_t)4e12 / (uint64_t)resolution
                                    : (uint64_t)4e9 >> g_bit_storage((gulong)resolution) / 2;
    return 1000 + falling;
}

START_TEST(the_search_comes_near_the_limit_in_few_tries)
{
    for (int64_t guess = 1; guess < 1000000000000; guess *= 77) {
        Curve curve = {.steep = _i, .tries = 0};
        int64_t resolution = size_search(20000000, 0, guess, 1000000000000, size_on_curve, &curve);
        ck_assert_int_le(curve.tries, 8);
        ck_assert_uint_le(size_on_curve(&curve, resolution), 20000000);
        ck_assert_uint_ge(size_on_curve(&curve, resolution), 10000000);
        ck_assert_int_eq(size_search(999, 0, guess, 1000000000000, size_on_curve, &curve), 0);
    }
}
END_TEST

void add_select_tests(TCase *tests)
{
    tcase_add_loop_test(tests, windows_agree_with_the_whole_and_add_up_to_it, 0, 4);
    tcase_add_loop_test(tests, chosen_rows_are_as_in_the_whole, 0, 4);
    tcase_add_loop_test(tests, thinning_keeps_the_long_states_and_leaves_no_short_one, 0, 3);
    tcase_add_test(tests, thinned_amounts_keep_their_sum);
    tcase_add_loop_test(tests, the_search_comes_near_the_limit_in_few_tries, 0, 2);
}
