/* Runs independent items of work on all threads of all processes: each item once, on one thread. */
#ifndef DIST_WORK_H
#define DIST_WORK_H

#include "parallel/comm.h"
#include "parallel/thread_pool.h"
#include "util/map.h"

typedef struct {
    uint64_t cost; /* its size, in any unit; the processes get about the same total */
    /* 0, or a number that the item shares with others. The items of one group run in one process,
     * even those of a later work_run(), so they can use what the earlier ones left in memory. */
    unsigned group;
} WorkItem;

typedef struct {
    const WorkItem *items;
    size_t count;
    void *data;
    void (*run)(void *data, size_t index);
    /* Copies the result of an item to the processes that did not run it. May be NULL. */
    void (*serialize)(void *data, size_t index, Serializer *serializer);
} Work;

typedef struct {
    Comm *comm;
    ThreadPool *thread_pool;
    Map groups; /* from a group to the rank of its process, plus 1 */
} WorkScheduler;

void work_scheduler_clear(WorkScheduler *scheduler);

/* Collective. Afterwards the root process has the warnings of all items. */
void work_run(WorkScheduler *scheduler, const Work *work);

#endif
