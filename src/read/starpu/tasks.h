/* What must be remembered of every task, since later events may refer to any: 20 bytes each. All
 * else goes straight to the facts of tasks.rec. */
#ifndef READ_STARPU_TASKS_H
#define READ_STARPU_TASKS_H

#include "read/starpu/rank.h"

typedef struct {
    uint32_t submit_order;
    int32_t priority;
    uint32_t iterations; /* see task_iterations() */
    uint32_t name;       /* an index into the rank's names, or 0 */
    uint32_t colour : 24;
    uint32_t known : 1; /* tasks.rec has a fact about it */
    uint32_t internal : 1;
    uint32_t acquisition : 1;
    uint32_t excluded : 1;
    uint32_t in_graph : 1; /* a shown task depends on it */
} Task;

Tasks *tasks_new(void);
void tasks_free(Tasks *tasks);

Task *task_get(Rank *rank, uint64_t job);

/* Whether an earlier event was about this job. */
bool task_is_known(const Rank *rank, uint64_t job);

/* The iteration and the sub-iteration; -1 is none. */
const int64_t *task_iterations(const Rank *rank, const Task *task);

void task_set_name(Rank *rank, uint64_t job, Task *task, const Text *name);

/* The colour of the task's state. */
uint32_t task_colour(const Rank *rank, const Task *task, const Text *name);

#endif
