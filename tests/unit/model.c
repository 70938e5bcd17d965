#include "suites.h"

#include "model/emitter.h"
#include "read/common/clock_sync.h"
#include "read/common/matcher.h"

enum { TRACKS = 40 };

static const Location nowhere = {.path = "test", .order = 0, .offset = NO_OFFSET};

static Track *add_track(Schema *schema, TypeKind kind)
{
    const Type *holder = schema_type(
        schema, &(Type){.kind = TYPE_CONTAINER, .parent = NULL, .alias = "C", .name = "C"});
    const Type *type = schema_type(schema, &(Type){.kind = kind,
                                                   .parent = holder,
                                                   .alias = "T",
                                                   .name = "T",
                                                   .from_type = holder,
                                                   .to_type = holder});
    Container *container = schema_container(
        schema, &(Container){.type = holder, .parent = NULL, .alias = "c", .name = "c"});
    return schema_track(schema, container, type);
}

START_TEST(whatever_the_emitter_is_told_its_states_are_valid)
{
    Bench bench = bench_new(2, 1 << 20);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    Track *tracks[TRACKS];
    for (int i = 0; i < TRACKS; i++)
        tracks[i] = add_track(bench.schema, TYPE_STATE);
    Emitter emitter;
    emitter_init(&emitter, bench.schema, sorter_add_run_writer(bench.sorter), &nowhere);
    for (int64_t step = 0; step < 100000; step++) {
        /* The last tracks change so seldom that their states outlast whole blocks. */
        int track = g_rand_int_range(random, 0, step % 5000 ? TRACKS / 2 : TRACKS);
        act_at_random(&emitter, tracks[track], step / 4 + g_rand_int_range(random, 0, 9), random);
    }
    emitter_finish(&emitter, 0);

    g_autoptr(GArray) records = bench_read(&bench);
    g_autofree Replay *replays = g_new0(Replay, TRACKS);
    size_t faults = 0;
    for (guint i = 0; i < records->len; i++) {
        const Record *record = &g_array_index(records, Record, i);
        faults += !replay_accepts(&replays[record->track], record);
    }
    for (int i = 0; i < TRACKS; i++)
        faults += replays[i].depth > 0 || replays[i].until > bench.schema->duration;
    ck_assert_uint_gt(records->len, 50000);
    ck_assert_uint_eq(faults, 0);
    bench_free(&bench);
}
END_TEST

START_TEST(overlapping_rates_add_up_and_return_to_zero)
{
    enum { END = 50000 };
    Bench bench = bench_new(1, UINT64_MAX);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Track *track = add_track(bench.schema, TYPE_COUNTER);
    g_autofree int64_t *wanted = g_new0(int64_t, END + 100);
    Emitter emitter;
    emitter_init(&emitter, bench.schema, sorter_add_run_writer(bench.sorter), &nowhere);
    for (int i = 0; i < 30000; i++) {
        int start = g_rand_int_range(random, 0, END);
        int length = g_rand_int_range(random, 1, 100);
        emitter_rate(&emitter, track, start, start + length, 3.0 * length);
        for (int time = start; time < start + length; time++)
            wanted[time] += 3000000000;
    }
    emitter_finish(&emitter, 0);

    g_autoptr(GArray) records = bench_read(&bench);
    const Record *first = &g_array_index(records, Record, 0);
    const Record *last = first + records->len - 1;
    size_t faults = 0;
    for (const Record *record = first; record < last; record++)
        faults += record[1].key > record->key && record->number != wanted[record->key];
    ck_assert_uint_eq(faults, 0);
    ck_assert_int_eq(last->number, 0);
    bench_free(&bench);
}
END_TEST

static void note_key(void *keys, SortedBatch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        LinkData link;
        memcpy(&link, batch->records[i]->data, sizeof link);
        g_array_append_val(keys, link.key);
    }
}

START_TEST(a_link_key_serves_once)
{
    Bench bench = bench_new(1, UINT64_MAX);
    Track *track = add_track(bench.schema, TYPE_LINK);
    Emitter emitter;
    emitter_init(&emitter, bench.schema, sorter_add_run_writer(bench.sorter), &nowhere);
    for (int64_t time = 0; time < 4; time += 2)
        emitter_link(&emitter, track,
                     &(Link){.start = time,
                             .end = time + 1,
                             .from = track->container,
                             .to = track->container,
                             .key = 9},
                     NULL);
    emitter_finish(&emitter, 0);

    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    ck_assert_uint_eq(sorter_finish(bench.sorter), 4);
    sorter_read(bench.sorter, BATCHES_SERIAL, note_key, array);
    const uint64_t *keys = &g_array_index(array, uint64_t, 0);
    ck_assert(keys[0] == 9 && keys[1] == 9 && keys[2] != 9 && keys[3] == keys[2]);
    bench_free(&bench);
}
END_TEST

START_TEST(endpoints_match_in_fifo_order_within_their_key)
{
    g_autoptr(Matcher) matcher = matcher_new();
    for (int i = 0; i < 6; i++)
        matcher_put(matcher, (MatchKey){.a = 1, .b = (uint64_t)i % 2}, ENDPOINT_START, &i,
                    sizeof(int));
    ck_assert(!matcher_take(matcher, (MatchKey){1, 1}, ENDPOINT_END));
    for (int i = 1; i < 6; i += 2) {
        ck_assert_int_eq(*(const int *)matcher_take(matcher, (MatchKey){1, 1}, ENDPOINT_START), i);
    }
    ck_assert(!matcher_take(matcher, (MatchKey){1, 1}, ENDPOINT_START));
}
END_TEST

static void note_endpoint(void *user, Endpoint endpoint, const void *data)
{
    g_string_append_printf(user, "%c%d ", endpoint == ENDPOINT_START ? 's' : 'e',
                           *(const int *)data);
}

START_TEST(keys_of_one_hash_stay_apart_and_the_rest_come_by_age)
{
    const MatchKey keys[] = {{1, 0}, {0, 0xff51afd7ed558ccdU}, {7, 7}};
    g_autoptr(Matcher) matcher = matcher_new();
    for (int i = 0; i < 9; i++)
        matcher_put(matcher, keys[i % 3], i % 3 == 1 ? ENDPOINT_END : ENDPOINT_START, &i,
                    sizeof(int));
    ck_assert(!matcher_take(matcher, keys[1], ENDPOINT_START));
    ck_assert_int_eq(*(const int *)matcher_take(matcher, keys[1], ENDPOINT_END), 1);
    ck_assert_int_eq(*(const int *)matcher_take(matcher, keys[0], ENDPOINT_START), 0);
    matcher_put(matcher, keys[2], ENDPOINT_START, &(int){9}, sizeof(int));
    g_autoptr(GString) rest = g_string_new(NULL);
    matcher_each(matcher, note_endpoint, rest);
    ck_assert_str_eq(rest->str, "s2 s3 e4 s5 s6 e7 s8 s9 ");
}
END_TEST

enum { HOSTS = 32, MESSAGES = 40000, MESSAGE_GAP = 2500000 };

/* Each host is wrong by up to 20 ms, drifts by up to 50 parts in a million, and bends by 200 us. */
static int64_t recorded(unsigned host, int64_t time)
{
    double part = (double)time / ((double)MESSAGES * MESSAGE_GAP);
    double own = (double)(host * 7919 % 101) / 50 - 1;
    return time + (int64_t)(own * (2e7 + 5e-5 * (double)time) +
                            (host % 2 ? 8e5 : -8e5) * part * (1 - part));
}

/* Returns how many messages go backwards. */
static int show_messages(ClockSync *clock_sync, const Clock *clocks, int pattern)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int backwards = 0;
    for (int64_t i = 0; i < MESSAGES; i++) {
        unsigned from = (unsigned)g_rand_int_range(random, 0, HOSTS);
        const int hops[] = {1, i % 2 ? 1 : HOSTS - 1, g_rand_int_range(random, 1, HOSTS)};
        unsigned to = (from + (unsigned)hops[pattern]) % HOSTS;
        int64_t sent = recorded(from, i * MESSAGE_GAP);
        int64_t received = recorded(to, i * MESSAGE_GAP + g_rand_int_range(random, 5000, 100000));
        clock_sync_see(clock_sync, from, sent, to, received);
        backwards += clock_time(&clocks[to], received) < clock_time(&clocks[from], sent);
    }
    return backwards;
}

/* In a ring, between neighbours, and between all. */
START_TEST(many_drifting_hosts_are_corrected)
{
    Clock clocks[HOSTS];
    for (unsigned host = 0; host < HOSTS; host++)
        clock_init(&clocks[host], recorded(host, 0), 0,
                   recorded(host, (int64_t)MESSAGES * MESSAGE_GAP), 0);
    g_autoptr(ClockSync) clock_sync = clock_sync_new(clocks, HOSTS);
    int backwards = show_messages(clock_sync, clocks, _i);
    ck_assert_int_gt(backwards, MESSAGES / 10);
    while (clock_sync_improve(clock_sync))
        backwards = show_messages(clock_sync, clocks, _i);
    ck_assert_int_eq(backwards, 0);
    for (unsigned host = 0; host < HOSTS; host++)
        clock_clear(&clocks[host]);
}
END_TEST

void add_model_tests(TCase *tests)
{
    tcase_add_loop_test(tests, whatever_the_emitter_is_told_its_states_are_valid, 0, 3);
    tcase_add_test(tests, overlapping_rates_add_up_and_return_to_zero);
    tcase_add_test(tests, a_link_key_serves_once);
    tcase_add_test(tests, endpoints_match_in_fifo_order_within_their_key);
    tcase_add_test(tests, keys_of_one_hash_stay_apart_and_the_rest_come_by_age);
    tcase_add_loop_test(tests, many_drifting_hosts_are_corrected, 0, 3);
}
