/* tasks.rec: one record for each job, in the order of their numbers. A task that ran several times
 * shows its last run. */
#include "write/starpu_files/format.h"

/* What one byte of an update can grow to as text. A StarpuBuffer with every NUMA node grows
 * most. */
enum { GROWTH_MAX = 8 };

typedef struct {
    const StarpuSideContext *side;
    uint64_t job;
    const Record *const *first, *const *end;   /* its updates */
    const Record *const *run;                  /* the last UPDATE_RUN, which its buffers follow */
    const Record *last[UPDATE_PARAMETERS + 1]; /* of each kind */
    size_t room;
} StarpuJobUpdates;

#define DATA(update, type) ((const type *)memcpy(&(type){0}, (update)->data, sizeof(type)))

static const Text *name_of(const Record *update)
{
    return update ? DATA(update, StarpuNameUpdate)->text : NULL;
}

static char *put_time_line(char *p, const char *key, int64_t time)
{
    return time == 0 ? p : put_char(put_fixed(put_string(p, key), time, MS_DECIMALS), '\n');
}

static char *put_dependencies(char *p, const StarpuJobUpdates *job)
{
    p = put_string(p, "DependsOn:");
    for (const Record *const *update = job->first; update < job->end; update++)
        if ((*update)->value == UPDATE_DEPENDENCY)
            p = put_unsigned(put_text(put_char(p, ' '), job->side->prefix),
                             (uint64_t)(*update)->number);
    p = put_string(p, "\nDepLabels:");
    for (const Record *const *update = job->first; update < job->end; update++)
        if ((*update)->value == UPDATE_DEPENDENCY)
            p = put_text(put_char(p, ' '), name_of(*update));
    return put_char(p, '\n');
}

static char *put_end_dependencies(char *p, const StarpuJobUpdates *job)
{
    const char *separator = "EndDependencies: ";
    for (const Record *const *update = job->first; update < job->end; update++) {
        if ((*update)->value != UPDATE_END_DEPENDENCY)
            continue;
        p = put_unsigned(put_text(put_string(p, separator), job->side->prefix),
                         (uint64_t)(*update)->number);
        separator = ", ";
    }
    return put_char(p, '\n');
}

static char *put_mode(char *p, uint64_t mode)
{
    static const struct {
        unsigned bit;
        const char *letters;
    } modes[] = {{1, "R"}, {2, "W"}, {4, "S"}, {8, "X"}, {128, "X-mpi"}, {16, "C"}};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (mode & modes[i].bit)
            p = put_string(p, modes[i].letters);
    return p;
}

typedef enum { COLUMN_HANDLES, COLUMN_MODES, COLUMN_SIZES, COLUMN_NUMA } StarpuBufferColumn;

static inline char *put_buffers(char *p, const StarpuJobUpdates *job, const char *key,
                                StarpuBufferColumn column)
{
    p = put_string(p, key);
    for (const Record *const *update = job->run; update < job->end; update++) {
        size_t count = (*update)->value == UPDATE_BUFFERS
                           ? (size_t)(*update)->number / sizeof(StarpuBuffer)
                           : 0;
        for (const StarpuBuffer *buffer = (const StarpuBuffer *)(*update)->data; count-- > 0;
             buffer++) {
            p = put_char(p, ' ');
            if (column == COLUMN_HANDLES)
                p = put_hex(p, buffer->handle, 1);
            else if (column == COLUMN_MODES)
                p = put_mode(p, buffer->mode);
            else if (column == COLUMN_SIZES)
                p = put_unsigned(p, buffer->size);
            else
                p = put_numa(p, buffer->numa);
        }
    }
    return put_char(p, '\n');
}

static char *put_data(char *p, const StarpuJobUpdates *job)
{
    if (job->last[UPDATE_PARAMETERS]) {
        p = put_string(p, "Parameters: ");
        for (const Record *const *update = job->run; update < job->end; update++)
            if ((*update)->value == UPDATE_PARAMETERS)
                p = put_bytes(p, (const char *)(*update)->data, (size_t)(*update)->number);
        p = put_char(p, '\n');
    }
    if (!job->last[UPDATE_BUFFERS])
        return p;
    p = put_buffers(p, job, "Handles:", COLUMN_HANDLES);
    p = put_buffers(p, job, "Modes:", COLUMN_MODES);
    p = put_buffers(p, job, "Sizes:", COLUMN_SIZES);
    return job->side->version == STARPU_1_3 ? p : put_buffers(p, job, "NumaNodes:", COLUMN_NUMA);
}

static int64_t number_of(const StarpuJobUpdates *job, StarpuUpdateKind kind)
{
    return job->last[kind] ? job->last[kind]->number : 0;
}

static char *put_recursion(char *p, const StarpuJobUpdates *job)
{
    const Record *update =
        job->last[UPDATE_LEVEL] ? job->last[UPDATE_LEVEL] : job->last[UPDATE_RECURSIVE];
    if (!update)
        return p;
    uint64_t parent = DATA(update, StarpuParentUpdate)->parent;
    if (job->side->version != STARPU_MASTER) {
        p = put_signed_line(p, "Bubble: ", number_of(job, UPDATE_RECURSIVE));
        return put_unsigned_line(p, "ParentBubble: ", parent);
    }
    p = put_signed_line(p, "RecursiveTask: ", number_of(job, UPDATE_RECURSIVE));
    p = put_signed_line(p, "Level: ", number_of(job, UPDATE_LEVEL));
    return put_unsigned_line(p, "ParentRecursiveTask: ", parent);
}

static char *put_run(char *p, const StarpuJobUpdates *job)
{
    StarpuRunUpdate run = {.worker = -1, .node = -1};
    if (job->last[UPDATE_RUN])
        run = *DATA(job->last[UPDATE_RUN], StarpuRunUpdate);
    p = put_hex_line(p, "Tag: ", run.tag);
    if (run.worker >= 0)
        p = put_signed_line(p, "WorkerId: ", run.worker);
    if (run.node >= 0)
        p = put_signed_line(p, "MemoryNode: ", run.node);
    p = put_time_line(p, "SubmitTime: ", number_of(job, UPDATE_SUBMIT));
    p = put_time_line(p, "ReadyTime: ", number_of(job, UPDATE_READY));
    p = put_time_line(p, "StartTime: ", run.start);
    p = put_time_line(p, "EndTime: ", run.end);
    p = put_hex_line(p, "Footprint: ", run.footprint);
    if (run.kiloflops)
        p = put_char(put_fixed(put_string(p, "GFlop: "), (int64_t)run.kiloflops, 6), '\n');
    return p;
}

static char *put_task(char *p, const StarpuJobUpdates *job)
{
    StarpuSubmitUpdate submit = {.iterations = {-1, -1}};
    if (job->last[UPDATE_SUBMIT])
        submit = *DATA(job->last[UPDATE_SUBMIT], StarpuSubmitUpdate);
    p = put_text_line(p, "Name: ", name_of(job->last[UPDATE_NAME]));
    p = put_text_line(p, "Model: ", name_of(job->last[UPDATE_MODEL]));
    p = put_text_line(p, "File: ", name_of(job->last[UPDATE_PLACE]));
    if (job->last[UPDATE_PLACE])
        p = put_signed_line(p, "Line: ", number_of(job, UPDATE_PLACE));
    p = put_job_line(p, "JobId: ", job->side->prefix, job->job);
    if (submit.order)
        p = put_unsigned_line(p, "SubmitOrder: ", submit.order);
    p = put_signed_line(p, "Priority: ", submit.priority);
    if (job->last[UPDATE_DEPENDENCY])
        p = put_dependencies(p, job);
    p = put_run(p, job);
    if (submit.iterations[0] != -1) {
        p = put_signed(put_string(p, "Iteration: "), submit.iterations[0]);
        if (submit.iterations[1] != -1)
            p = put_signed(put_char(p, ' '), submit.iterations[1]);
        p = put_char(p, '\n');
    }
    p = put_signed_line(put_data(p, job), "MPIRank: ", job->side->rank);
    p = put_recursion(p, job);
    if (job->last[UPDATE_END_DEPENDENCY])
        p = put_end_dependencies(p, job);
    return put_char(p, '\n');
}

static char *put_wont_use(char *p, const StarpuJobUpdates *job, const Record *update)
{
    StarpuWontUseUpdate hint = *DATA(update, StarpuWontUseUpdate);
    p = put_job_line(p, "Control: WontUse\nJobId: ", job->side->prefix, job->job);
    p = put_unsigned_line(p, "SubmitOrder: ", hint.order);
    p = put_time_line(p, "SubmitTime: ", update->number);
    p = put_hex_line(p, "Handles: ", hint.handle);
    return put_char(put_signed_line(p, "MPIRank: ", job->side->rank), '\n');
}

/* Takes the updates that have the same key as `job->first`. Returns whether any is about a task. */
static bool job_gather(StarpuJobUpdates *job, const Record *const *limit, GString *out)
{
    bool is_task = false;
    job->run = job->first;
    for (job->end = job->first; job->end < limit && (*job->end)->key == (*job->first)->key;
         job->end++) {
        const Record *update = *job->end;
        StarpuUpdateKind kind = update->value;
        if (kind == UPDATE_WONT_USE) {
            text_commit(out, put_wont_use(text_reserve(out, ENTRY_ROOM), job, update));
            continue;
        }
        if (kind == UPDATE_RUN) {
            job->run = job->end;
            job->last[UPDATE_BUFFERS] = job->last[UPDATE_PARAMETERS] = NULL;
        }
        bool named = kind == UPDATE_NAME || kind == UPDATE_MODEL || kind == UPDATE_PLACE ||
                     kind == UPDATE_DEPENDENCY;
        job->room += GROWTH_MAX * record_size(update) + (named ? name_of(update)->length : 0);
        job->last[kind] = update;
        is_task = true;
    }
    return is_task;
}

void tasks_format(const GPtrArray *contexts, SortedBatch *batch)
{
    const Record *const *limit = batch->records + batch->count;
    for (const Record *const *next = batch->records; next < limit;) {
        StarpuJobUpdates job = {.side = contexts->pdata[(*next)->track],
                                .job = (uint64_t)(*next)->key % ((uint64_t)1 << JOB_BITS),
                                .first = next,
                                .room = ENTRY_ROOM};
        if (job_gather(&job, limit, batch->text) && !number_of(&job, UPDATE_EXCLUDE))
            text_commit(batch->text, put_task(text_reserve(batch->text, job.room), &job));
        next = job.end;
    }
}
