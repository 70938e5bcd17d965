/* The three ways to hand work to a thread. Each test runs with 1, 2 and 8 threads. */
#include "suites.h"

#include "parallel/future.h"
#include "parallel/sequencer.h"

enum { ITEMS = 2000 };

static const unsigned thread_counts[] = {1, 2, 8};

static void count_call(void *data, size_t index)
{
    ((atomic_int *)data)[index]++;
}

START_TEST(parallel_for_runs_each_index_once)
{
    ThreadPool *pool = thread_pool_new(thread_counts[_i]);
    g_autofree atomic_int *calls = g_new0(atomic_int, ITEMS);
    parallel_for(pool, 0, count_call, calls);
    parallel_for(pool, ITEMS, count_call, calls);
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_int_eq(calls[i], 1);
    thread_pool_free(pool);
}
END_TEST

typedef struct {
    atomic_bool released;
    atomic_uint done;
} Gate;

static void wait_at_gate(void *data)
{
    Gate *gate = data;
    while (!gate->released)
        g_usleep(100);
    gate->done++;
}

START_TEST(a_busy_pool_refuses_jobs_and_runs_those_that_it_took)
{
    unsigned threads = thread_counts[_i];
    ThreadPool *pool = thread_pool_new(threads);
    Gate gate = {0};
    unsigned taken = 0;
    for (size_t i = 0; i < ITEMS; i++)
        taken += thread_pool_try_submit(pool, wait_at_gate, &gate);
    ck_assert_uint_ge(taken, threads - 1);
    ck_assert_uint_le(taken, threads == 1 ? 0 : threads + 2);
    gate.released = true;
    thread_pool_wait(pool);
    ck_assert_uint_eq(gate.done, taken);
    thread_pool_free(pool);
}
END_TEST

static void increment(void *number)
{
    ++*(int *)number;
}

START_TEST(a_future_has_run_once_when_the_wait_returns)
{
    ThreadPool *pool = thread_pool_new(thread_counts[_i]);
    FutureQueue *queue = future_queue_new(pool);
    int runs[2] = {0};
    Future futures[] = {{.run = increment, .data = &runs[0]}, {.run = increment, .data = &runs[1]}};
    for (int round = 1; round <= ITEMS; round++) {
        future_submit(queue, &futures[0]);
        future_submit(queue, &futures[1]);
        for (size_t i = 2; i-- > 0;) {
            future_wait(queue, &futures[i]);
            ck_assert_int_eq(runs[i], round);
        }
    }
    future_queue_free(queue);
    thread_pool_free(pool);
}
END_TEST

START_TEST(a_cancelled_future_does_not_run_later)
{
    ThreadPool *pool = thread_pool_new(thread_counts[_i]);
    FutureQueue *queue = future_queue_new(pool);
    int runs = 0;
    Future future = {.run = increment, .data = &runs};
    for (int round = 0; round < ITEMS; round++) {
        future_submit(queue, &future);
        future_cancel(queue, &future);
        int before = runs;
        future_wait(queue, &future);
        thread_pool_wait(pool);
        ck_assert_int_eq(runs, before);
    }
    future_queue_free(queue);
    thread_pool_free(pool);
}
END_TEST

typedef struct {
    Sequencer sequencer;
    size_t order[ITEMS], count;
} Passage;

static void pass_through(void *data, size_t ticket)
{
    Passage *passage = data;
    if (ticket % 100 == 0)
        g_usleep(300); /* lets later tickets arrive first */
    sequencer_enter(&passage->sequencer, ticket);
    passage->order[passage->count++] = ticket;
    sequencer_leave(&passage->sequencer);
}

START_TEST(a_sequencer_lets_tickets_through_in_order)
{
    ThreadPool *pool = thread_pool_new(thread_counts[_i]);
    Passage passage = {.sequencer = SEQUENCER_INIT};
    parallel_for(pool, ITEMS, pass_through, &passage);
    ck_assert_uint_eq(passage.count, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(passage.order[i], i);
    thread_pool_free(pool);
}
END_TEST

void add_parallel_tests(TCase *tests)
{
    const int counts = G_N_ELEMENTS(thread_counts);
    tcase_add_loop_test(tests, parallel_for_runs_each_index_once, 0, counts);
    tcase_add_loop_test(tests, a_busy_pool_refuses_jobs_and_runs_those_that_it_took, 0, counts);
    tcase_add_loop_test(tests, a_future_has_run_once_when_the_wait_returns, 0, counts);
    tcase_add_loop_test(tests, a_cancelled_future_does_not_run_later, 0, counts);
    tcase_add_loop_test(tests, a_sequencer_lets_tickets_through_in_order, 0, counts);
}
