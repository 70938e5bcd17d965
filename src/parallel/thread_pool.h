/* The threads of a conversion. The thread that creates the pool is the main thread: it counts
 * towards the pool's size, and runs jobs while it waits. Worker threads are started on demand.
 *
 * The pool refuses a job rather than build up a queue, and the caller then does the work itself.
 * So code that uses the pool must also work with a size of 1, where every job is refused. */
#ifndef PARALLEL_THREAD_POOL_H
#define PARALLEL_THREAD_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* The stack size is fixed, because clusters often set the default, `ulimit -s`, to gigabytes. */
enum { THREAD_POOL_STACK_SIZE = 2 << 20 };

typedef struct ThreadPool ThreadPool;

/* `size` includes the calling thread. */
ThreadPool *thread_pool_new(unsigned size);
/* Main thread only. Waits for all jobs first. */
void thread_pool_free(ThreadPool *thread_pool);
unsigned thread_pool_size(const ThreadPool *thread_pool);

/* Main thread only, and not from inside a job or another parallel_for(). Calls `work` with each
 * index from 0 to count - 1, on several threads, starting the calls in that order. Returns when
 * these calls and all submitted jobs are done. */
void parallel_for(ThreadPool *thread_pool, size_t count, void (*work)(void *data, size_t index),
                  void *data);

/* Any thread may call this. Hands a job to a thread that is idle or soon will be, or returns
 * false. At most a few jobs queue up, so a fast producer cannot fill memory with them. Jobs
 * start in no particular order, and `data` must stay valid until the job has run. */
bool thread_pool_try_submit(ThreadPool *thread_pool, void (*job)(void *data), void *data);

/* Main thread only. Helps to run the submitted jobs, and returns when all are done. */
void thread_pool_wait(ThreadPool *thread_pool);

#endif
