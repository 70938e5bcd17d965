/* tasks.rec: one record for each job, in the order of their numbers. A task that ran several times
 * shows its last run. */
#include "write/starpu_files/format.h"

/* What one byte of a fact can grow to: a Buffer with every NUMA node is the most. */
enum { GROWTH_MAX = 8 };

typedef struct {
    const SideContext *side;
    uint64_t job;
    const Record *const *first, *const *end; /* its facts */
    const Record *const *run;                /* the last FACT_RUN, which its buffers follow */
    const Record *last[FACT_PARAMETERS + 1]; /* of each kind */
    size_t room;
} Job;

#define DATA(fact, type) ((const type *)memcpy(&(type){0}, (fact)->data, sizeof(type)))

static const Text *name_of(const Record *fact)
{
    return fact ? DATA(fact, NameFact)->text : NULL;
}

static char *put_time_line(char *p, const char *key, int64_t time)
{
    return time == 0 ? p : put_char(put_fixed(put_string(p, key), time, MS_DECIMALS), '\n');
}

static char *put_dependencies(char *p, const Job *job)
{
    p = put_string(p, "DependsOn:");
    for (const Record *const *fact = job->first; fact < job->end; fact++)
        if ((*fact)->value == FACT_DEPENDENCY)
            p = put_unsigned(put_text(put_char(p, ' '), job->side->prefix),
                             (uint64_t)(*fact)->number);
    p = put_string(p, "\nDepLabels:");
    for (const Record *const *fact = job->first; fact < job->end; fact++)
        if ((*fact)->value == FACT_DEPENDENCY)
            p = put_text(put_char(p, ' '), name_of(*fact));
    return put_char(p, '\n');
}

static char *put_end_dependencies(char *p, const Job *job)
{
    const char *separator = "EndDependencies: ";
    for (const Record *const *fact = job->first; fact < job->end; fact++) {
        if ((*fact)->value != FACT_END_DEPENDENCY)
            continue;
        p = put_unsigned(put_text(put_string(p, separator), job->side->prefix),
                         (uint64_t)(*fact)->number);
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

typedef enum { COLUMN_HANDLES, COLUMN_MODES, COLUMN_SIZES, COLUMN_NUMA } Column;

static inline char *put_buffers(char *p, const Job *job, const char *key, Column column)
{
    p = put_string(p, key);
    for (const Record *const *fact = job->run; fact < job->end; fact++) {
        size_t count =
            (*fact)->value == FACT_BUFFERS ? (size_t)(*fact)->number / sizeof(Buffer) : 0;
        for (const Buffer *buffer = (const Buffer *)(*fact)->data; count-- > 0; buffer++) {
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

static char *put_data(char *p, const Job *job)
{
    if (job->last[FACT_PARAMETERS]) {
        p = put_string(p, "Parameters: ");
        for (const Record *const *fact = job->run; fact < job->end; fact++)
            if ((*fact)->value == FACT_PARAMETERS)
                p = put_bytes(p, (const char *)(*fact)->data, (size_t)(*fact)->number);
        p = put_char(p, '\n');
    }
    if (!job->last[FACT_BUFFERS])
        return p;
    p = put_buffers(p, job, "Handles:", COLUMN_HANDLES);
    p = put_buffers(p, job, "Modes:", COLUMN_MODES);
    p = put_buffers(p, job, "Sizes:", COLUMN_SIZES);
    return job->side->version == STARPU_1_3 ? p : put_buffers(p, job, "NumaNodes:", COLUMN_NUMA);
}

static int64_t number_of(const Job *job, FactKind kind)
{
    return job->last[kind] ? job->last[kind]->number : 0;
}

static char *put_recursion(char *p, const Job *job)
{
    const Record *fact = job->last[FACT_LEVEL] ? job->last[FACT_LEVEL] : job->last[FACT_RECURSIVE];
    if (!fact)
        return p;
    uint64_t parent = DATA(fact, ParentFact)->parent;
    if (job->side->version != STARPU_MASTER) {
        p = put_signed_line(p, "Bubble: ", number_of(job, FACT_RECURSIVE));
        return put_unsigned_line(p, "ParentBubble: ", parent);
    }
    p = put_signed_line(p, "RecursiveTask: ", number_of(job, FACT_RECURSIVE));
    p = put_signed_line(p, "Level: ", number_of(job, FACT_LEVEL));
    return put_unsigned_line(p, "ParentRecursiveTask: ", parent);
}

static char *put_run(char *p, const Job *job)
{
    RunFact run = {.worker = -1, .node = -1};
    if (job->last[FACT_RUN])
        run = *DATA(job->last[FACT_RUN], RunFact);
    p = put_hex_line(p, "Tag: ", run.tag);
    if (run.worker >= 0)
        p = put_signed_line(p, "WorkerId: ", run.worker);
    if (run.node >= 0)
        p = put_signed_line(p, "MemoryNode: ", run.node);
    p = put_time_line(p, "SubmitTime: ", number_of(job, FACT_SUBMIT));
    p = put_time_line(p, "ReadyTime: ", number_of(job, FACT_READY));
    p = put_time_line(p, "StartTime: ", run.start);
    p = put_time_line(p, "EndTime: ", run.end);
    p = put_hex_line(p, "Footprint: ", run.footprint);
    if (run.kiloflops)
        p = put_char(put_fixed(put_string(p, "GFlop: "), (int64_t)run.kiloflops, 6), '\n');
    return p;
}

static char *put_task(char *p, const Job *job)
{
    SubmitFact submit = {.iterations = {-1, -1}};
    if (job->last[FACT_SUBMIT])
        submit = *DATA(job->last[FACT_SUBMIT], SubmitFact);
    p = put_text_line(p, "Name: ", name_of(job->last[FACT_NAME]));
    p = put_text_line(p, "Model: ", name_of(job->last[FACT_MODEL]));
    p = put_text_line(p, "File: ", name_of(job->last[FACT_PLACE]));
    if (job->last[FACT_PLACE])
        p = put_signed_line(p, "Line: ", number_of(job, FACT_PLACE));
    p = put_job_line(p, "JobId: ", job->side->prefix, job->job);
    if (submit.order)
        p = put_unsigned_line(p, "SubmitOrder: ", submit.order);
    p = put_signed_line(p, "Priority: ", submit.priority);
    if (job->last[FACT_DEPENDENCY])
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
    if (job->last[FACT_END_DEPENDENCY])
        p = put_end_dependencies(p, job);
    return put_char(p, '\n');
}

static char *put_wont_use(char *p, const Job *job, const Record *fact)
{
    WontUseFact hint = *DATA(fact, WontUseFact);
    p = put_job_line(p, "Control: WontUse\nJobId: ", job->side->prefix, job->job);
    p = put_unsigned_line(p, "SubmitOrder: ", hint.order);
    p = put_time_line(p, "SubmitTime: ", fact->number);
    p = put_hex_line(p, "Handles: ", hint.handle);
    return put_char(put_signed_line(p, "MPIRank: ", job->side->rank), '\n');
}

/* Takes the facts that share the key of the first. Returns whether any is about a task. */
static bool job_gather(Job *job, const Record *const *limit, GString *out)
{
    bool is_task = false;
    job->run = job->first;
    for (job->end = job->first; job->end < limit && (*job->end)->key == (*job->first)->key;
         job->end++) {
        const Record *fact = *job->end;
        FactKind kind = fact->value;
        if (kind == FACT_WONT_USE) {
            text_commit(out, put_wont_use(text_reserve(out, ENTRY_ROOM), job, fact));
            continue;
        }
        if (kind == FACT_RUN) {
            job->run = job->end;
            job->last[FACT_BUFFERS] = job->last[FACT_PARAMETERS] = NULL;
        }
        bool named = kind == FACT_NAME || kind == FACT_MODEL || kind == FACT_PLACE ||
                     kind == FACT_DEPENDENCY;
        job->room += GROWTH_MAX * record_size(fact) + (named ? name_of(fact)->length : 0);
        job->last[kind] = fact;
        is_task = true;
    }
    return is_task;
}

void tasks_format(const GPtrArray *contexts, SortedBatch *batch)
{
    const Record *const *limit = batch->records + batch->count;
    for (const Record *const *next = batch->records; next < limit;) {
        Job job = {.side = contexts->pdata[(*next)->track],
                   .job = (uint64_t)(*next)->key % ((uint64_t)1 << JOB_BITS),
                   .first = next,
                   .room = ENTRY_ROOM};
        if (job_gather(&job, limit, batch->text) && !number_of(&job, FACT_EXCLUDE))
            text_commit(batch->text, put_task(text_reserve(batch->text, job.room), &job));
        next = job.end;
    }
}
