#include "parallel/future.h"

#include "util/lock.h"

struct FutureQueue {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    ThreadPool *thread_pool;
    GQueue queue;
    unsigned helpers;
};

FutureQueue *future_queue_new(ThreadPool *thread_pool)
{
    FutureQueue *future_queue = g_new(FutureQueue, 1);
    *future_queue = (FutureQueue){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER,
                                  .thread_pool = thread_pool};
    return future_queue;
}

void future_queue_free(FutureQueue *future_queue)
{
    pthread_mutex_lock(&future_queue->mutex);
    while (future_queue->helpers > 0)
        pthread_cond_wait(&future_queue->changed, &future_queue->mutex);
    pthread_mutex_unlock(&future_queue->mutex);
    g_free(future_queue);
}

/* With the mutex held. */
static void run_queued(FutureQueue *future_queue, Future *future)
{
    g_queue_unlink(&future_queue->queue, &future->link);
    future->state = FUTURE_RUNNING;
    pthread_mutex_unlock(&future_queue->mutex);
    future->run(future->data);
    pthread_mutex_lock(&future_queue->mutex);
    future->state = FUTURE_DONE;
    pthread_cond_broadcast(&future_queue->changed);
}

static void help(void *data)
{
    FutureQueue *future_queue = data;
    LOCK(&future_queue->mutex);
    while (future_queue->queue.head)
        run_queued(future_queue, future_queue->queue.head->data);
    future_queue->helpers--;
    pthread_cond_broadcast(&future_queue->changed);
}

bool future_submit(FutureQueue *future_queue, Future *future)
{
    LOCK(&future_queue->mutex);
    future->state = FUTURE_QUEUED;
    future->link.data = future;
    g_queue_push_tail_link(&future_queue->queue, &future->link);
    bool offered = thread_pool_try_submit(future_queue->thread_pool, help, future_queue);
    future_queue->helpers += offered;
    return offered;
}

void future_wait(FutureQueue *future_queue, Future *future)
{
    LOCK(&future_queue->mutex);
    while (future->state != FUTURE_DONE) {
        if (future->state == FUTURE_QUEUED)
            run_queued(future_queue, future);
        else if (future_queue->queue.head)
            run_queued(future_queue, future_queue->queue.head->data);
        else
            pthread_cond_wait(&future_queue->changed, &future_queue->mutex);
    }
}
