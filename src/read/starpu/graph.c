/* A tag comes both before its job and after it, so it is two nodes that never run. Tags are any
 * numbers that the application likes, and it may use one again once that is done. So each use of a
 * tag gets the next two numbers of the rank's scope. */
#include "read/starpu/graph.h"

#include "read/starpu/tasks.h"

/* The interpreter maps each tag to the even number of its first node, plus TAG_IS_DONE once it is
 * done. */
enum { TAG_IS_DONE = 1 };

typedef struct {
    TaskId ready, done;
} StarpuTagNodes;

static TaskId job_id(const StarpuInterpreter *interpreter, uint64_t job)
{
    return graph_job_id(interpreter->trace, interpreter->recording->shard, job);
}

static void add_edge(StarpuInterpreter *interpreter, TaskId predecessor, TaskId task)
{
    emitter_dependency(interpreter->emitter, interpreter->program.container, interpreter->now,
                       predecessor, task);
}

static void add_step(StarpuInterpreter *interpreter, uint64_t job, TaskStep step)
{
    emitter_task(interpreter->emitter, interpreter->program.container, interpreter->now,
                 job_id(interpreter, job), step, 0);
}

void graph_add_submission(StarpuInterpreter *interpreter, uint64_t job)
{
    add_step(interpreter, job, TASK_SUBMITTED);
}

void graph_add_ready(StarpuInterpreter *interpreter, uint64_t job)
{
    StarpuTask *task = task_find(interpreter, job);
    if (!task || task->ready)
        return;
    task->ready = true;
    add_step(interpreter, job, TASK_READY);
}

void graph_add_worker_step(StarpuInterpreter *interpreter, const StarpuWorker *worker, uint64_t job,
                           TaskStep step)
{
    emitter_task(interpreter->emitter, worker->tracks.container, interpreter->now,
                 job_id(interpreter, job), step, step == TASK_STARTED ? worker->value : 0);
    /* StarPU may regenerate the task without another submission. */
    if (step == TASK_ENDED)
        task_get(interpreter, job)->ready = false;
}

void graph_add_dependency(StarpuInterpreter *interpreter, uint64_t predecessor, uint64_t job)
{
    add_edge(interpreter, job_id(interpreter, predecessor), job_id(interpreter, job));
}

/* With `renew`, a tag that is done starts a new use. */
static StarpuTagNodes tag_nodes(StarpuInterpreter *interpreter, uint64_t tag, bool renew)
{
    gsize number = GPOINTER_TO_SIZE(map_get(&interpreter->tags, tag));
    if (number == 0 || (renew && number & TAG_IS_DONE)) {
        number = (gsize)(2 * ++interpreter->tag_count);
        map_set(&interpreter->tags, tag, GSIZE_TO_POINTER(number));
    }
    TaskId ready = task_id(task_scope(job_id(interpreter, 0)) + 1, number & ~(gsize)TAG_IS_DONE);
    return (StarpuTagNodes){.ready = ready, .done = ready + 1};
}

void graph_attach_tag(StarpuInterpreter *interpreter, uint64_t tag, uint64_t job)
{
    StarpuTagNodes nodes = tag_nodes(interpreter, tag, true);
    add_edge(interpreter, nodes.ready, job_id(interpreter, job));
    add_edge(interpreter, job_id(interpreter, job), nodes.done);
}

void graph_add_tag_dependency(StarpuInterpreter *interpreter, uint64_t predecessor, uint64_t tag)
{
    TaskId before = tag_nodes(interpreter, predecessor, false).done;
    add_edge(interpreter, before, tag_nodes(interpreter, tag, true).ready);
}

void graph_complete_tag(StarpuInterpreter *interpreter, uint64_t tag)
{
    gsize number = (gsize)task_number(tag_nodes(interpreter, tag, false).ready);
    map_set(&interpreter->tags, tag, GSIZE_TO_POINTER(number | TAG_IS_DONE));
}
