/* Refuses streams that belong to different runs. libovni neither names a run nor empties its
 * directory, so the evidence is layouts, ranks and times. See "One run at a time" in docs/ovni.md.
 */
#include "read/ovni/system.h"

/* Processes that one command starts may miss each other by a few milliseconds if they are short. */
enum { LAUNCH_SKEW_MAX_NS = 50 * 1000 * 1000 };

#define KILLED_PAUSE_MAX_NS ((int64_t)10 * 1000 * 1000 * 1000)

static const Input *process_input(const Process *process)
{
    return ((const ThreadFile *)process->files->pdata[0])->obs.source.input;
}

static bool same_directory(const Process *a, const Process *b)
{
    return strcmp(a->directory, b->directory) == 0;
}

static bool same_host(const Process *a, const Process *b)
{
    size_t length = strcspn(a->loom->name, ".");
    return length == strcspn(b->loom->name, ".") &&
           g_ascii_strncasecmp(a->loom->name, b->loom->name, length) == 0;
}

static int64_t process_start(const Process *process)
{
    return process->first + process->loom->shift;
}

static int64_t process_end(const Process *process)
{
    return process->last + process->loom->shift;
}

static void refuse(const System *system, const Input *a, const Input *b, const char *reason)
{
    diag_fail(system->conversion->diag, T2P_ERROR_FAILED,
              "%s and %s are of different runs: %s; name the looms or processes of one run",
              a->path, b->path, reason);
}

/* ovniemu converts whatever is in one directory, and so does its stand-in. */
static void reject(const System *system, const Process *a, const Process *b, const char *reason,
                   bool certain)
{
    Location location = input_location(process_input(b), NO_OFFSET);
    if (certain && !(system->conversion->options->like_ovniemu && same_directory(a, b)))
        refuse(system, process_input(a), process_input(b), reason);
    else
        diag_add(system->conversion->diag, DIAG_NOTICE, &location,
                 "process %d and process %d may be of different runs: %s", a->pid, b->pid, reason);
}

/* The layouts from 1.1 to 1.10 differ only in their metadata. */
static Era layout_of(Era era)
{
    return era == ERA_1_5 || era == ERA_1_7 ? ERA_1_1 : era;
}

void system_check_layouts(const System *system)
{
    const ThreadFile *by_name = NULL;
    const ThreadFile *by_version = NULL;
    for (guint i = 0; i < system->files->len; i++) {
        const ThreadFile *file = system->files->pdata[i];
        const ThreadFile *rival = NULL;
        if (file->era != ERA_UNKNOWN) {
            by_name = by_name ? by_name : file;
            rival = layout_of(file->era) != layout_of(by_name->era) ? by_name : NULL;
        }
        if (file->process->version > 0) {
            by_version = by_version ? by_version : file;
            rival = file->process->version != by_version->process->version ? by_version : rival;
        }
        if (rival)
            refuse(system, rival->obs.source.input, file->obs.source.input,
                   "they have the layouts of different releases of ovni");
    }
}

static int rank_compare(const void *a, const void *b)
{
    const Process *left = *(const Process *const *)a;
    const Process *right = *(const Process *const *)b;
    if (left->app != right->app)
        return left->app < right->app ? -1 : 1;
    return (left->rank > right->rank) - (left->rank < right->rank);
}

static int start_compare(const void *a, const void *b)
{
    int64_t left = process_start(*(const Process *const *)a);
    int64_t right = process_start(*(const Process *const *)b);
    return (left > right) - (left < right);
}

/* Two MPI jobs may share a node at the same time, and then have the same ranks. */
static void check_ranks(const System *system, GPtrArray *processes)
{
    g_ptr_array_sort(processes, rank_compare);
    for (guint i = 1; i < processes->len; i++) {
        const Process *a = processes->pdata[i - 1];
        const Process *b = processes->pdata[i];
        if (a->rank == NO_RANK || a->rank != b->rank || a->app != b->app)
            continue;
        bool together = same_host(a, b) && same_directory(a, b) &&
                        process_start(a) <= process_end(b) && process_start(b) <= process_end(a);
        g_autofree char *reason = g_strdup_printf("both are rank %d", a->rank);
        reject(system, a, b, reason, !together);
    }
}

/* No process has events from the end of `before` to the start of `next`. */
static void check_pause(const System *system, const Process *before, const Process *next)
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
        reject(system, before, next, "one process ends before the other starts", certain);
}

static void check_times(const System *system, GPtrArray *processes)
{
    g_ptr_array_sort(processes, start_compare);
    const Process *latest = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        if (latest && process_start(process) > process_end(latest))
            check_pause(system, latest, process);
        if (!latest || process_end(process) > process_end(latest))
            latest = process;
    }
}

/* Converting only some looms is no fault, so this is a notice. */
static void count_ranks(const System *system)
{
    const Process *largest = NULL;
    int count = 0;
    for (guint i = 0; i < system->files->len; i++) {
        const ThreadFile *file = system->files->pdata[i];
        count += file == file->process->files->pdata[0];
        if (!largest || file->process->rank_count > largest->rank_count)
            largest = file->process;
    }
    if (!largest || count >= largest->rank_count)
        return;
    Location location = input_location(process_input(largest), NO_OFFSET);
    diag_add(system->conversion->diag, DIAG_NOTICE, &location,
             "the run had %d ranks, but the input has only %d of them", largest->rank_count, count);
}

void system_check_runs(const System *system)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    for (guint i = 0; i < system->files->len; i++) {
        const ThreadFile *file = system->files->pdata[i];
        if (file == file->process->files->pdata[0] && file->process->first <= file->process->last)
            g_ptr_array_add(processes, file->process);
    }
    check_ranks(system, processes);
    check_times(system, processes);
    count_ranks(system);
}
