/* The task graph of model/task.h. Each rank has a scope for its jobs and one for its tags, and the
 * messages of all ranks share one. The functions that take an interpreter act at its current time,
 * and are to be called only if `wants_tasks` is set. */
#ifndef READ_STARPU_GRAPH_H
#define READ_STARPU_GRAPH_H

#include "read/starpu/interpreter.h"

static inline TaskId graph_message_id(const StarpuTrace *trace, uint64_t number)
{
    return task_id(trace->context->first_task_scope, number);
}

static inline TaskId graph_job_id(const StarpuTrace *trace, uint64_t shard, uint64_t job)
{
    return task_id(trace->context->first_task_scope + 1 + 2 * (uint32_t)shard, job);
}

void graph_add_submission(StarpuInterpreter *interpreter, uint64_t job);

/* Call for each push to the scheduler. A parallel task is pushed again for each of its workers, but
 * becomes ready only once. A job whose submission was not recorded is ignored. */
void graph_add_ready(StarpuInterpreter *interpreter, uint64_t job);

/* For TASK_STARTED and TASK_ENDED. */
void graph_add_worker_step(StarpuInterpreter *interpreter, const StarpuWorker *worker, uint64_t job,
                           TaskStep step);

void graph_add_dependency(StarpuInterpreter *interpreter, uint64_t predecessor, uint64_t job);

/* The job waits for the tags that `tag` depends on, and its end completes `tag`. */
void graph_attach_tag(StarpuInterpreter *interpreter, uint64_t tag, uint64_t job);
void graph_add_tag_dependency(StarpuInterpreter *interpreter, uint64_t predecessor, uint64_t tag);
void graph_complete_tag(StarpuInterpreter *interpreter, uint64_t tag);

#endif
