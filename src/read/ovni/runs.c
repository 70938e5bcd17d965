/* Refuses streams that belong to different runs. libovni neither names a run nor empties its
 * directory, so the evidence is layouts, ranks and times. See "One run at a time" in docs/ovni.md.
 */
#include "read/ovni/trace.h"

/* Processes that one command starts may miss each other by a few milliseconds if they are short. */
enum { LAUNCH_SKEW_MAX_NS = 50 * 1000 * 1000 };

#define KILLED_PAUSE_MAX_NS ((int64_t)10 * 1000 * 1000 * 1000)

static const Input *process_input(const OvniProcess *process)
{
    return ((const OvniThreadFile *)process->files->pdata[0])->stream.source.input;
}

static bool same_directory(const OvniProcess *a, const OvniProcess *b)
{
    return strcmp(a->directory, b->directory) == 0;
}

static bool same_host(const OvniProcess *a, const OvniProcess *b)
{
    size_t length = strcspn(a->loom->name, ".");
    return length == strcspn(b->loom->name, ".") &&
           g_ascii_strncasecmp(a->loom->name, b->loom->name, length) == 0;
}

static int64_t process_start(const OvniProcess *process)
{
    return process->first + process->loom->shift;
}

static int64_t process_end(const OvniProcess *process)
{
    return process->last + process->loom->shift;
}

static void refuse(const OvniTrace *trace, const Input *a, const Input *b, const char *reason)
{
    diag_fail(trace->context->diag, T2P_ERROR_FAILED,
              "%s and %s are of different runs: %s; name the looms or processes of one run",
              a->path, b->path, reason);
}

/* Fails if the evidence is `certain`, and else adds a notice. --like ovniemu accepts whatever is
 * in one directory, as ovniemu does. */
static void reject(const OvniTrace *trace, const OvniProcess *a, const OvniProcess *b,
                   const char *reason, bool certain)
{
    Location location = input_location(process_input(b), NO_OFFSET);
    if (certain && !(trace->context->options->like_ovniemu && same_directory(a, b)))
        refuse(trace, process_input(a), process_input(b), reason);
    else
        diag_add(trace->context->diag, DIAG_NOTICE, &location,
                 "process %d and process %d may be of different runs: %s", a->pid, b->pid, reason);
}

/* The layouts from 1.1 to 1.10 differ only in their metadata. */
static OvniVersion layout_of(OvniVersion version)
{
    return version == OVNI_VERSION_1_5 || version == OVNI_VERSION_1_7 ? OVNI_VERSION_1_1 : version;
}

void ovni_trace_check_layouts(const OvniTrace *trace)
{
    const OvniThreadFile *by_name = NULL;
    const OvniThreadFile *by_version = NULL;
    for (guint i = 0; i < trace->files->len; i++) {
        const OvniThreadFile *file = trace->files->pdata[i];
        const OvniThreadFile *rival = NULL;
        if (file->version != OVNI_VERSION_UNKNOWN) {
            by_name = by_name ? by_name : file;
            rival = layout_of(file->version) != layout_of(by_name->version) ? by_name : NULL;
        }
        if (file->process->metadata_version > 0) {
            by_version = by_version ? by_version : file;
            rival = file->process->metadata_version != by_version->process->metadata_version
                        ? by_version
                        : rival;
        }
        if (rival)
            refuse(trace, rival->stream.source.input, file->stream.source.input,
                   "they have the layouts of different releases of ovni");
    }
}

static int rank_compare(const void *a, const void *b)
{
    const OvniProcess *left = *(const OvniProcess *const *)a;
    const OvniProcess *right = *(const OvniProcess *const *)b;
    if (left->app != right->app)
        return left->app < right->app ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static int start_compare(const void *a, const void *b)
{
    int64_t left = process_start(*(const OvniProcess *const *)a);
    int64_t right = process_start(*(const OvniProcess *const *)b);
    return (left > right) - (left < right);
}

/* Two MPI jobs may share a node at the same time, and then have the same ranks. */
static void check_ranks(const OvniTrace *trace, GPtrArray *processes)
{
    g_ptr_array_sort(processes, rank_compare);
    for (guint i = 1; i < processes->len; i++) {
        const OvniProcess *a = processes->pdata[i - 1];
        const OvniProcess *b = processes->pdata[i];
        if (a->rank == NO_RANK || a->rank != b->rank || a->app != b->app)
            continue;
        bool together = same_host(a, b) && same_directory(a, b) &&
                        process_start(a) <= process_end(b) && process_start(b) <= process_end(a);
        g_autofree char *reason = g_strdup_printf("both are rank %d", a->rank);
        reject(trace, a, b, reason, !together);
    }
}

/* No process has events from the end of `before` to the start of `next`. */
static void check_pause(const OvniTrace *trace, const OvniProcess *before, const OvniProcess *next)
{
    bool one_job = before->rank != NO_RANK && next->rank != NO_RANK && before->rank != next->rank &&
                   before->rank_count == next->rank_count;
    int64_t pause = process_start(next) - process_end(before);
    bool apart;
    if (!same_directory(before, next)) {
        apart = !one_job || same_host(before, next);
    } else if (same_host(before, next)) {
        int64_t shorter = MIN(before->last - before->first, next->last - next->first);
        apart = !one_job && MAX(pause, shorter) > LAUNCH_SKEW_MAX_NS;
    } else {
        /* The clocks may differ, so only the ranks tell. */
        apart = !one_job && before->rank != next->rank && before->finished && next->finished;
    }
    /* A killed process has lost its rank and its last events, so a short pause proves less. */
    bool certain =
        before->finished || next->finished ||
        (same_host(before, next) && (!same_directory(before, next) || pause > KILLED_PAUSE_MAX_NS));
    if (apart)
        reject(trace, before, next, "one process ends before the other starts", certain);
}

static void check_times(const OvniTrace *trace, GPtrArray *processes)
{
    g_ptr_array_sort(processes, start_compare);
    const OvniProcess *latest = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const OvniProcess *process = processes->pdata[i];
        if (latest && process_start(process) > process_end(latest))
            check_pause(trace, latest, process);
        if (!latest || process_end(process) > process_end(latest))
            latest = process;
    }
}

/* Users may convert only some looms on purpose, so missing ranks get only a notice. */
static void count_ranks(const OvniTrace *trace)
{
    const OvniProcess *largest = NULL;
    int count = 0;
    for (guint i = 0; i < trace->files->len; i++) {
        const OvniThreadFile *file = trace->files->pdata[i];
        count += file == file->process->files->pdata[0];
        if (!largest || file->process->rank_count > largest->rank_count)
            largest = file->process;
    }
    if (!largest || count >= largest->rank_count)
        return;
    Location location = input_location(process_input(largest), NO_OFFSET);
    diag_add(trace->context->diag, DIAG_NOTICE, &location,
             "the run had %d ranks, but the input has only %d of them", largest->rank_count, count);
}

void ovni_trace_check_runs(const OvniTrace *trace)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    for (guint i = 0; i < trace->files->len; i++) {
        const OvniThreadFile *file = trace->files->pdata[i];
        if (file == file->process->files->pdata[0] && file->process->first <= file->process->last)
            g_ptr_array_add(processes, file->process);
    }
    check_ranks(trace, processes);
    check_times(trace, processes);
    count_ranks(trace);
}
