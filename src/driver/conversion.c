/* The steps of a conversion: find the inputs, open the outputs, read, trim, thin, write, commit. */
#include "driver/conversion.h"

#include "driver/budget.h"
#include "driver/downsampling.h"
#include "driver/format_options.h"
#include "driver/reading.h"
#include "driver/registry.h"
#include "driver/validate.h"
#include "input/discovery.h"
#include "pass/discard.h"
#include "pass/trim_raw.h"
#include "util/lock.h"

T2pConversion *t2p_conversion_new(const T2pOptions *options)
{
    static const T2pOptions defaults = {0};
    options = options ? options : &defaults;
    Budget budget = budget_plan(options->jobs, options->memory, resources_available());
    Diagnostics *diag = diag_new(options->strict);
    const char *tmpdir = options->tmpdir ? options->tmpdir : g_get_tmp_dir();
    T2pConversion *conversion = g_new(T2pConversion, 1);
    *conversion = (T2pConversion){.given = options,
                                  .tmpdir = tmpdir,
                                  .diag = diag,
                                  .thread_pool = thread_pool_new(budget.threads),
                                  .store = spill_store_new(diag, budget.store, tmpdir),
                                  .files = file_tree_new(tmpdir),
                                  .dry_run = dry_run_new(diag, tmpdir),
                                  .schema = schema_new(diag),
                                  .raw = raw_streams_new(),
                                  .side_tables = g_ptr_array_new(),
                                  .commit_mutex = PTHREAD_MUTEX_INITIALIZER};
    conversion->outputs = outputs_new(diag, options->directory, conversion->files);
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
    raw_streams_free(conversion->raw);
    g_ptr_array_unref(conversion->side_tables);
    outputs_free(conversion->outputs);
    dry_run_free(conversion->dry_run);
    file_tree_free(conversion->files);
    spill_store_free(conversion->store);
    diag_free(conversion->diag);
    g_free(conversion);
}

/* The pass that drops what --from, --to, --rows and --tid leave out; or NULL. */
static Pass *choose_trim(T2pConversion *conversion, const Reading *reading, WriterNeeds needs)
{
    TrimSetup setup = {.options = &conversion->options,
                       .schema = conversion->schema,
                       .records = conversion->records,
                       .comm = conversion->comm,
                       .trace_name = conversion->trace_name,
                       .names_change = reading_renames_rows(reading)};
    return needs & NEEDS_RAW_EVENTS ? trim_raw_new(&setup, conversion->raw) : trim_new(&setup);
}

/* Leaves the schema frozen and the records finished. Returns the duration before any trimming. */
static int64_t read_trace(T2pConversion *conversion, Reading *reading, const Sinks *sinks)
{
    Diagnostics *diag = conversion->diag;
    WriterNeeds needs = sinks_needs(sinks);
    g_autoptr(Pass) trim = choose_trim(conversion, reading, needs);
    conversion->schema->selected = trim || sinks_want_thinning(sinks);
    bool unwanted = !conversion->schema->selected && !sinks_need_records(sinks);
    g_autoptr(Pass) discard G_GNUC_UNUSED = unwanted ? discard_new(conversion->records) : NULL;
    reading_run(reading);

    int64_t duration = conversion->schema->duration;
    if (trim && diag_check(diag) && comm_check_error(conversion->comm))
        trim->class->end_reading(trim);
    sorter_set_filter(conversion->records, NULL, NULL);
    if (sorter_finish(conversion->records) == 0 && !(needs & NEEDS_RAW_EVENTS))
        diag_fail(diag, T2P_ERROR_FAILED, "%s: the trace has no events to show%s",
                  conversion->trace_name, trim ? " in the time and the rows chosen" : "");
    schema_freeze(conversion->schema);
    return duration;
}

static bool commit(T2pConversion *conversion)
{
    LOCK(&conversion->commit_mutex);
    if (diag_check(conversion->diag) && comm_is_root(conversion->comm))
        outputs_commit(conversion->outputs);
    return conversion->committed = !diag_failed(conversion->diag);
}

static void write_trace(T2pConversion *conversion, Sinks *sinks, int64_t duration)
{
    int64_t minimum = time_resolve(conversion->options.min_duration, duration);
    int64_t chosen = 0;
    g_autoptr(Sorter) thinned =
        sinks_want_thinning(sinks) ? apply_downsampling(conversion, sinks, minimum, &chosen) : NULL;
    if (!diag_failed(conversion->diag))
        sinks_write(sinks, conversion->records, thinned);
    if (!commit(conversion))
        return;

    /* These warnings are not about the input, so they come after the last check of --strict. */
    sinks_check_sizes(sinks);
    g_autofree char *spelled = time_spell(chosen);
    if (chosen > 0)
        diag_add(conversion->diag, DIAG_WARNING,
                 &(Location){.path = conversion->trace_name, .offset = NO_OFFSET},
                 "thinned to fit, as by --min-duration %s", spelled);
}

static void convert(T2pConversion *conversion, const GPtrArray *inputs)
{
    char **arguments = conversion->options.inputs;
    conversion->trace_name = arguments[1] ? ((const Input *)inputs->pdata[0])->path : arguments[0];
    sorter_share(conversion->records, conversion->comm);
    outputs_set_transport(conversion->outputs, conversion->transport);

    Sinks *sinks = sinks_open(conversion);
    g_autoptr(Reading) reading = reading_open(conversion, inputs, sinks_needs(sinks));
    int64_t duration = read_trace(conversion, reading, sinks);
    /* Raw events and side tables point into the readers. Otherwise their memory is given back. */
    if (!(sinks_needs(sinks) & NEEDS_RAW_EVENTS) && conversion->side_tables->len == 0)
        g_clear_pointer(&reading, reading_free);
    if (diag_check(conversion->diag))
        write_trace(conversion, sinks, duration);
    sinks_free(sinks);
}

/* Only the root process searches. Returns NULL on the others, and after a failure. */
static GPtrArray *find_inputs(T2pConversion *conversion)
{
    T2pOptions *options = &conversion->options;
    Diagnostics *diag = conversion->diag;
    InputSearch search = {.diag = diag,
                          .tree = conversion->files,
                          .recognise = registry_probe,
                          .format_at = registry_names_at};
    if (options->input_format)
        search.forced = registry_reader(options->input_format, diag);
    format_options_apply(options, diag);
    bool valid = validate_options(options, diag);
    return valid && comm_is_root(&conversion->all) ? inputs_find(&search, options->inputs) : NULL;
}

T2pStatus t2p_conversion_run(T2pConversion *conversion, GError **error)
{
    if (!conversion || atomic_exchange(&conversion->started, true)) {
        g_set_error_literal(error, T2P_ERROR, T2P_ERROR_USAGE,
                            conversion ? "a conversion can run only once" : "no conversion");
        return T2P_USAGE;
    }
    conversion->options = *conversion->given;
    conversion->all = comm_create(conversion->transport, conversion->diag);
    conversion->alone = comm_create(NULL, conversion->diag);
    g_autoptr(GPtrArray) inputs = find_inputs(conversion);
    bool shared = reading_share_inputs(conversion, &inputs, &conversion->all);
    conversion->comm = shared ? &conversion->all : &conversion->alone;
    if (inputs)
        convert(conversion, inputs);
    if (!comm_check_error(&conversion->all))
        outputs_abandon(conversion->outputs);
    return diag_status(conversion->diag, error);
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
    LOCK(&conversion->commit_mutex);
    if (conversion->committed)
        return;
    outputs_abandon(conversion->outputs);
    dry_run_abandon(conversion->dry_run);
}
