/* A future is work whose result a thread will soon need, such as reading its next block. An idle
 * thread of the pool does it early. If there is none, the owner does it when it waits for it.
 *
 * One thread at a time owns a FutureQueue and its futures. */
#ifndef PARALLEL_FUTURE_H
#define PARALLEL_FUTURE_H

#include <glib.h>

#include "parallel/thread_pool.h"

typedef struct FutureQueue FutureQueue;

/* The owner sets `run` and `data`, and leaves the rest zero. A future that is done can be
 * reused. */
typedef struct {
    void (*run)(void *data);
    void *data;
    enum { FUTURE_DONE, FUTURE_QUEUED, FUTURE_RUNNING } state;
    GList link;
} Future;

FutureQueue *future_queue_new(ThreadPool *thread_pool);

/* All its futures must be done or cancelled. */
void future_queue_free(FutureQueue *queue);

/* Returns whether a thread was idle to take it. */
bool future_submit(FutureQueue *queue, Future *future);

/* Returns when the future is done. While another thread runs it, this runs other queued futures. */
void future_wait(FutureQueue *queue, Future *future);

/* Returns when the future is not running and never will. It may or may not have run. */
void future_cancel(FutureQueue *queue, Future *future);

#endif
