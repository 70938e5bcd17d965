#include "suites.h"

enum { RUN_WRITERS = 5, RECORDS = 30000, SHAPES = 5 };

static int64_t key_of_shape(int shape, int64_t i, GRand *random)
{
    switch (shape) {
    case 0: /* nearly sorted, with stragglers from long before and long after */
        return i * 100 + (i % 211 ? g_rand_int_range(random, 0, 900) : (int32_t)g_rand_int(random));
    case 1:
        return (int64_t)g_rand_int(random) << 30;
    case 2:
        return -i;
    case 3:
        return g_rand_int_range(random, 0, 3);
    default:
        return 7;
    }
}

/* A record's track is its lane, and its number is its place there. */
static void fill(Bench *bench, int shape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)shape);
    for (uint32_t index = 0; index < RUN_WRITERS; index++) {
        RunWriter *run_writer = sorter_add_run_writer(bench->sorter);
        for (int64_t i = 0; i < RECORDS; i++) {
            size_t words = i % 5000 == 0 ? RECORD_MAX_WORDS : (size_t)i % 3;
            Record *record = run_writer_append(run_writer, words, key_of_shape(shape, i, random),
                                               RECORD_RAW, index, 0, i);
            for (size_t j = 0; j < words; j++)
                record->data[j] = (uint64_t)i + j;
        }
        run_writer_close(run_writer);
    }
}

static bool in_order(const Record *a, const Record *b)
{
    if (a->key != b->key)
        return a->key < b->key;
    return a->track != b->track ? a->track < b->track : a->number < b->number;
}

START_TEST(records_come_out_whole_by_key_run_writer_and_arrival)
{
    Bench bench = bench_new(3, _i / SHAPES ? 0 : UINT64_MAX);
    fill(&bench, _i % SHAPES);
    g_autoptr(GArray) records = bench_read(&bench);
    ck_assert_uint_eq(records->len, (size_t)RUN_WRITERS * RECORDS);
    guint misplaced = 0;
    for (guint i = 1; i < records->len; i++)
        misplaced +=
            !in_order(&g_array_index(records, Record, i - 1), &g_array_index(records, Record, i));
    ck_assert_uint_eq(misplaced, 0);
    bench_free(&bench);
}
END_TEST

typedef struct {
    int64_t last;
    size_t records, batches, faults;
} Seen;

static void see(void *data, SortedBatch *batch)
{
    Seen *seen = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch->records[i];
        seen->faults += i == 0 && seen->records > 0 && record->key <= seen->last;
        for (size_t j = 0; j < record->words; j++)
            seen->faults += record->data[j] != (uint64_t)record->number + j;
        seen->last = record->key;
    }
    seen->records += batch->count;
    seen->faults += batch->index != seen->batches++;
}

START_TEST(a_key_stays_in_one_batch_on_request)
{
    Bench bench = bench_new(2, 2 << 20);
    fill(&bench, _i);
    Seen seen = {0};
    ck_assert_uint_eq(sorter_finish(bench.sorter), (size_t)RUN_WRITERS * RECORDS);
    sorter_read(bench.sorter, BATCHES_SERIAL | BATCHES_WHOLE_KEYS, see, &seen);
    ck_assert_uint_eq(seen.records, (size_t)RUN_WRITERS * RECORDS);
    ck_assert_uint_eq(seen.faults, 0);
    bench_free(&bench);
}
END_TEST

void add_sorter_tests(TCase *tests)
{
    tcase_add_loop_test(tests, records_come_out_whole_by_key_run_writer_and_arrival, 0, 2 * SHAPES);
    tcase_add_loop_test(tests, a_key_stays_in_one_batch_on_request, 0, SHAPES);
}
