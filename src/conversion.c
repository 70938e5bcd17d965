/* The steps of a conversion: find the inputs, open the outputs, read, write, commit. */
#include "conversion.h"

#include <sched.h>

#include "formats.h"
#include "model/levels.h"

#define MIB ((uint64_t)1 << 20)
#define DEFAULT_MEMORY (256 * MIB)
#define THREAD_MEMORY (5 * MIB) /* the blocks and text that one thread has in hand */

typedef struct {
    const Writer *writer;
    void *self;
} Sink;

typedef struct {
    GArray *sinks;
    Levels *levels;
} Writing;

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
    unpacked_free(conversion->unpacked);
    store_free(conversion->store);
    report_free(conversion->report);
    g_free(conversion);
}

bool conversion_set_origin(T2pConversion *conversion, int64_t *origin G_GNUC_UNUSED)
{
    return !report_failed(conversion->report);
}

static void sink_clear(void *data)
{
    Sink *sink = data;
    if (sink->self)
        sink->writer->free(sink->self);
}

static void open_sinks(T2pConversion *conversion, GArray *sinks)
{
    static char *fallback[] = {"paje.trace", NULL};
    const T2pOptions *options = conversion->options;
    Report *report = conversion->report;
    char **paths = options->outputs && *options->outputs ? options->outputs : fallback;
    for (; *paths && !report_failed(report); paths++) {
        Sink sink = {formats_writer(options->output_format, *paths, report), NULL};
        if (sink.writer)
            sink.self = sink.writer->open(conversion->outputs, *paths, report);
        conversion->channels |= sink.self && sink.writer->channels;
        g_array_append_val(sinks, sink);
    }
}

/* Dumps the inputs if `dump` is not NULL. */
static void read_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    for (const Reader *const *reader = readers; *reader; reader++) {
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint i = 0; i < inputs->len; i++)
            if (((const Input *)inputs->pdata[i])->format == *reader)
                g_ptr_array_add(own, inputs->pdata[i]);
        if (own->len == 0 || report_failed(conversion->report))
            continue;
        if (dump)
            (*reader)->dump(conversion, own, dump);
        else
            (*reader)->read(conversion, own);
    }
}

static void write_slice(void *data, Slice *slice)
{
    const Writing *writing = data;
    levels_resolve(writing->levels, slice);
    for (guint i = 0; i < writing->sinks->len; i++) {
        const Sink *sink = &g_array_index(writing->sinks, Sink, i);
        sink->writer->write(sink->self, slice);
    }
}

static void write_records(T2pConversion *conversion, GArray *sinks, const Input *first)
{
    uint64_t count = sorter_finish(conversion->records);
    if (count == 0)
        report_fail(conversion->report, T2P_ERROR_FAILED, "%s: the trace has no events to show",
                    first->path);
    if (!report_check(conversion->report))
        return;
    report_step(conversion->report, "writing", count);
    schema_freeze(conversion->schema);
    Sink *start = &g_array_index(sinks, Sink, 0);
    for (Sink *sink = start; sink < start + sinks->len; sink++)
        sink->writer->begin(sink->self, conversion->schema);

    g_autoptr(Levels) levels = levels_new(conversion->schema);
    sorter_read(conversion->records, SLICES_LAST, write_slice, &(Writing){sinks, levels});
    for (Sink *sink = start; sink < start + sinks->len; sink++)
        if (sink->writer->end)
            sink->writer->end(sink->self);
}

static void convert(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(GArray) sinks = g_array_new(FALSE, FALSE, sizeof(Sink));
    g_array_set_clear_func(sinks, sink_clear);
    open_sinks(conversion, sinks);
    read_inputs(conversion, inputs, NULL);
    write_records(conversion, sinks, inputs->pdata[0]);
}

static void list_events(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(Dump) dump = dump_new(conversion);
    read_inputs(conversion, inputs, dump);
    dump_write(dump);
}

static bool check_options(T2pConversion *conversion)
{
    const T2pOptions *options = conversion->options;
    Report *report = conversion->report;
    if (!options->inputs || !*options->inputs)
        report_fail(report, T2P_ERROR_USAGE, "no input; name a trace with -i");
    if (options->dump && ((options->outputs && *options->outputs) || options->side_files))
        report_fail(report, T2P_ERROR_USAGE,
                    "--dump writes to standard output, and does not go with other outputs");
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
    g_autoptr(GPtrArray) inputs =
        check_options(conversion) ? inputs_find(&search, options->inputs) : NULL;

    if (inputs && options->dump)
        list_events(conversion, inputs);
    else if (inputs)
        convert(conversion, inputs);

    if (report_check(report))
        outputs_commit(conversion->outputs);
    if (report_failed(report))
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
}
