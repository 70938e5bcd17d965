#include "read/hpctoolkit/consistency.h"

#include "read/hpctoolkit/measured.h"

/* The maximum time during which no process of a run exists, according to its samples. The clocks of
 * different hosts may differ, so more is allowed between hosts. */
#define MAX_GAP_ON_ONE_HOST ((int64_t)HPC_SECOND)
#define MAX_GAP ((int64_t)HPC_SECOND * 3600)

/* Damage that leaves the time of a sample intact but not its context is rare. So a tree is another
 * run's if it lacks the contexts of several samples, and of at least this share of them. */
enum { MIN_FOREIGN_SAMPLES = 2, MIN_FOREIGN_PERCENT = 10 };

typedef struct {
    const HpcLine *line; /* one of its lines */
    int64_t first, last; /* INT64_MAX and 0 without samples */
} HpcProcessSpan;

static const char *path_of(const HpcLine *line)
{
    return line->source->input->path;
}

static void check_contexts(const HpcRun *run, Diagnostics *diag)
{
    uint64_t checked = 0;
    uint64_t foreign = 0;
    for (guint i = 0; i < run->lines->len; i++) {
        const HpcLine *line = run->lines->pdata[i];
        checked += line->first_batch.checked;
        foreign += line->first_batch.foreign;
    }
    if (foreign >= MIN_FOREIGN_SAMPLES && 100 * foreign >= MIN_FOREIGN_PERCENT * checked)
        diag_fail(diag, T2P_ERROR_FAILED,
                  "%s: it lacks the call paths of many samples in %s" HPC_DIFFERENT_RUNS,
                  run->tree->source->input->path, path_of(run->lines->pdata[0]));
}

static void check_jobs(const HpcRun *run, Diagnostics *diag)
{
    const HpcLine *known = NULL;
    for (guint i = 0; i < run->lines->len; i++) {
        const HpcLine *line = run->lines->pdata[i];
        if (line->header.job == 0)
            continue;
        if (known && known->header.job != line->header.job)
            diag_fail(diag, T2P_ERROR_FAILED, "%s: its job id is not that of %s" HPC_DIFFERENT_RUNS,
                      line->profile->input->path, known->profile->input->path);
        known = line;
    }
}

static int process_compare(const HpcLine *a, const HpcLine *b)
{
    int order = hpc_line_compare(a, b, HPC_PID + 1);
    return order ? order : (a->generation > b->generation) - (a->generation < b->generation);
}

static int thread_compare(const void *a, const void *b)
{
    const HpcLine *left = *(const HpcLine *const *)a;
    const HpcLine *right = *(const HpcLine *const *)b;
    int order = process_compare(left, right);
    return order ? order : hpc_line_compare(left, right, HPC_PARTS);
}

static int start_compare(const void *a, const void *b)
{
    int64_t left = ((const HpcProcessSpan *)a)->first;
    int64_t right = ((const HpcProcessSpan *)b)->first;
    return (left > right) - (left < right);
}

/* Returns an HpcProcessSpan for each process, sorted by start. Fails if a thread has two traces. */
static GArray *list_processes(const HpcRun *run, Diagnostics *diag)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (guint i = 0; i < run->lines->len; i++)
        g_ptr_array_add(lines, run->lines->pdata[i]);
    g_ptr_array_sort(lines, thread_compare);
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(HpcProcessSpan));
    for (guint i = 0; i < lines->len; i++) {
        const HpcLine *line = lines->pdata[i];
        const HpcLine *before = i > 0 ? lines->pdata[i - 1] : NULL;
        if (!before || process_compare(before, line) != 0)
            g_array_append_vals(processes, &(HpcProcessSpan){.line = line, .first = INT64_MAX}, 1);
        else if (thread_compare(&before, &line) == 0 && hpc_line_has_samples(line) &&
                 line->parts[HPC_THREAD] != HPC_ABSENT &&
                 before->first_batch.first == line->first_batch.first)
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s: it and %s are differing copies of one thread's trace; remove one",
                      path_of(line), path_of(before));
        HpcProcessSpan *process = &g_array_index(processes, HpcProcessSpan, processes->len - 1);
        process->first = MIN(process->first, line->first_batch.first);
        /* If the end of the line is corrupt, the process may have lasted any time. */
        if (hpc_line_has_samples(line))
            process->last = MAX(process->last, line->last ? line->last : INT64_MAX);
    }
    g_array_sort(processes, start_compare);
    return processes;
}

/* The processes of one run overlap in time, since a parent outlives the start of its children. */
static void check_overlap(const GArray *array, Diagnostics *diag)
{
    const HpcProcessSpan *processes = (const HpcProcessSpan *)array->data;
    /* A process without samples may be a script that started the others one after another. */
    bool has_launcher = processes[array->len - 1].first == INT64_MAX;
    const HpcProcessSpan *latest = &processes[0];
    for (guint i = 1; i < array->len && processes[i].first < INT64_MAX; i++) {
        const HpcLine *line = processes[i].line;
        int64_t gap = processes[i].first - latest->last;
        bool related = false;
        for (guint j = 0; gap > MAX_GAP_ON_ONE_HOST && !has_launcher && j < i; j++)
            related |= processes[j].line->parts[HPC_HOST] == line->parts[HPC_HOST] ||
                       processes[j].line->parts[HPC_RANK] == line->parts[HPC_RANK];
        if (related || gap > MAX_GAP) {
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s: it starts %" G_GINT64_FORMAT
                      " s after the process of %s has ended" HPC_DIFFERENT_RUNS,
                      path_of(line), gap / (int64_t)HPC_SECOND, path_of(latest->line));
            return;
        }
        if (processes[i].last > latest->last)
            latest = &processes[i];
    }
}

void hpc_check_single_run(const HpcRun *run, Diagnostics *diag)
{
    if (run->tree)
        check_contexts(run, diag);
    if (run->kind != HPC_TRACE || run->lines->len == 0)
        return;
    g_autoptr(GArray) processes = list_processes(run, diag);
    check_jobs(run, diag);
    /* The traces of a database have been checked against its range of times. */
    if (!run->tree)
        check_overlap(processes, diag);
}

void hpc_check_complete(const HpcRun *run, Diagnostics *diag)
{
    const GPtrArray *profiles = run->directory->files[HPC_PROFILE];
    for (guint i = 0; run->kind == HPC_TRACE && i < profiles->len; i++) {
        const HpcFile *profile = profiles->pdata[i];
        Location location = input_location(profile->source.input, NO_OFFSET);
        if (!profile->has_trace_file && hpc_measured_was_traced(&profile->source))
            diag_add(diag, DIAG_DAMAGE, &location,
                     "the thread was traced, but its .hpctrace file is missing");
    }
}

/* Whether two lines of different runs record one thread. A database numbers its GPU streams anew,
 * and may lack the host or the rank. */
static bool is_same_thread(const HpcLine *a, const HpcLine *b)
{
    static const HpcPart parts[] = {HPC_RANK, HPC_HOST, HPC_PID, HPC_THREAD};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        int64_t left = a->parts[parts[i]];
        int64_t right = b->parts[parts[i]];
        if (left != right && left != HPC_ABSENT && right != HPC_ABSENT)
            return false;
    }
    return true;
}

/* Whether a thread has the same first or last sample in both runs. One of the two is enough,
 * because hpcprof may drop the other. */
static bool is_same_recording(const HpcRun *a, const HpcRun *b)
{
    Map lines = {0}; /* of `a`, by the times of their first and last samples */
    bool same = false;
    for (guint i = 0; i < a->lines->len + b->lines->len && !same; i++) {
        bool in_a = i < a->lines->len;
        HpcLine *line = in_a ? a->lines->pdata[i] : b->lines->pdata[i - a->lines->len];
        const int64_t times[] = {line->first_batch.first, line->last};
        for (size_t j = 0; j < G_N_ELEMENTS(times) && hpc_line_has_samples(line) && times[j]; j++) {
            const HpcLine *known = map_get(&lines, (uint64_t)times[j]);
            if (in_a && !known)
                map_add(&lines, (uint64_t)times[j], line);
            same |= !in_a && known && is_same_thread(known, line);
        }
    }
    map_clear(&lines, NULL);
    return same;
}

/* A score for choosing among copies of a recording. The run with more sampled threads wins. In a
 * tie a database wins, because it has function names. */
static uint64_t quality(const HpcRun *run)
{
    uint64_t threads = 0;
    for (guint i = 0; i < run->lines->len; i++)
        threads += hpc_line_has_samples(run->lines->pdata[i]);
    return 2 * threads + (run->tree != NULL);
}

static const char *run_path(const HpcRun *run)
{
    return run->kind == HPC_TRACE ? run->directory->path : path_of(run->lines->pdata[0]);
}

static bool is_superseded(const GPtrArray *runs, guint index, Diagnostics *diag)
{
    const HpcRun *run = runs->pdata[index];
    for (guint i = 0; i < runs->len; i++) {
        const HpcRun *other = runs->pdata[i];
        if (i == index)
            continue;
        if (!is_same_recording(run, other)) {
            if (run->directory == other->directory)
                diag_fail(diag, T2P_ERROR_FAILED,
                          "%s: it has no sample in common with %s" HPC_DIFFERENT_RUNS,
                          path_of(run->lines->pdata[0]), path_of(other->lines->pdata[0]));
        } else if (quality(other) >= quality(run)) {
            Location location =
                input_location(hpc_directory_source(run->directory, run->kind)->input, NO_OFFSET);
            location.path = run_path(run);
            diag_add(diag, DIAG_NOTICE, &location, "left out: %s holds the same recording",
                     run_path(other));
            return true;
        }
    }
    return false;
}

void hpc_remove_duplicate_runs(GPtrArray *runs, Diagnostics *diag)
{
    for (guint i = runs->len; i-- > 0;)
        if (is_superseded(runs, i, diag))
            g_ptr_array_remove_index(runs, i);
}
