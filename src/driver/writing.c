#include "driver/writing.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "dist/prefix_state.h"
#include "driver/registry.h"
#include "model/window.h"
#include "pass/counter_sums.h"
#include "pass/depths.h"
#include "util/memory.h"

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
    bool named;           /* by -o */
    Outputs *own_outputs; /* or NULL: see open_requested() */
} Sink;

struct Sinks {
    T2pConversion *conversion;
    WriteContext context; /* in a dry run, it has that run's diagnostics and outputs */
    GPtrArray *list;
};

/* One reading of the records, for some of the sinks. */
typedef struct {
    Pass pass; /* the last in `chain`: it calls the writers */
    const Sinks *sinks;
    GPtrArray *list; /* of the sinks that take part */
    GPtrArray *chain;
    PrefixState *prefix_state;
} WritePass;

static void sink_free(void *data)
{
    Sink *sink = data;
    if (sink->self)
        sink->writer->free(sink->self);
    g_clear_pointer(&sink->own_outputs, outputs_free);
    g_free(sink->path);
    g_free(sink);
}

static Sinks *sinks_new(T2pConversion *conversion, Diagnostics *diag, Outputs *outputs)
{
    Sinks *sinks = g_new(Sinks, 1);
    *sinks = (Sinks){.conversion = conversion,
                     .context = {.options = &conversion->options,
                                 .diag = diag,
                                 .outputs = outputs,
                                 .thread_pool = conversion->thread_pool,
                                 .store = conversion->store,
                                 .raw = conversion->raw,
                                 .side_tables = conversion->side_tables},
                     .list = g_ptr_array_new_with_free_func(sink_free)};
    return sinks;
}

void sinks_free(Sinks *sinks)
{
    thread_pool_wait(sinks->context.thread_pool);
    g_ptr_array_unref(sinks->list);
    g_free(sinks);
}

static void sinks_add(Sinks *sinks, Sink wanted, const char *path)
{
    Sink *sink = memory_copy(&wanted, sizeof wanted);
    WriteContext context = sinks->context;
    context.outputs = sink->own_outputs ? sink->own_outputs : context.outputs;
    sink->path = g_strdup(path);
    sink->self = diag_failed(context.diag) ? NULL : sink->writer->open(&context, path);
    if (sink->self)
        g_ptr_array_add(sinks->list, sink);
    else
        sink_free(sink);
}

/* Several tables may follow one another on standard output. One set of Outputs refuses to open a
 * path twice, so each table after the first gets a set of its own. */
static void open_requested(Sinks *sinks)
{
    const T2pConversion *conversion = sinks->conversion;
    bool printing = false;
    for (const Writer *const *writer = registry_writers; *writer; writer++) {
        if (!writer_is_requested(*writer, &conversion->options))
            continue;
        Sink sink = {.writer = *writer};
        if (printing && !sink.writer->is_extra) {
            sink.own_outputs = outputs_new(conversion->diag, NULL, conversion->files);
            outputs_set_transport(sink.own_outputs, conversion->transport);
        }
        printing |= !sink.writer->is_extra;
        sinks_add(sinks, sink, "-");
    }
}

Sinks *sinks_open(T2pConversion *conversion)
{
    static char *default_paths[] = {"paje.trace", NULL};
    const T2pOptions *options = &conversion->options;
    Sinks *sinks = sinks_new(conversion, conversion->diag, conversion->outputs);
    bool has_output = options->outputs && *options->outputs;
    for (const Writer *const *writer = registry_writers; *writer; writer++)
        has_output |= writer_is_requested(*writer, options) && !(*writer)->is_extra;
    for (char **path = has_output ? options->outputs : default_paths; path && *path; path++) {
        const Writer *writer = registry_writer(options->output_format, *path, conversion->diag);
        sinks_add(sinks, (Sink){.writer = writer, .named = true}, *path);
    }
    open_requested(sinks);
    return sinks;
}

static const Sink *sink_at(const GPtrArray *list, guint index)
{
    return list->pdata[index];
}

static WriterNeeds needs_of(const GPtrArray *list)
{
    WriterNeeds needs = 0;
    for (guint i = 0; i < list->len; i++)
        needs |= sink_at(list, i)->writer->needs;
    return needs;
}

WriterNeeds sinks_needs(const Sinks *sinks)
{
    return needs_of(sinks->list);
}

bool sinks_need_records(const Sinks *sinks)
{
    bool needed = false;
    for (guint i = 0; i < sinks->list->len; i++)
        needed |= sink_at(sinks->list, i)->writer->write != NULL;
    return needed;
}

bool sinks_want_thinning(const Sinks *sinks)
{
    const T2pOptions *options = sinks->context.options;
    bool applies = false;
    for (guint i = 0; i < sinks->list->len; i++)
        applies |= !(sink_at(sinks->list, i)->writer->needs & NEEDS_ALL_RECORDS);
    return applies && (options->max_size || time_is_set(options->min_duration));
}

static void *write_batch(Pass *pass, Batch *batch)
{
    const GPtrArray *list = ((const WritePass *)pass)->list;
    for (guint i = 0; i < list->len; i++)
        if (sink_at(list, i)->writer->write)
            sink_at(list, i)->writer->write(sink_at(list, i)->self, batch);
    return NULL;
}

static void end_writers(Pass *pass)
{
    const GPtrArray *list = ((const WritePass *)pass)->list;
    for (guint i = 0; i < list->len; i++)
        if (sink_at(list, i)->writer->end)
            sink_at(list, i)->writer->end(sink_at(list, i)->self);
}

static void visit_batch(void *data, SortedBatch *batch)
{
    pass_chain_visit(((const WritePass *)data)->chain, batch);
}

static void begin_round(void *data, SortedBatch *const *batches, size_t count)
{
    const WritePass *self = data;
    prefix_state_round(self->prefix_state, batches, count, pass_chain_resume_track, self->chain);
    outputs_begin_round(self->sinks->context.outputs);
}

static void end_round(void *data)
{
    outputs_end_round(((const WritePass *)data)->sinks->context.outputs);
}

static void read_distributed(WritePass *self, Sorter *records, BatchFlags flags)
{
    const T2pConversion *conversion = self->sinks->conversion;
    g_autoptr(PrefixState) prefix_state = prefix_state_new(conversion->schema, conversion->comm);
    self->prefix_state = prefix_state;
    outputs_join(conversion->outputs, conversion->comm);
    sorter_read_distributed(records, flags, visit_batch,
                            &(RoundHooks){.before = begin_round, .after = end_round}, self);
    outputs_part(conversion->outputs);
}

/* Unless the writing is `distributed`, the root process takes all batches, and the others only
 * supply their records. */
static void run_writers(const Sinks *sinks, GPtrArray *list, Sorter *records, BatchFlags flags,
                        bool distributed)
{
    static const PassClass class = {
        .visit = write_batch, .finish = end_writers, .free = (void (*)(Pass *))g_free};
    const Schema *schema = sinks->conversion->schema;
    if (!distributed && !comm_is_root(sinks->conversion->comm)) {
        sorter_read(records, flags, NULL, NULL);
        return;
    }
    for (guint i = 0; i < list->len; i++)
        sink_at(list, i)->writer->begin(sink_at(list, i)->self, schema);

    g_autoptr(GPtrArray) chain = pass_chain_new();
    WritePass *self = g_new(WritePass, 1);
    *self =
        (WritePass){.pass = pass_of_class(&class), .sinks = sinks, .list = list, .chain = chain};
    pass_chain_add(chain, counter_sums_new(schema));
    pass_chain_add(chain, needs_of(list) & NEEDS_DEPTHS ? depths_new(schema) : NULL);
    pass_chain_add(chain, &self->pass);
    bool begun = !diag_failed(sinks->context.diag);
    if (begun && distributed)
        read_distributed(self, records, flags);
    else if (begun)
        sorter_read(records, flags, visit_batch, self);
    pass_chain_finish(chain);
}

static void write_outputs(const Sinks *sinks, GPtrArray *list, Sorter *records, bool may_distribute)
{
    if (list->len == 0 || diag_failed(sinks->context.diag))
        return;
    WriterNeeds needs = needs_of(list);
    bool distributed =
        may_distribute && sinks->conversion->comm->size > 1 && !(needs & NEEDS_ALL_BATCHES);
    diag_step(sinks->context.diag, "writing", sorter_count(records));
    run_writers(sinks, list, records,
                BATCHES_LAST | (needs & NEEDS_MAIN_THREAD ? BATCHES_SERIAL : 0), distributed);
}

void sinks_write(Sinks *sinks, Sorter *records, Sorter *thinned)
{
    g_autoptr(GPtrArray) exact = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < sinks->list->len; i++) {
        bool apart = thinned && sink_at(sinks->list, i)->writer->needs & NEEDS_ALL_RECORDS;
        g_ptr_array_add(apart ? exact : others, sinks->list->pdata[i]);
    }
    /* The processes can share the writing of a set of outputs only once. */
    write_outputs(sinks, others, thinned ? thinned : records, true);
    write_outputs(sinks, exact, records, false);
}

/* Writes the outputs of -o to a temporary directory, and returns the size of the largest. */
static uint64_t dry_run(const Sinks *sinks, Sorter *records)
{
    T2pConversion *conversion = sinks->conversion;
    Outputs *outputs = dry_run_begin(conversion->dry_run);
    if (!outputs)
        return 0;
    Sinks *copies = sinks_new(conversion, dry_run_diag(conversion->dry_run), outputs);
    for (guint i = 0; i < sinks->list->len && sink_at(sinks->list, i)->named; i++) {
        const Writer *writer = sink_at(sinks->list, i)->writer;
        g_autofree char *path =
            g_strdup_printf("output %u%s", i + 1, writer->suffix ? writer->suffix : "");
        sinks_add(copies, (Sink){.writer = writer}, path);
    }
    diag_step(conversion->diag, "measuring", sorter_count(records));
    run_writers(copies, copies->list, records, 0, false);
    sinks_free(copies);
    return dry_run_end(conversion->dry_run);
}

uint64_t sinks_measure(Sinks *sinks, Sorter *records, uint64_t limit)
{
    for (guint i = 0; i < sinks->list->len; i++)
        if (sink_at(sinks->list, i)->writer->lists_records &&
            sorter_count(records) > limit / LINE_MIN)
            return sorter_count(records) * LINE_TYPICAL;
    Comm *comm = sinks->conversion->comm;
    if (comm_is_root(comm))
        return comm_bcast_u64(comm, dry_run(sinks, records));
    sorter_read(records, 0, NULL, NULL);
    return comm_bcast_u64(comm, 0);
}

void sinks_check_sizes(const Sinks *sinks)
{
    for (guint i = 0; i < sinks->list->len && !sinks->context.options->max_size; i++) {
        const Sink *sink = sink_at(sinks->list, i);
        if (!sink->writer->viewer || path_is_descriptor(sink->path))
            continue;
        g_autofree char *path = outputs_locate(sinks->context.outputs, sink->path);
        struct stat status;
        bool packed = path_has_suffix(path, ".gz");
        if (stat(path, &status) == 0 && status.st_size > VIEWABLE_MAX / (packed ? GZIP_RATIO : 1))
            diag_add(sinks->context.diag, DIAG_WARNING,
                     &(Location){.path = path, .order = i, .offset = NO_OFFSET},
                     "at %" PRId64 " MB%s, this may be more than %s can load; thin it with "
                     "--max-size 300M, or cut it with --from, --to or --rows",
                     (int64_t)status.st_size / MB, packed ? " compressed" : "",
                     sink->writer->viewer);
    }
}
