#include "suites.h"

#include "pass/counter_sums.h"

Bench bench_new(unsigned threads, uint64_t memory)
{
    Bench bench = {.diag = diag_new(false), .thread_pool = thread_pool_new(threads)};
    bench.store = spill_store_new(bench.diag, memory, g_get_tmp_dir());
    bench.sorter = sorter_new(bench.thread_pool, bench.store, bench.diag);
    bench.schema = schema_new(bench.diag);
    return bench;
}

void bench_free(Bench *bench)
{
    ck_assert(!diag_failed(bench->diag));
    schema_free(bench->schema);
    sorter_free(bench->sorter);
    thread_pool_free(bench->thread_pool);
    spill_store_free(bench->store);
    diag_free(bench->diag);
}

typedef struct {
    Pass pass;
    void (*visit)(void *data, Batch *batch);
    void *data;
} VisitingPass;

static void *visit_batch(Pass *pass, Batch *batch)
{
    ((VisitingPass *)pass)->visit(((VisitingPass *)pass)->data, batch);
    return NULL;
}

void visit_batches(Sorter *records, Pass *first, void (*visit)(void *data, Batch *batch),
                   void *data)
{
    static const PassClass class = {.visit = visit_batch, .free = (void (*)(Pass *))g_free};
    VisitingPass *last = g_new(VisitingPass, 1);
    *last = (VisitingPass){.pass = pass_of_class(&class), .visit = visit, .data = data};
    g_autoptr(GPtrArray) chain = pass_chain_new();
    pass_chain_add(chain, first);
    pass_chain_add(chain, &last->pass);
    pass_chain_run(chain, records, BATCHES_SERIAL);
}

static void collect(void *records, Batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        if (batch->records[i]->kind != RECORD_NONE)
            g_array_append_vals(records, batch->records[i], 1);
}

GArray *bench_read(Bench *bench)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(Record));
    sorter_finish(bench->sorter);
    visit_batches(bench->sorter, counter_sums_new(bench->schema), collect, records);
    return records;
}

void act_at_random(Emitter *emitter, Track *track, int64_t time, GRand *random)
{
    ValueId value = (ValueId)g_rand_int_range(random, 1, 5);
    int action = g_rand_int_range(random, 0, 20);
    if (action < 6)
        emitter_push(emitter, track, time, value);
    else if (action < 13)
        emitter_pop(emitter, track, time);
    else if (action < 18)
        emitter_set(emitter, track, time, value - 1);
    else if (action < 19)
        emitter_begin(emitter, track, time, value > 1 ? value | VALUE_TASK : 0, NULL);
    else
        emitter_clear(emitter, track, time);
}

bool replay_accepts(Replay *replay, const Record *record)
{
    bool fits = (!replay->started || record->key == replay->until) &&
                record->number >= record->key &&
                record->flag == ((replay->stack[replay->depth] & VALUE_TASK) != 0);
    replay->started = true;
    replay->until = record->number;
    if (record->kind == RECORD_POP)
        return fits && replay->depth > 0 && record->value == replay->stack[--replay->depth];
    fits &= record->value != 0;
    fits &= record->kind == RECORD_PUSH || replay->depth <= 1;
    replay->depth = record->kind == RECORD_PUSH ? replay->depth + 1 : 1;
    replay->stack[replay->depth] = record->value;
    return fits;
}

int main(void)
{
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, 120);
    add_base_tests(tests);
    add_library_tests(tests);
    add_sorter_tests(tests);
    add_model_tests(tests);
    add_select_tests(tests);
    add_parallel_tests(tests);
    add_open_model_tests(tests);
    Suite *suite = suite_create("trace2paje");
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    srunner_free(runner);
    return 0; /* the results are in what was printed */
}
