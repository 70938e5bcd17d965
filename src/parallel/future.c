#include "parallel/future.h"

#include "util/lock.h"

struct FutureQueue {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    ThreadPool *thread_pool;
    GQueue queued;
    unsigned helpers; /* jobs in the thread pool that work on this queue */
};

FutureQueue *future_queue_new(ThreadPool *thread_pool)
{
    FutureQueue *queue = g_new(FutureQueue, 1);
    *queue = (FutureQueue){.mutex = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER,
                           .thread_pool = thread_pool};
    return queue;
}

void future_queue_free(FutureQueue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->helpers > 0)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    pthread_mutex_unlock(&queue->mutex);
    g_free(queue);
}

/* Call with the mutex held. It is released while the future runs. */
static void run_queued(FutureQueue *queue, Future *future)
{
    g_queue_unlink(&queue->queued, &future->link);
    future->state = FUTURE_RUNNING;
    pthread_mutex_unlock(&queue->mutex);
    future->run(future->data);
    pthread_mutex_lock(&queue->mutex);
    future->state = FUTURE_DONE;
    pthread_cond_broadcast(&queue->changed);
}

static void drain_queue(void *data)
{
    FutureQueue *queue = data;
    LOCK(&queue->mutex);
    while (queue->queued.head)
        run_queued(queue, queue->queued.head->data);
    queue->helpers--;
    pthread_cond_broadcast(&queue->changed);
}

bool future_submit(FutureQueue *queue, Future *future)
{
    LOCK(&queue->mutex);
    future->state = FUTURE_QUEUED;
    future->link.data = future;
    g_queue_push_tail_link(&queue->queued, &future->link);
    bool submitted = thread_pool_try_submit(queue->thread_pool, drain_queue, queue);
    queue->helpers += submitted;
    return submitted;
}

void future_wait(FutureQueue *queue, Future *future)
{
    LOCK(&queue->mutex);
    while (future->state != FUTURE_DONE) {
        if (future->state == FUTURE_QUEUED)
            run_queued(queue, future);
        else if (queue->queued.head)
            run_queued(queue, queue->queued.head->data);
        else
            pthread_cond_wait(&queue->changed, &queue->mutex);
    }
}

void future_cancel(FutureQueue *queue, Future *future)
{
    LOCK(&queue->mutex);
    while (future->state == FUTURE_RUNNING)
        pthread_cond_wait(&queue->changed, &queue->mutex);
    if (future->state == FUTURE_QUEUED)
        g_queue_unlink(&queue->queued, &future->link);
    future->state = FUTURE_DONE;
}
