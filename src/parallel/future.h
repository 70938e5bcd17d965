/* Work that a thread will soon need done, such as reading its next block. An idle thread of the
 * crew does it early; if there is none, the owner does it when the time comes. */
#ifndef PARALLEL_FUTURE_H
#define PARALLEL_FUTURE_H

#include <glib.h>

#include "parallel/thread_pool.h"

typedef struct FutureQueue FutureQueue;

typedef struct {
    void (*run)(void *data);
    void *data;
    enum { FUTURE_DONE, FUTURE_QUEUED, FUTURE_RUNNING } state;
    GList link;
} Future;

FutureQueue *future_queue_new(ThreadPool *thread_pool);

/* Waits for the helpers. An errand that none takes is never run. */
void future_queue_free(FutureQueue *future_queue);

/* `future` must be done, as a new one is. Returns whether a thread was idle. */
bool future_submit(FutureQueue *future_queue, Future *future);

/* Returns when it is done. Rather than wait for a helper, does the work of one. */
void future_wait(FutureQueue *future_queue, Future *future);

#endif
