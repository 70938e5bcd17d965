#include "cli/each.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LISTED_MAX = 10 };

typedef struct {
    const char *path; /* as it was typed */
    char *absolute;   /* the absolute path */
    char *name;       /* the base name of its outputs */
} CliEachJob;

static void job_clear(void *data)
{
    CliEachJob *job = data;
    g_free(job->absolute);
    g_free(job->name);
}

static int job_compare(const void *a, const void *b)
{
    return strverscmp(((const CliEachJob *)a)->absolute, ((const CliEachJob *)b)->absolute);
}

/* Returns the length of the directory prefix, with its last slash, that all the paths share. */
static size_t common_directory(const GArray *jobs)
{
    const char *first = g_array_index(jobs, CliEachJob, 0).absolute;
    size_t length = strlen(first);
    for (guint i = 0; i < jobs->len; i++)
        while (first[length - 1] != '/' ||
               strncmp(first, g_array_index(jobs, CliEachJob, i).absolute, length) != 0)
            length--;
    return length;
}

/* Returns one job for each distinct input. A job is named after its path relative to the inputs'
 * common directory, with underscores for slashes. */
static GArray *jobs_new(char **inputs)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(CliEachJob));
    g_array_set_clear_func(jobs, job_clear);
    for (; *inputs; inputs++)
        g_array_append_vals(
            jobs,
            &(CliEachJob){.path = *inputs, .absolute = t2p_absolute_path(*inputs), .name = NULL},
            1);
    g_array_sort(jobs, job_compare);
    for (guint i = jobs->len; i-- > 1;)
        if (job_compare(&g_array_index(jobs, CliEachJob, i),
                        &g_array_index(jobs, CliEachJob, i - 1)) == 0)
            g_array_remove_index(jobs, i);
    size_t skipped = common_directory(jobs);
    for (guint i = 0; i < jobs->len; i++) {
        CliEachJob *job = &g_array_index(jobs, CliEachJob, i);
        job->name = g_strdelimit(g_strdup(job->absolute + skipped), "/", '_');
    }
    return jobs;
}

static gboolean check_names(char **inputs, GError **error)
{
    g_autoptr(GArray) jobs = jobs_new(inputs);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < jobs->len; i++) {
        const CliEachJob *job = &g_array_index(jobs, CliEachJob, i);
        const char *other = g_hash_table_lookup(paths, job->name);
        if (other) {
            g_set_error(error, T2P_ERROR, T2P_ERROR_USAGE,
                        "--each would name the outputs of both %s and %s %s; convert them apart",
                        other, job->path, job->name);
            return FALSE;
        }
        g_hash_table_insert(paths, job->name, (char *)job->path);
    }
    return TRUE;
}

gboolean each_check(const CliCommand *command, GError **error)
{
    const T2pOptions *options = &command->conversion;
    for (char **output = options->outputs; output && *output; output++) {
        if (strchr(*output, '/') || !strchr(*output, '.')) {
            g_set_error(
                error, T2P_ERROR, T2P_ERROR_USAGE,
                "with --each, -o gives a suffix such as .prv and -d the directory, so \"%s\" "
                "will not do",
                *output);
            return FALSE;
        }
    }
    return !*options->inputs || check_names(options->inputs, error);
}

/* An unknown format gets an arbitrary suffix, because the conversion will reject it. */
static const char *default_suffix(const T2pOptions *options)
{
    const char *suffix = t2p_output_suffix(options->output_format);
    return suffix ? suffix : ".txt";
}

static T2pStatus job_run(const CliEachJob *job, const CliCommand *command, T2pBatch *batch,
                         T2pStatus (*convert)(const CliCommand *one))
{
    CliCommand one = *command;
    one.batch = batch;
    T2pOptions *options = &one.conversion;
    bool prints = options->dump || options->info || options->stats;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
    for (char **output = options->outputs; output && *output; output++)
        g_ptr_array_add(outputs, g_strconcat(job->name, strchr(*output, '.'), NULL));
    if (outputs->len == 0 && !prints)
        g_ptr_array_add(outputs, g_strconcat(job->name, default_suffix(options), NULL));
    g_ptr_array_add(outputs, NULL);
    options->outputs = (char **)outputs->pdata;
    options->inputs = (char *[]){(char *)job->path, NULL};

    /* Side files have fixed names, so each input needs its own directory for them. */
    g_autofree char *name = g_strconcat(job->name, ".d", NULL);
    g_autofree char *directory =
        g_build_filename(options->directory ? options->directory : ".", name, NULL);
    if (options->side_files ||
        g_strv_contains((const char *const *)options->format_options, "number-events"))
        options->directory = directory;
    if (prints && !command->host.silent) {
        g_autofree char *shown = t2p_printable(job->path);
        printf("# %s\n", shown);
        fflush(stdout);
    }
    return convert(&one);
}

static void summarise(GString *line, const GPtrArray *paths, const char *verdict)
{
    if (paths->len == 0)
        return;
    g_string_append_printf(line, "; %u %s: ", paths->len, verdict);
    for (guint i = 0; i < MIN(paths->len, LISTED_MAX); i++)
        g_string_append_printf(line, "%s%s", i ? ", " : "", (const char *)paths->pdata[i]);
    if (paths->len > LISTED_MAX)
        g_string_append(line, ", ...");
}

T2pStatus each_run(const CliCommand *command, T2pStatus (*convert)(const CliCommand *one))
{
    if (!*command->conversion.inputs)
        return convert(command);
    g_autoptr(GArray) jobs = jobs_new(command->conversion.inputs);
    g_autoptr(T2pBatch) batch = t2p_batch_new(command->conversion.inputs);
    g_autoptr(GPtrArray) damaged = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) failed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < jobs->len; i++) {
        const CliEachJob *job = &g_array_index(jobs, CliEachJob, i);
        T2pStatus status = job_run(job, command, batch, convert);
        if (status == T2P_USAGE)
            return status;
        if (status != T2P_CONVERTED)
            g_ptr_array_add(status == T2P_DAMAGED ? damaged : failed, t2p_printable(job->path));
    }
    T2pStatus worst = failed->len ? T2P_FAILED : damaged->len ? T2P_DAMAGED : T2P_CONVERTED;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%u of %u converted", jobs->len - failed->len, jobs->len);
    summarise(line, damaged, "damaged");
    summarise(line, failed, "failed");
    if (!command->host.silent && (worst != T2P_CONVERTED || !command->quiet))
        fprintf(stderr, "trace2paje: %s\n", line->str);
    return worst;
}
