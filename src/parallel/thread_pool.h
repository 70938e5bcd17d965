/* The threads of a conversion, counting the one that made the crew, which leads it. */
#ifndef PARALLEL_THREAD_POOL_H
#define PARALLEL_THREAD_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Fixed, since clusters often set the default, `ulimit -s`, to gigabytes. */
enum { THREAD_POOL_STACK_SIZE = 2 << 20 };

typedef struct ThreadPool ThreadPool;

ThreadPool *thread_pool_new(unsigned size);
void thread_pool_free(ThreadPool *thread_pool);
unsigned thread_pool_size(const ThreadPool *thread_pool);

/* For the leader: calls `work` with 0 to count - 1, starting them in that order. Returns when they
 * and all offered jobs are done. */
void parallel_for(ThreadPool *thread_pool, size_t count, void (*work)(void *data, size_t index),
                  void *data);

/* Hands a job to a thread that is idle or soon will be, or returns false. As hardly anything
 * queues, a fast producer cannot fill memory with jobs. */
bool thread_pool_try_submit(ThreadPool *thread_pool, void (*job)(void *data), void *data);

/* For the leader: helps with the offered jobs until all are done. */
void thread_pool_wait(ThreadPool *thread_pool);

#endif
