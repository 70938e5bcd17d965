/* A tag comes both before its job and after it, so it is two nodes that never run. Tags are any
 * numbers that the application likes, and it may use one again once that is done. So each use of a
 * tag gets the next two numbers of the rank's scope. */
#include "read/starpu/graph.h"

/* The rank maps each tag to the even number of its first node, plus TAG_IS_DONE once it is done. */
enum { TAG_IS_DONE = 1 };

typedef struct {
    TaskId ready, done;
} StarpuTagNodes;

static TaskId job_id(const Rank *rank, uint64_t job)
{
    return graph_job_id(rank->run, rank->recording->shard, job);
}

static void add_edge(Rank *rank, TaskId predecessor, TaskId task)
{
    emitter_dependency(rank->emitter, rank->program.container, rank->now, predecessor, task);
}

void graph_add_step(Rank *rank, uint64_t job, TaskStep step)
{
    emitter_task(rank->emitter, rank->program.container, rank->now, job_id(rank, job), step, 0);
}

void graph_add_worker_step(Rank *rank, const Worker *worker, uint64_t job, TaskStep step)
{
    emitter_task(rank->emitter, worker->holder.container, rank->now, job_id(rank, job), step,
                 step == TASK_STARTED ? worker->value : 0);
}

void graph_add_dependency(Rank *rank, uint64_t predecessor, uint64_t job)
{
    add_edge(rank, job_id(rank, predecessor), job_id(rank, job));
}

/* With `renew`, a tag that is done starts a new use. */
static StarpuTagNodes tag_nodes(Rank *rank, uint64_t tag, bool renew)
{
    gsize number = GPOINTER_TO_SIZE(map_get(&rank->tags, tag));
    if (number == 0 || (renew && number & TAG_IS_DONE)) {
        number = (gsize)(2 * ++rank->tag_count);
        map_set(&rank->tags, tag, GSIZE_TO_POINTER(number));
    }
    TaskId ready = task_id(task_scope(job_id(rank, 0)) + 1, number & ~(gsize)TAG_IS_DONE);
    return (StarpuTagNodes){.ready = ready, .done = ready + 1};
}

void graph_attach_tag(Rank *rank, uint64_t tag, uint64_t job)
{
    StarpuTagNodes nodes = tag_nodes(rank, tag, true);
    add_edge(rank, nodes.ready, job_id(rank, job));
    add_edge(rank, job_id(rank, job), nodes.done);
}

void graph_add_tag_dependency(Rank *rank, uint64_t predecessor, uint64_t tag)
{
    TaskId before = tag_nodes(rank, predecessor, false).done;
    add_edge(rank, before, tag_nodes(rank, tag, true).ready);
}

void graph_complete_tag(Rank *rank, uint64_t tag)
{
    gsize number = (gsize)task_number(tag_nodes(rank, tag, false).ready);
    map_set(&rank->tags, tag, GSIZE_TO_POINTER(number | TAG_IS_DONE));
}
