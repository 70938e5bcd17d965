#include "driver/writing.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "dist/prefix_state.h"
#include "driver/registry.h"
#include "pass/counter_sums.h"
#include "write/receiver.h"

enum {
    MB = 1000000,
    VIEWABLE_MAX = 500 * MB,
    GZIP_RATIO = 5, /* traces seldom shrink less */
    LINE_MIN = 12,  /* bytes for each record, on average, in any output that lists them */
    LINE_TYPICAL = 32
};

typedef struct {
    const Writer *writer;
    char *path;
    void *self;
} Sink;

struct Sinks {
    T2pConversion *conversion;
    Diagnostics *diag; /* where the writers fail: the conversion's, or that of a trial */
    GArray *list;
    guint named; /* the first of the list, which are those of -o */
    CounterSums *counter_sums;
    PrefixState *prefix_state;
};

static void sink_clear(void *data)
{
    Sink *sink = data;
    sink->writer->free(sink->self);
    g_free(sink->path);
}

static Sinks *sinks_new(T2pConversion *conversion, Diagnostics *diag)
{
    Sinks *sinks = g_new(Sinks, 1);
    *sinks = (Sinks){
        .conversion = conversion, .diag = diag, .list = g_array_new(FALSE, FALSE, sizeof(Sink))};
    g_array_set_clear_func(sinks->list, sink_clear);
    return sinks;
}

void sinks_free(Sinks *sinks)
{
    g_array_unref(sinks->list);
    g_free(sinks);
}

static Sink *sink_at(const Sinks *sinks, guint index)
{
    return &g_array_index(sinks->list, Sink, index);
}

static void sinks_add(Sinks *sinks, const Writer *writer, Outputs *outputs, const char *path)
{
    if (diag_failed(sinks->diag))
        return;
    Sink sink = {.writer = writer, .self = writer->open(outputs, path, sinks->diag)};
    if (!sink.self)
        return;
    sink.path = g_strdup(path);
    sinks->conversion->channels |= writer->channels;
    g_array_append_val(sinks->list, sink);
}

Sinks *sinks_open(T2pConversion *conversion)
{
    static char *fallback[] = {"paje.trace", NULL};
    const T2pOptions *options = conversion->options;
    Diagnostics *diag = conversion->diag;
    Outputs *outputs = conversion->outputs;
    Sinks *sinks = sinks_new(conversion, diag);
    char **paths = options->outputs;
    if ((!paths || !*paths) && !options->info && !options->stats && !options->receive)
        paths = fallback;
    for (; paths && *paths; paths++)
        sinks_add(sinks, formats_writer(options->output_format, *paths, diag), outputs, *paths);
    sinks->named = sinks->list->len;
    if (options->info)
        sinks_add(sinks, formats_writer("info", "-", diag), outputs, "-");
    if (options->stats)
        sinks_add(sinks, formats_writer("stats", "-", diag),
                  options->info ? conversion->second_table : outputs, "-");
    if (options->receive)
        g_array_append_vals(
            sinks->list, &(Sink){.writer = &receiver_writer, .self = receiver_new(options, diag)},
            1);
    return sinks;
}

bool sinks_need_records(const Sinks *sinks)
{
    bool needed = false;
    for (guint i = 0; i < sinks->list->len; i++)
        needed |= sink_at(sinks, i)->writer->write != NULL;
    return needed;
}

bool sinks_want_thinning(const Sinks *sinks)
{
    const T2pOptions *options = sinks->conversion->options;
    bool applies = false;
    for (guint i = 0; i < sinks->list->len; i++)
        applies |= !sink_at(sinks, i)->writer->exact;
    return applies && (options->max_size || time_is_set(options->min_duration));
}

static void write_batch(void *data, Batch *batch)
{
    const Sinks *sinks = data;
    g_autofree Record *resolved G_GNUC_UNUSED = counter_sums_resolve(sinks->counter_sums, batch);
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->write)
            sink_at(sinks, i)->writer->write(sink_at(sinks, i)->self, batch);
}

static void begin_round(void *data, Batch *const *batches, size_t count)
{
    prefix_state_round(((const Sinks *)data)->prefix_state, batches, count);
    outputs_begin_round(((const Sinks *)data)->conversion->outputs);
}

static void end_round(void *data)
{
    outputs_end_round(((const Sinks *)data)->conversion->outputs);
}

static void sinks_write_distributed(Sinks *sinks, Sorter *records, BatchFlags flags)
{
    const T2pConversion *conversion = sinks->conversion;
    g_autoptr(PrefixState) prefix_state = sinks->prefix_state =
        prefix_state_new(conversion->schema, conversion->comm);
    outputs_join(conversion->outputs, conversion->comm);
    sorter_read_distributed(records, flags, write_batch,
                            &(RoundHooks){.before = begin_round, .after = end_round}, sinks);
    outputs_part(conversion->outputs);
}

/* Unless they are `spread`, the first process takes all slices, and the others only supply them. */
static void sinks_run(Sinks *sinks, Sorter *records, BatchFlags flags, bool spread)
{
    const T2pConversion *conversion = sinks->conversion;
    if (!spread && !comm_is_root(conversion->comm)) {
        sorter_read(records, flags, NULL, NULL);
        return;
    }
    for (guint i = 0; i < sinks->list->len; i++)
        sink_at(sinks, i)->writer->begin(sink_at(sinks, i)->self, conversion->schema);
    g_autoptr(CounterSums) counter_sums = sinks->counter_sums =
        counter_sums_new(conversion->schema);
    /* A writer whose `begin` has failed cannot take a slice. */
    bool begun = !diag_failed(sinks->diag);
    if (begun && spread)
        sinks_write_distributed(sinks, records, flags);
    else if (begun)
        sorter_read(records, flags, write_batch, sinks);
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->end)
            sink_at(sinks, i)->writer->end(sink_at(sinks, i)->self);
}

static void sinks_write_all(Sinks *sinks, Sorter *records, bool may_spread)
{
    bool spread = may_spread && sinks->conversion->comm->size > 1;
    for (guint i = 0; i < sinks->list->len; i++)
        spread &= sink_at(sinks, i)->writer->distributed;
    diag_step(sinks->diag, "writing", sorter_count(records));
    sinks_run(sinks, records,
              BATCHES_LAST | (sinks->conversion->options->receive ? BATCHES_SERIAL : 0), spread);
}

/* Writes the outputs of either the exact writers or the others. */
static void sinks_write_group(const Sinks *sinks, Sorter *records, bool exact)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Sink));
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->exact == exact)
            g_array_append_vals(list, sink_at(sinks, i), 1);
    Sinks group = {.conversion = sinks->conversion, .diag = sinks->diag, .list = list};
    /* Processes can share the writing of a set of outputs only once. */
    if (list->len > 0 && !diag_failed(sinks->diag))
        sinks_write_all(&group, records, !exact);
}

void sinks_write(Sinks *sinks, Sorter *records, Sorter *downsampled)
{
    if (downsampled) {
        sinks_write_group(sinks, downsampled, false);
        sinks_write_group(sinks, records, true);
    } else {
        sinks_write_all(sinks, records, true);
    }
}

/* The viewer of a format that lists every record, or NULL. */
static const char *viewer_of(const Writer *writer)
{
    static const char *const viewers[][2] = {
        {".paje", "ViTE"}, {".prv", "Paraver"}, {".json", "Perfetto"}};
    for (size_t i = 0; i < G_N_ELEMENTS(viewers); i++)
        if (g_strcmp0(writer->suffix, viewers[i][0]) == 0)
            return viewers[i][1];
    return NULL;
}

static bool lists_records(const Writer *writer)
{
    return viewer_of(writer) || g_strcmp0(writer->suffix, ".csv") == 0;
}

static uint64_t sinks_try(Sinks *sinks, Sorter *records)
{
    T2pConversion *conversion = sinks->conversion;
    Diagnostics *diag = conversion->diag;
    Outputs *outputs = dry_run_begin(conversion->dry_run);
    if (!outputs)
        return 0;
    Sinks *doubles = sinks_new(conversion, dry_run_diag(conversion->dry_run));
    for (guint i = 0; i < sinks->named; i++) {
        const Writer *writer = sink_at(sinks, i)->writer;
        g_autofree char *path =
            g_strdup_printf("output %u%s", i + 1, writer->suffix ? writer->suffix : "");
        sinks_add(doubles, writer, outputs, path);
    }
    diag_step(diag, "measuring", sorter_count(records));
    sinks_run(doubles, records, 0, false);
    sinks_free(doubles);
    return dry_run_end(conversion->dry_run);
}

uint64_t sinks_measure(Sinks *sinks, Sorter *records, uint64_t limit)
{
    for (guint i = 0; i < sinks->named; i++)
        if (lists_records(sink_at(sinks, i)->writer) && sorter_count(records) > limit / LINE_MIN)
            return sorter_count(records) * LINE_TYPICAL;
    Comm *comm = sinks->conversion->comm;
    if (comm_is_root(comm))
        return comm_bcast_u64(comm, sinks_try(sinks, records));
    sinks_run(sinks, records, 0, false);
    return comm_bcast_u64(comm, 0);
}

void sinks_check_sizes(const Sinks *sinks)
{
    const T2pOptions *options = sinks->conversion->options;
    for (guint i = 0; i < sinks->named && !options->max_size; i++) {
        const Sink *sink = sink_at(sinks, i);
        bool moved = options->directory && !g_path_is_absolute(sink->path);
        g_autofree char *path = g_build_filename(moved ? options->directory : "", sink->path, NULL);
        struct stat status;
        if (!viewer_of(sink->writer) || path_is_descriptor(sink->path) || stat(path, &status) != 0)
            continue;
        bool packed = path_has_suffix(path, ".gz");
        if (status.st_size > VIEWABLE_MAX / (packed ? GZIP_RATIO : 1))
            diag_add(sinks->conversion->diag, DIAG_WARNING,
                     &(Location){.path = path, .order = i, .offset = NO_OFFSET},
                     "at %" PRId64 " MB%s, this may be more than %s can load; thin it with "
                     "--max-size 300M, or cut it with --from, --to or --rows",
                     (int64_t)status.st_size / MB, packed ? " compressed" : "",
                     viewer_of(sink->writer));
    }
}
