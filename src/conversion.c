/* The steps of a conversion: find the inputs, open the outputs, read, select, write, commit. */
#include "conversion.h"

#include "base/budget.h"
#include "base/lock.h"
#include "formats.h"
#include "io/finder.h"
#include "reading.h"
#include "select/cut.h"
#include "select/shrink.h"
#include "select/window.h"
#include "validate.h"

/* How far the run has come. The mutex makes a cancellation come either before the commit, and leave
 * no output, or after it, and change nothing. */
struct Stage {
    pthread_mutex_t mutex;
    atomic_bool started;
    bool committed;
};

T2pConversion *t2p_conversion_new(const T2pOptions *options)
{
    static const T2pOptions defaults = {0};
    options = options ? options : &defaults;
    Budget budget = budget_plan(options->jobs, options->memory, resources_available());
    T2pConversion *conversion = g_new0(T2pConversion, 1);
    Report *report = conversion->report = report_new(options->strict);
    conversion->options = options;
    conversion->tmpdir = options->tmpdir ? options->tmpdir : g_get_tmp_dir();
    conversion->crew = crew_new(budget.threads);
    conversion->store = store_new(report, budget.store, conversion->tmpdir);
    conversion->stage = g_memdup2(&(Stage){.mutex = PTHREAD_MUTEX_INITIALIZER}, sizeof(Stage));
    conversion->files = file_tree_new(conversion->tmpdir);
    conversion->outputs = outputs_new(report, options->directory, conversion->files);
    conversion->second_table = outputs_new(report, NULL, conversion->files);
    conversion->trial = trial_new(report, conversion->tmpdir);
    conversion->schema = schema_new(report);
    conversion->records = sorter_new(conversion->crew, conversion->store, report);
    return conversion;
}

void t2p_conversion_free(T2pConversion *conversion)
{
    if (!conversion)
        return;
    sorter_free(conversion->records);
    crew_free(conversion->crew);
    schema_free(conversion->schema);
    outputs_free(conversion->outputs);
    outputs_free(conversion->second_table);
    trial_free(conversion->trial);
    file_tree_free(conversion->files);
    store_free(conversion->store);
    report_free(conversion->report);
    g_free(conversion->stage);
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
    conversion->schema->selected = cut || sinks_want_thinning(sinks);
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
    LOCK(&conversion->stage->mutex);
    if (report_check(conversion->report) && team_is_first(conversion->team))
        outputs_commit(conversion->outputs);
    return conversion->stage->committed = !report_failed(conversion->report);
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
    int64_t minimum = time_resolve(conversion->options->min_duration, duration);
    int64_t grain = 0;
    g_autoptr(Sorter) thinned =
        sinks_want_thinning(sinks) ? shrink(conversion, sinks, minimum, path, &grain) : NULL;
    if (!report_failed(report))
        sinks_write(sinks, conversion->records, thinned);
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

T2pStatus t2p_conversion_run(T2pConversion *conversion, GError **error)
{
    if (!conversion || atomic_exchange(&conversion->stage->started, true)) {
        g_set_error_literal(error, T2P_ERROR, T2P_ERROR_USAGE,
                            conversion ? "a conversion can run only once" : "no conversion");
        return T2P_USAGE;
    }
    const T2pOptions *options = conversion->options;
    Report *report = conversion->report;
    InputSearch search = {.report = report,
                          .tree = conversion->files,
                          .recognise = formats_recognise,
                          .format_at = formats_names_at};
    if (options->input_format)
        search.forced = formats_reader(options->input_format, report);
    Team *all = &conversion->all;
    *all = team_of(conversion->network, report);
    conversion->alone = team_of(NULL, report);
    g_autoptr(GPtrArray) inputs = validate_options(options, report) && team_is_first(all)
                                      ? inputs_find(&search, options->inputs)
                                      : NULL;
    conversion->team =
        inputs_share(&inputs, conversion->files, options, all) ? all : &conversion->alone;

    if (inputs && options->dump)
        list_events(conversion, inputs);
    else if (inputs)
        convert(conversion, inputs);

    if (!team_agree(all))
        outputs_abandon(conversion->outputs);
    return report_status(report, error);
}

char **t2p_conversion_warnings(T2pConversion *conversion)
{
    return conversion ? report_warnings(conversion->report) : g_new0(char *, 1);
}

double t2p_conversion_progress(T2pConversion *conversion, const char **step)
{
    const char *name = "opening";
    double share = conversion ? report_progress(conversion->report, &name) : 0;
    if (step)
        *step = name;
    return share;
}

void t2p_conversion_abandon(T2pConversion *conversion)
{
    if (!conversion)
        return;
    LOCK(&conversion->stage->mutex);
    if (conversion->stage->committed)
        return;
    outputs_abandon(conversion->outputs);
    trial_abandon(conversion->trial);
}
