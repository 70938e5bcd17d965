#include "sinks.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "formats.h"
#include "model/carry.h"
#include "model/levels.h"
#include "write/receiver.h"

enum {
    MB = 1000000,
    VIEWABLE_MOST = 500 * MB,
    GZIP_RATIO = 5,  /* traces seldom shrink less */
    LINE_LEAST = 12, /* bytes for each record, on average, in any output that lists them */
    LINE_TYPICAL = 32
};

typedef struct {
    const Writer *writer;
    char *path;
    void *self;
} Sink;

struct Sinks {
    T2pConversion *conversion;
    Report *report; /* where the writers fail: the conversion's, or that of a trial */
    GArray *list;
    guint named; /* the first of the list, which are those of -o */
    Levels *levels;
    Carry *carry;
};

static void sink_clear(void *data)
{
    Sink *sink = data;
    sink->writer->free(sink->self);
    g_free(sink->path);
}

static Sinks *sinks_new(T2pConversion *conversion, Report *report)
{
    Sinks *sinks = g_new(Sinks, 1);
    *sinks = (Sinks){.conversion = conversion,
                     .report = report,
                     .list = g_array_new(FALSE, FALSE, sizeof(Sink))};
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
    if (report_failed(sinks->report))
        return;
    Sink sink = {.writer = writer, .self = writer->open(outputs, path, sinks->report)};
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
    Report *report = conversion->report;
    Outputs *outputs = conversion->outputs;
    Sinks *sinks = sinks_new(conversion, report);
    char **paths = options->outputs;
    if ((!paths || !*paths) && !options->info && !options->stats && !options->receive)
        paths = fallback;
    for (; paths && *paths; paths++)
        sinks_add(sinks, formats_writer(options->output_format, *paths, report), outputs, *paths);
    sinks->named = sinks->list->len;
    if (options->info)
        sinks_add(sinks, formats_writer("info", "-", report), outputs, "-");
    if (options->stats)
        sinks_add(sinks, formats_writer("stats", "-", report),
                  options->info ? conversion->second_table : outputs, "-");
    if (options->receive)
        g_array_append_vals(
            sinks->list, &(Sink){.writer = &receiver_writer, .self = receiver_new(options, report)},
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

static void write_slice(void *data, Slice *slice)
{
    const Sinks *sinks = data;
    g_autofree Record *resolved G_GNUC_UNUSED = levels_resolve(sinks->levels, slice);
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->write)
            sink_at(sinks, i)->writer->write(sink_at(sinks, i)->self, slice);
}

static void begin_round(void *data, Slice *const *slices, size_t count)
{
    carry_round(((const Sinks *)data)->carry, slices, count);
    outputs_begin_round(((const Sinks *)data)->conversion->outputs);
}

static void end_round(void *data)
{
    outputs_end_round(((const Sinks *)data)->conversion->outputs);
}

static void sinks_spread(Sinks *sinks, Sorter *records, SliceFlags flags)
{
    const T2pConversion *conversion = sinks->conversion;
    g_autoptr(Carry) carry = sinks->carry = carry_new(conversion->schema, conversion->team);
    outputs_join(conversion->outputs, conversion->team);
    sorter_spread(records, flags, write_slice, &(Meetings){begin_round, end_round}, sinks);
    outputs_part(conversion->outputs);
}

/* Unless they are `spread`, the first process takes all slices, and the others only supply them. */
static void sinks_run(Sinks *sinks, Sorter *records, SliceFlags flags, bool spread)
{
    const T2pConversion *conversion = sinks->conversion;
    if (!spread && !team_is_first(conversion->team)) {
        sorter_read(records, flags, NULL, NULL);
        return;
    }
    for (guint i = 0; i < sinks->list->len; i++)
        sink_at(sinks, i)->writer->begin(sink_at(sinks, i)->self, conversion->schema);
    g_autoptr(Levels) levels = sinks->levels = levels_new(conversion->schema);
    /* A writer whose `begin` has failed cannot take a slice. */
    bool begun = !report_failed(sinks->report);
    if (begun && spread)
        sinks_spread(sinks, records, flags);
    else if (begun)
        sorter_read(records, flags, write_slice, sinks);
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->end)
            sink_at(sinks, i)->writer->end(sink_at(sinks, i)->self);
}

static void sinks_write_all(Sinks *sinks, Sorter *records, bool may_spread)
{
    bool spread = may_spread && sinks->conversion->team->size > 1;
    for (guint i = 0; i < sinks->list->len; i++)
        spread &= sink_at(sinks, i)->writer->spreads;
    report_step(sinks->report, "writing", sorter_count(records));
    sinks_run(sinks, records,
              SLICES_LAST | (sinks->conversion->options->receive ? SLICES_SERIAL : 0), spread);
}

/* Writes the outputs of either the exact writers or the others. */
static void sinks_write_group(const Sinks *sinks, Sorter *records, bool exact)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Sink));
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks, i)->writer->exact == exact)
            g_array_append_vals(list, sink_at(sinks, i), 1);
    Sinks group = {.conversion = sinks->conversion, .report = sinks->report, .list = list};
    /* Processes can share the writing of a set of outputs only once. */
    if (list->len > 0 && !report_failed(sinks->report))
        sinks_write_all(&group, records, !exact);
}

void sinks_write(Sinks *sinks, Sorter *records, Sorter *thinned)
{
    if (thinned) {
        sinks_write_group(sinks, thinned, false);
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
    Report *report = conversion->report;
    Outputs *outputs = trial_begin(conversion->trial);
    if (!outputs)
        return 0;
    Sinks *doubles = sinks_new(conversion, trial_report(conversion->trial));
    for (guint i = 0; i < sinks->named; i++) {
        const Writer *writer = sink_at(sinks, i)->writer;
        g_autofree char *path =
            g_strdup_printf("output %u%s", i + 1, writer->suffix ? writer->suffix : "");
        sinks_add(doubles, writer, outputs, path);
    }
    report_step(report, "measuring", sorter_count(records));
    sinks_run(doubles, records, 0, false);
    sinks_free(doubles);
    return trial_end(conversion->trial);
}

uint64_t sinks_measure(Sinks *sinks, Sorter *records, uint64_t limit)
{
    for (guint i = 0; i < sinks->named; i++)
        if (lists_records(sink_at(sinks, i)->writer) && sorter_count(records) > limit / LINE_LEAST)
            return sorter_count(records) * LINE_TYPICAL;
    Team *team = sinks->conversion->team;
    if (team_is_first(team))
        return team_follow(team, sinks_try(sinks, records));
    sinks_run(sinks, records, 0, false);
    return team_follow(team, 0);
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
        if (status.st_size > VIEWABLE_MOST / (packed ? GZIP_RATIO : 1))
            report_add(sinks->conversion->report, REPORT_WARNING, &(Place){path, i, NO_OFFSET},
                       "at %" PRId64 " MB%s, this may be more than %s can load; thin it with "
                       "--max-size 300M, or cut it with --from, --to or --rows",
                       (int64_t)status.st_size / MB, packed ? " compressed" : "",
                       viewer_of(sink->writer));
    }
}
