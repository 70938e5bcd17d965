#include "parallel/thread_pool.h"

#include <stdatomic.h>

#include "util/lock.h"

/* How many jobs may be admitted beyond the number of threads. See thread_pool_try_submit(). */
enum { QUEUE_MAX = 3 };

typedef struct {
    void (*run)(void *data);
    void *data;
} PoolJob;

struct ThreadPool {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    unsigned size;
    /* Jobs queued or running, plus 1 for the main thread unless it is in thread_pool_wait(). */
    unsigned load;
    unsigned short_jobs; /* running jobs, not counting the loops of parallel_for() */
    /* A stack of `waiting` jobs. The count is atomic so that idle workers can spin on it without
     * the mutex. */
    PoolJob *jobs;
    atomic_size_t waiting;
    pthread_t *threads;
    unsigned started;
    bool closing;
};

ThreadPool *thread_pool_new(unsigned size)
{
    ThreadPool *thread_pool = g_new0(ThreadPool, 1);
    pthread_mutex_init(&thread_pool->mutex, NULL);
    pthread_cond_init(&thread_pool->changed, NULL);
    thread_pool->size = size;
    thread_pool->load = 1;
    thread_pool->jobs = g_new(PoolJob, size + QUEUE_MAX);
    thread_pool->threads = g_new(pthread_t, size);
    return thread_pool;
}

void thread_pool_free(ThreadPool *thread_pool)
{
    thread_pool_wait(thread_pool);
    pthread_mutex_lock(&thread_pool->mutex);
    thread_pool->closing = true;
    pthread_cond_broadcast(&thread_pool->changed);
    pthread_mutex_unlock(&thread_pool->mutex);
    for (unsigned i = 0; i < thread_pool->started; i++)
        pthread_join(thread_pool->threads[i], NULL);
    g_free(thread_pool->threads);
    g_free(thread_pool->jobs);
    g_free(thread_pool);
}

unsigned thread_pool_size(const ThreadPool *thread_pool)
{
    return thread_pool->size;
}

static void loop_run(void *data);

/* Runs one queued job, or sleeps until something changes. Call it with the mutex held, which it
 * releases meanwhile. */
static void thread_pool_step(ThreadPool *thread_pool)
{
    if (thread_pool->waiting == 0) {
        pthread_cond_wait(&thread_pool->changed, &thread_pool->mutex);
        return;
    }
    PoolJob job = thread_pool->jobs[--thread_pool->waiting];
    thread_pool->short_jobs += job.run != loop_run;
    pthread_mutex_unlock(&thread_pool->mutex);
    job.run(job.data);
    pthread_mutex_lock(&thread_pool->mutex);
    thread_pool->short_jobs -= job.run != loop_run;
    if (--thread_pool->load == 0)
        pthread_cond_broadcast(&thread_pool->changed);
}

static void *thread_pool_worker_main(void *data)
{
    ThreadPool *thread_pool = data;
    LOCK(&thread_pool->mutex);
    while (!thread_pool->closing) {
        thread_pool_step(thread_pool);
        pthread_mutex_unlock(&thread_pool->mutex);
        spin_wait(&thread_pool->waiting, 0);
        pthread_mutex_lock(&thread_pool->mutex);
    }
    return NULL;
}

static bool thread_pool_start_thread(ThreadPool *thread_pool)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_POOL_STACK_SIZE);
    bool started = pthread_create(&thread_pool->threads[thread_pool->started], &attributes,
                                  thread_pool_worker_main, thread_pool) == 0;
    pthread_attr_destroy(&attributes);
    thread_pool->started += started;
    return started;
}

/* The admission rule. `load` is the number of threads that are busy or have a job waiting for
 * them.
 *
 * - If load < size, a thread is free, and the job is admitted.
 * - If all threads are busy and one of them runs a short job, such as sorting a block, that
 *   thread will soon be free. Up to QUEUE_MAX more jobs are admitted, so that it finds its next
 *   job ready and does not idle until the producer has made another.
 * - If all threads are busy and none runs a short job, they are in parallel_for() loops, which
 *   may last as long as the whole input. A queued job would hold its memory for all that time,
 *   so it is refused. */
bool thread_pool_try_submit(ThreadPool *thread_pool, void (*job)(void *data), void *data)
{
    LOCK(&thread_pool->mutex);
    if (thread_pool->load >= thread_pool->size + (thread_pool->short_jobs > 0 ? QUEUE_MAX : 0))
        return false;
    /* The busy main thread is 1 of `load`, so load > started means that every started worker is
     * taken. Start another, up to size - 1. If the system has no thread to give, refuse the job. */
    if (thread_pool->load > thread_pool->started && thread_pool->load < thread_pool->size &&
        !thread_pool_start_thread(thread_pool))
        return false;
    thread_pool->load++;
    thread_pool->jobs[thread_pool->waiting++] = (PoolJob){.run = job, .data = data};
    pthread_cond_signal(&thread_pool->changed);
    return true;
}

void thread_pool_wait(ThreadPool *thread_pool)
{
    LOCK(&thread_pool->mutex);
    /* While it waits, the main thread is available for jobs like any worker. */
    thread_pool->load--;
    while (thread_pool->load > 0)
        thread_pool_step(thread_pool);
    thread_pool->load++;
}

typedef struct {
    void (*work)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
} Loop;

static void loop_run(void *data)
{
    /* Every thread of a parallel_for() runs this, and takes the next index until none is left. */
    Loop *loop = data;
    for (size_t i = loop->next++; i < loop->count; i = loop->next++)
        loop->work(loop->data, i);
}

void parallel_for(ThreadPool *thread_pool, size_t count, void (*work)(void *data, size_t index),
                  void *data)
{
    /* Earlier jobs are finished first, or their threads would be refused a part in the loop. */
    Loop loop = {.work = work, .data = data, .count = count, .next = 0};
    thread_pool_wait(thread_pool);
    for (size_t helpers = 1;
         helpers < count && thread_pool_try_submit(thread_pool, loop_run, &loop);)
        helpers++;
    loop_run(&loop);
    thread_pool_wait(thread_pool);
}
