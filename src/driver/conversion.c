/* The steps of a conversion: find the inputs, open the outputs, read, select, write, commit. */
#include "driver/conversion.h"

#include "driver/budget.h"
#include "driver/downsampling.h"
#include "driver/reading.h"
#include "driver/registry.h"
#include "driver/validate.h"
#include "input/discovery.h"
#include "model/window.h"
#include "pass/trim.h"
#include "util/lock.h"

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
    Diagnostics *diag = conversion->diag = diag_new(options->strict);
    conversion->options = options;
    conversion->tmpdir = options->tmpdir ? options->tmpdir : g_get_tmp_dir();
    conversion->thread_pool = thread_pool_new(budget.threads);
    conversion->store = spill_store_new(diag, budget.store, conversion->tmpdir);
    conversion->stage = g_memdup2(&(Stage){.mutex = PTHREAD_MUTEX_INITIALIZER}, sizeof(Stage));
    conversion->files = file_tree_new(conversion->tmpdir);
    conversion->outputs = outputs_new(diag, options->directory, conversion->files);
    conversion->second_table = outputs_new(diag, NULL, conversion->files);
    conversion->dry_run = dry_run_new(diag, conversion->tmpdir);
    conversion->schema = schema_new(diag);
    conversion->records = sorter_new(conversion->thread_pool, conversion->store, diag);
    return conversion;
}

void t2p_conversion_free(T2pConversion *conversion)
{
    if (!conversion)
        return;
    sorter_free(conversion->records);
    thread_pool_free(conversion->thread_pool);
    schema_free(conversion->schema);
    outputs_free(conversion->outputs);
    outputs_free(conversion->second_table);
    dry_run_free(conversion->dry_run);
    file_tree_free(conversion->files);
    spill_store_free(conversion->store);
    diag_free(conversion->diag);
    g_free(conversion->stage);
    g_free(conversion);
}

/* Enough to tell that the trace has something to show. */
static void keep_one_record(void *data G_GNUC_UNUSED, RunWriter *run_writer)
{
    const Record *record = (const Record *)run_writer->start;
    while ((const char *)record < run_writer->next && record->kind == RECORD_NONE)
        record = record_next(record);
    run_writer->next = (const char *)record < run_writer->next
                           ? record_move(run_writer->start, record)
                           : run_writer->start;
}

/* Leaves the schema frozen and the records finished. Returns the duration of the whole trace. */
static int64_t read_selection(T2pConversion *conversion, const GPtrArray *inputs,
                              const Sinks *sinks, const char *path)
{
    Diagnostics *diag = conversion->diag;
    g_autoptr(Trim) trim = trim_new(conversion->options, conversion->schema, conversion->records,
                                    conversion->comm, inputs_rename_rows(inputs));
    conversion->schema->selected = trim || sinks_want_thinning(sinks);
    if (!conversion->schema->selected && !sinks_need_records(sinks))
        sorter_set_filter(conversion->records, keep_one_record, NULL);
    read_inputs(conversion, inputs, NULL);
    int64_t duration = conversion->schema->duration;
    if (trim && diag_check(diag) && comm_check_error(conversion->comm))
        trim_finish(trim, path);
    if (sorter_finish(conversion->records) == 0)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the trace has no events to show%s", path,
                  trim ? " in the time and the rows chosen" : "");
    schema_freeze(conversion->schema);
    return duration;
}

static bool commit(T2pConversion *conversion)
{
    LOCK(&conversion->stage->mutex);
    if (diag_check(conversion->diag) && comm_is_root(conversion->comm))
        outputs_commit(conversion->outputs);
    return conversion->stage->committed = !diag_failed(conversion->diag);
}

/* What messages about the whole trace call it. */
static const char *trace_name(const T2pOptions *options, const GPtrArray *inputs)
{
    return options->inputs[1] ? ((const Input *)inputs->pdata[0])->path : options->inputs[0];
}

static void convert(T2pConversion *conversion, const GPtrArray *inputs)
{
    Diagnostics *diag = conversion->diag;
    const char *path = trace_name(conversion->options, inputs);
    sorter_share(conversion->records, conversion->comm);
    outputs_set_transport(conversion->outputs, conversion->transport);
    outputs_set_transport(conversion->second_table, conversion->transport);
    g_autoptr(Sinks) sinks = sinks_open(conversion);
    int64_t duration = read_selection(conversion, inputs, sinks, path);
    if (!diag_check(diag))
        return;
    int64_t minimum = time_resolve(conversion->options->min_duration, duration);
    int64_t resolution = 0;
    g_autoptr(Sorter) downsampled =
        sinks_want_thinning(sinks)
            ? apply_downsampling(conversion, sinks, minimum, path, &resolution)
            : NULL;
    if (!diag_failed(diag))
        sinks_write(sinks, conversion->records, downsampled);
    if (!commit(conversion))
        return;

    /* These are no faults of the input, so they come too late for --strict. */
    sinks_check_sizes(sinks);
    g_autofree char *spelled = time_spell(resolution);
    if (resolution > 0)
        diag_add(diag, DIAG_WARNING, &(Location){.path = path, .order = 0, .offset = NO_OFFSET},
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
    Diagnostics *diag = conversion->diag;
    InputSearch search = {.diag = diag,
                          .tree = conversion->files,
                          .recognise = formats_recognise,
                          .format_at = formats_names_at};
    if (options->input_format)
        search.forced = formats_reader(options->input_format, diag);
    Comm *all = &conversion->all;
    *all = comm_create(conversion->transport, diag);
    conversion->alone = comm_create(NULL, diag);
    g_autoptr(GPtrArray) inputs = validate_options(options, diag) && comm_is_root(all)
                                      ? inputs_find(&search, options->inputs)
                                      : NULL;
    conversion->comm =
        inputs_share(&inputs, conversion->files, options, all) ? all : &conversion->alone;

    if (inputs && options->dump)
        list_events(conversion, inputs);
    else if (inputs)
        convert(conversion, inputs);

    if (!comm_check_error(all))
        outputs_abandon(conversion->outputs);
    return diag_status(diag, error);
}

char **t2p_conversion_warnings(T2pConversion *conversion)
{
    return conversion ? diag_warnings(conversion->diag) : g_new0(char *, 1);
}

double t2p_conversion_progress(T2pConversion *conversion, const char **step)
{
    const char *name = "opening";
    double share = conversion ? diag_progress(conversion->diag, &name) : 0;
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
    dry_run_abandon(conversion->dry_run);
}
