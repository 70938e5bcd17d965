/* The steps of a conversion: find the inputs, open the outputs, read, select, write, commit. */
#include "conversion.h"

#include <sched.h>

#include "formats.h"
#include "reading.h"
#include "select/cut.h"
#include "select/shrink.h"
#include "select/window.h"

#define MIB ((uint64_t)1 << 20)
#define DEFAULT_MEMORY (256 * MIB)
#define THREAD_MEMORY (5 * MIB) /* the blocks and text that one thread has in hand */

/* GLib counts the machine's CPUs, not those that a batch scheduler has granted. */
static unsigned usable_cpus(void)
{
#ifdef CPU_COUNT
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return (unsigned)CPU_COUNT(&set);
#endif
    return g_get_num_processors();
}

T2pConversion *t2p_conversion_new(const T2pOptions *options)
{
    /* The rest of the budget is for what readers must remember, such as their tasks. */
    uint64_t memory = (options->memory ? options->memory : DEFAULT_MEMORY) / 4 * 3;
    unsigned jobs = options->jobs;
    if (jobs == 0)
        jobs = (unsigned)CLAMP(memory / THREAD_MEMORY, 1, usable_cpus());

    T2pConversion *conversion = g_new0(T2pConversion, 1);
    Report *report = conversion->report = report_new(options->strict);
    conversion->options = options;
    conversion->tmpdir = options->tmpdir ? options->tmpdir : g_get_tmp_dir();
    conversion->crew = crew_new(jobs);
    conversion->store =
        store_new(report, memory - MIN(memory, jobs * THREAD_MEMORY), conversion->tmpdir);
    conversion->outputs = outputs_new(report, options->directory, formats_recognise);
    conversion->second_table = outputs_new(report, NULL, formats_recognise);
    conversion->trial = trial_new(report, conversion->tmpdir, formats_recognise);
    conversion->unpacked = unpacked_new(conversion->tmpdir);
    conversion->schema = schema_new(report);
    conversion->records = sorter_new(conversion->crew, conversion->store, report);
    return conversion;
}

void t2p_conversion_free(T2pConversion *conversion)
{
    sorter_free(conversion->records);
    crew_free(conversion->crew);
    schema_free(conversion->schema);
    outputs_free(conversion->outputs);
    outputs_free(conversion->second_table);
    trial_free(conversion->trial);
    unpacked_free(conversion->unpacked);
    store_free(conversion->store);
    report_free(conversion->report);
    g_free(conversion);
}

/* Enough to tell that the trace has something to show. */
static void keep_one_record(void *data G_GNUC_UNUSED, Lane *lane)
{
    const Record *record = (const Record *)lane->start;
    while ((const char *)record < lane->next && record->kind == RECORD_NONE)
        record = record_next(record);
    lane->next = (const char *)record < lane->next ? record_move(lane->start, record) : lane->start;
}

/* Leaves the schema frozen and the records finished. Returns the duration of the whole trace. */
static int64_t read_selection(T2pConversion *conversion, const GPtrArray *inputs,
                              const Sinks *sinks, const char *path)
{
    Report *report = conversion->report;
    g_autoptr(Cut) cut = cut_new(conversion->options, conversion->schema, conversion->records,
                                 conversion->team, inputs_rename_rows(inputs));
    conversion->schema->selected =
        cut || conversion->options->max_size || time_is_set(conversion->options->min_duration);
    if (!conversion->schema->selected && !sinks_need_records(sinks))
        sorter_set_sieve(conversion->records, keep_one_record, NULL);
    read_inputs(conversion, inputs, NULL);
    int64_t duration = conversion->schema->duration;
    if (cut && report_check(report) && team_agree(conversion->team))
        cut_finish(cut, path);
    if (sorter_finish(conversion->records) == 0)
        report_fail(report, T2P_ERROR_FAILED, "%s: the trace has no events to show%s", path,
                    cut ? " in the time and the rows chosen" : "");
    schema_freeze(conversion->schema);
    return duration;
}

static bool commit(T2pConversion *conversion)
{
    if (report_check(conversion->report) && team_is_first(conversion->team))
        outputs_commit(conversion->outputs);
    return !report_failed(conversion->report);
}

/* What messages about the whole trace call it. */
static const char *trace_name(const T2pOptions *options, const GPtrArray *inputs)
{
    return options->inputs[1] ? ((const Input *)inputs->pdata[0])->path : options->inputs[0];
}

static void convert(T2pConversion *conversion, const GPtrArray *inputs)
{
    Report *report = conversion->report;
    const char *path = trace_name(conversion->options, inputs);
    sorter_share(conversion->records, conversion->team);
    outputs_set_network(conversion->outputs, conversion->network);
    outputs_set_network(conversion->second_table, conversion->network);
    g_autoptr(Sinks) sinks = sinks_open(conversion);
    int64_t duration = read_selection(conversion, inputs, sinks, path);
    if (!report_check(report))
        return;
    int64_t grain =
        shrink(conversion, sinks, time_resolve(conversion->options->min_duration, duration), path);
    if (!report_failed(report))
        sinks_write(sinks, conversion->records);
    if (!commit(conversion))
        return;

    /* These are no faults of the input, so they come too late for --strict. */
    sinks_check_sizes(sinks);
    g_autofree char *spelled = time_spell(grain);
    if (grain > 0)
        report_add(report, REPORT_WARNING, &(Place){path, 0, NO_OFFSET},
                   "thinned to fit, as by --min-duration %s", spelled);
}

static void list_events(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(Dump) dump = dump_new(conversion);
    read_inputs(conversion, inputs, dump);
    dump_write(dump, trace_name(conversion->options, inputs));
    commit(conversion);
}

static bool check_options(T2pConversion *conversion)
{
    const T2pOptions *options = conversion->options;
    Report *report = conversion->report;
    if (!options->inputs || !*options->inputs)
        report_fail(report, T2P_ERROR_USAGE, "no input; name a trace with -i");
    bool named = options->outputs && *options->outputs;
    if (options->dump &&
        (named || options->side_files || options->info || options->stats || options->receive))
        report_fail(report, T2P_ERROR_USAGE,
                    "--dump writes to standard output, and does not go with other outputs");
    if (options->dump && (time_is_set(options->min_duration) || options->max_size))
        report_fail(report, T2P_ERROR_USAGE,
                    "--dump lists raw events, which --min-duration and --max-size cannot merge");
    if (window_is_backwards(options))
        report_fail(report, T2P_ERROR_USAGE, "--from must be before --to");
    for (char **path = options->outputs; path && *path; path++) {
        if (!**path)
            report_fail(report, T2P_ERROR_USAGE, "the name after -o is empty");
        formats_writer(options->output_format, *path, report);
    }
    if (options->tmpdir && !g_file_test(options->tmpdir, G_FILE_TEST_IS_DIR))
        report_fail(report, T2P_ERROR_FAILED, "%s: --tmpdir needs a folder that exists",
                    options->tmpdir);
    return !report_failed(report);
}

T2pStatus t2p_conversion_run(T2pConversion *conversion, GError **error)
{
    const T2pOptions *options = conversion->options;
    Report *report = conversion->report;
    InputSearch search = {report, formats_recognise, NULL, conversion->tmpdir};
    if (options->input_format)
        search.forced = formats_reader(options->input_format, report);
    Team all = team_of(conversion->network, report);
    Team alone = team_of(NULL, report);
    g_autoptr(GPtrArray) inputs = check_options(conversion) && team_is_first(&all)
                                      ? inputs_find(&search, options->inputs)
                                      : NULL;
    conversion->team = inputs_share(&inputs, options, &all) ? &all : &alone;

    if (inputs && options->dump)
        list_events(conversion, inputs);
    else if (inputs)
        convert(conversion, inputs);

    if (!team_agree(&all))
        outputs_abandon(conversion->outputs);
    return report_status(report, error);
}

char **t2p_conversion_warnings(T2pConversion *conversion)
{
    return report_warnings(conversion->report);
}

double t2p_conversion_progress(T2pConversion *conversion, const char **step)
{
    return report_progress(conversion->report, step);
}

void t2p_conversion_abandon(T2pConversion *conversion)
{
    outputs_abandon(conversion->outputs);
    trial_abandon(conversion->trial);
}
