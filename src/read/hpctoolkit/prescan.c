#include "read/hpctoolkit/prescan.h"

#include "read/hpctoolkit/consistency.h"
#include "read/hpctoolkit/database.h"
#include "read/hpctoolkit/experiment.h"
#include "read/hpctoolkit/hpctrace.h"
#include "read/hpctoolkit/measured.h"
#include "read/hpctoolkit/profile.h"
#include "read/hpctoolkit/rows.h"
#include "read/hpctoolkit/samples.h"
#include "read/hpctoolkit/structure.h"
#include "read/hpctoolkit/times.h"
#include "util/memory.h"

#define RECORD_ONE "; record a trace with `hpcrun -t`"
#define RECORD_MORE RECORD_ONE ", on a longer run or with a shorter period"

/* How to describe a directory without samples. The first kind of file in this list that it has
 * decides. */
static const struct {
    HpcKind kind;
    const char *what;
} traceless[] = {
    {.kind = HPC_TRACE_DB, .what = "an HPCToolkit database whose trace has no samples" RECORD_MORE},
    {.kind = HPC_INTERIM_DB,
     .what = "an HPCToolkit database of a development version before 4, which this program "
             "does not read; convert the measurements that `hpcrun -t` recorded, or make "
             "the database again with a released hpcprof"},
    {.kind = HPC_MERGED, .what = "an HPCToolkit trace with no samples" RECORD_MORE},
    {.kind = HPC_TRACE, .what = "an HPCToolkit trace with no samples" RECORD_MORE},
    {.kind = HPC_NONE,
     .what = "the file is empty, or does not start as HPCToolkit's files of that name do"},
    {.kind = HPC_PROFILE,
     .what = "an HPCToolkit profile with no trace; --dump prints it" RECORD_ONE},
    {.kind = HPC_METRICS,
     .what = "metrics of an HPCToolkit database, with no trace; --dump prints them" RECORD_ONE},
    {.kind = HPC_EXPERIMENT, .what = "an HPCToolkit database with no trace" RECORD_ONE},
    {.kind = HPC_META_DB, .what = "an HPCToolkit database with no trace.db" RECORD_ONE},
    {.kind = HPC_PROFILE_DB, .what = "an HPCToolkit database with no trace.db" RECORD_ONE},
    {.kind = HPC_CCT_DB, .what = "an HPCToolkit database with no trace.db" RECORD_ONE},
    {.kind = HPC_STRUCTURE, .what = "the structure of a program, with no measurements" RECORD_ONE},
};

static void run_free(void *data)
{
    HpcRun *run = data;
    g_ptr_array_unref(run->lines);
    g_ptr_array_unref(run->structures);
    g_clear_pointer(&run->tree, hpc_tree_free);
    g_free(run);
}

static void identify_line(void *data, size_t index)
{
    HpcLine *line = ((const HpcRun *)data)->lines->pdata[index];
    if (line->profile)
        hpc_measured_identify(line);
}

static void serialize_identity(void *data, size_t index, Serializer *serializer)
{
    HpcLine *line = ((const HpcRun *)data)->lines->pdata[index];
    SERIALIZE(serializer, line->parts);
    SERIALIZE(serializer, line->header);
}

static void read_tree(HpcRun *run, unsigned depth)
{
    const Source *source =
        hpc_directory_source(run->directory, run->version_4 ? HPC_META_DB : HPC_EXPERIMENT);
    if (!source || run->lines->len == 0)
        return;
    run->tree = hpc_tree_new(source, depth);
    if (run->version_4)
        hpc_read_meta(run->tree, hpc_directory_source(run->directory, HPC_CCT_DB));
    else
        hpc_read_experiment(run->tree, &run->stated);
}

static HpcRun *run_new(const HpcDirectory *directory, HpcKind kind, ReadContext *context)
{
    HpcRun *run = g_new(HpcRun, 1);
    *run = (HpcRun){.directory = directory,
                    .kind = kind,
                    .lines = g_ptr_array_new_with_free_func(hpc_line_free),
                    .structures = g_ptr_array_new()};
    const GPtrArray *files = directory->files[kind];
    if (kind != HPC_TRACE && files->len > 1)
        diag_fail(context->diag, T2P_ERROR_FAILED,
                  "%s: %s is a second trace in the same database; remove one, or keep each run "
                  "in a directory of its own",
                  hpc_directory_source(directory, kind)->input->path,
                  ((const HpcFile *)files->pdata[1])->source.input->path);
    if (kind == HPC_TRACE_DB)
        hpc_add_database(run);
    else if (kind == HPC_MERGED)
        hpc_add_merged(run, hpc_directory_source(directory, HPC_MERGED));
    else
        for (guint i = 0; i < files->len; i++)
            hpc_add_trace(run, files->pdata[i]);
    hpc_lines_prescan(run, context,
                      (Work){.data = run, .run = identify_line, .serialize = serialize_identity});
    read_tree(run, context->options->depth);
    hpc_times_prescan(run, context);
    hpc_samples_prescan(run, context);
    hpc_check_single_run(run, context->diag);
    return run;
}

static int64_t run_start(const HpcRun *run)
{
    int64_t start = INT64_MAX;
    for (guint i = 0; i < run->lines->len; i++)
        start = MIN(start, ((const HpcLine *)run->lines->pdata[i])->first_batch.first);
    return start;
}

static bool has_metrics(const HpcRun *run)
{
    return run->directory->files[HPC_PROFILE]->len > 0 ||
           run->directory->files[HPC_METRICS]->len > 0;
}

/* Whether a profile says that the run had samples, which are then lost. */
static bool was_traced(const HpcRun *run)
{
    const GPtrArray *profiles = run->directory->files[HPC_PROFILE];
    for (guint i = 0; i < profiles->len; i++)
        if (hpc_measured_was_traced(&((const HpcFile *)profiles->pdata[i])->source))
            return true;
    return false;
}

/* Returns why a run has no samples although it was recorded with some, or NULL. */
static const char *find_damage(const HpcRun *run)
{
    if (run->damage)
        return run->damage;
    for (guint i = 0; i < run->lines->len; i++)
        if (hpc_line_size(run->lines->pdata[i]) > 0)
            return "all samples are corrupt or overwritten with zeros";
    return was_traced(run) ? "the run was traced, but its .hpctrace files are missing or cut short"
                           : NULL;
}

static void report_traceless(Diagnostics *diag, const HpcRun *run, bool fatal)
{
    const char *damage = find_damage(run);
    for (size_t i = 0; i < G_N_ELEMENTS(traceless); i++) {
        const Source *source = hpc_directory_source(run->directory, traceless[i].kind);
        if (!source)
            continue;
        Location location = input_location(source->input, NO_OFFSET);
        if (fatal && damage)
            diag_fail(diag, T2P_ERROR_FAILED, "%s: no sample can be read: %s", location.path,
                      damage);
        else if (fatal)
            diag_fail(diag, T2P_ERROR_FAILED, "%s: %s", location.path, traceless[i].what);
        else if (damage && !run->damage)
            diag_add(diag, DIAG_DAMAGE, &location, "no sample can be read: %s", damage);
        else if (traceless[i].kind != HPC_STRUCTURE && !damage)
            diag_add(diag, DIAG_WARNING, &location, "left out: %s", traceless[i].what);
        return;
    }
}

/* Replaces the HpcFile at `index` of the array with the HpcStructure that it holds. */
static void read_structure(void *data, size_t index)
{
    void **slot = &((GPtrArray *)data)->pdata[index];
    *slot = hpc_structure_read(&((const HpcFile *)*slot)->source);
}

/* Reads the structure files of `directory`, and gives them to the runs from `first` to before
 * `end`. */
static void read_structures(HpcPrescan *prescan, const HpcDirectory *directory, guint first,
                            guint end)
{
    GPtrArray *files = directory->files[HPC_STRUCTURE];
    bool wanted = false;
    for (guint i = first; i < end; i++)
        wanted |= ((const HpcRun *)prescan->runs->pdata[i])->directory->files[HPC_PROFILE]->len > 0;
    if (!wanted || files->len == 0)
        return;
#ifndef HAVE_EXPAT
    Location location =
        input_location(hpc_directory_source(directory, HPC_STRUCTURE)->input, NO_OFFSET);
    diag_add(prescan->context->diag, DIAG_WARNING, &location,
             "this build lacks expat to read it, so functions are shown by their addresses");
    return;
#endif
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    ptr_array_append(read, files);
    parallel_for(prescan->context->thread_pool, read->len, read_structure, read);
    ptr_array_append(prescan->structures, read);
    for (guint i = first; i < end; i++)
        ptr_array_append(((HpcRun *)prescan->runs->pdata[i])->structures, read);
}

static void report_format(const HpcPrescan *prescan, const HpcRun *run)
{
    Diagnostics *diag = prescan->context->diag;
    const Source *profile = hpc_directory_source(run->directory, HPC_PROFILE);
    if (run->version_4)
        diag_add_info(diag, "Format", "HPCToolkit database 4");
    else if (profile)
        diag_add_info(diag, "Format", "HPCToolkit measurements %02u.00",
                      hpc_profile_version(profile));
    else
        diag_add_info(diag, "Format", "HPCToolkit %s",
                      run->tree ? "database with experiment.xml" : "trace without profiles");
    diag_add_info(diag, "Time unit", "%s", run->unit == 1 ? "nanoseconds" : "microseconds");
}

void hpc_prescan_name_lines(HpcPrescan *prescan)
{
    GPtrArray *runs = prescan->runs;
    for (guint i = 0; i < runs->len; i++) {
        const HpcRun *run = runs->pdata[i];
        read_structures(prescan, run->directory, i, i + 1);
        hpc_rows_arrange(run, runs->len > 1);
        ptr_array_append(prescan->lines, run->lines);
        report_format(prescan, run);
    }
    /* Structure files in a directory of their own apply to all measurements. */
    for (guint i = 0; i < prescan->empty->len; i++) {
        const HpcDirectory *directory = ((const HpcRun *)prescan->empty->pdata[i])->directory;
        if (!hpc_directory_source(directory, HPC_PROFILE))
            read_structures(prescan, directory, 0, runs->len);
    }
}

/* Adds a run for each kind of trace in the directory, or one without lines if there is none. */
static void add_runs(HpcPrescan *prescan, const HpcDirectory *directory)
{
    static const HpcKind kinds[] = {HPC_TRACE_DB, HPC_MERGED, HPC_TRACE};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (directory->files[kinds[i]]->len == 0 && (found || kinds[i] != HPC_TRACE))
            continue;
        HpcRun *run = run_new(directory, kinds[i], prescan->context);
        g_ptr_array_add(run_start(run) < INT64_MAX ? prescan->runs : prescan->empty, run);
        found = true;
    }
}

HpcPrescan *hpc_prescan_new(ReadContext *context, const GPtrArray *inputs)
{
    bool dumping = context->raw != NULL;
    HpcPrescan *prescan = g_new(HpcPrescan, 1);
    *prescan = (HpcPrescan){.context = context,
                            .directories = hpc_directories_find(context, inputs, !dumping),
                            .runs = g_ptr_array_new_with_free_func(run_free),
                            .empty = g_ptr_array_new_with_free_func(run_free),
                            .structures = g_ptr_array_new_with_free_func(hpc_structure_free),
                            .lines = g_ptr_array_new(),
                            .origin = INT64_MAX};
    for (guint i = 0; i < prescan->directories->len; i++)
        add_runs(prescan, prescan->directories->pdata[i]);
    hpc_remove_duplicate_runs(prescan->runs, context->diag);
    for (guint i = 0; i < prescan->runs->len; i++) {
        prescan->origin = MIN(prescan->origin, run_start(prescan->runs->pdata[i]));
        hpc_check_complete(prescan->runs->pdata[i], context->diag);
    }
    bool wanted = context->mixed || prescan->runs->len > 0;
    for (guint i = 0; i < prescan->empty->len; i++)
        wanted |= dumping && has_metrics(prescan->empty->pdata[i]);
    for (guint i = 0; i < prescan->empty->len; i++)
        if (!dumping || !has_metrics(prescan->empty->pdata[i]))
            report_traceless(context->diag, prescan->empty->pdata[i], !wanted);
    return prescan;
}

void hpc_prescan_free(HpcPrescan *prescan)
{
    g_ptr_array_unref(prescan->lines);
    g_ptr_array_unref(prescan->empty);
    g_ptr_array_unref(prescan->runs);
    g_ptr_array_unref(prescan->structures);
    g_ptr_array_unref(prescan->directories);
    g_free(prescan);
}
