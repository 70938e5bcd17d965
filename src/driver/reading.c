#include "driver/reading.h"

#include "driver/registry.h"
#include "driver/shards.h"

struct Reading {
    T2pConversion *conversion;
    GPtrArray *formats; /* OpenReaders, in the order of the registry */
};

static const Reader *reader_of(const GPtrArray *inputs, guint index)
{
    return ((const Input *)inputs->pdata[index])->format;
}

/* What came through a pipe or out of an archive exists only in the root process. */
static bool can_share(const GPtrArray *inputs, const T2pOptions *options)
{
    for (guint i = 0; i < inputs->len; i++) {
        const Reader *reader = reader_of(inputs, i);
        const Input *input = inputs->pdata[i];
        if (input->spool >= 0 || input->archive ||
            (reader->needs_one_process && reader->needs_one_process(options)))
            return false;
    }
    return !(registry_requested_needs(options) & NEEDS_ONE_PROCESS);
}

typedef struct {
    GPtrArray **inputs;
    FileTree *files;
} SharedInputs;

static void serialize_inputs(void *data, Serializer *serializer)
{
    const SharedInputs *shared = data;
    if (serializer->unpacking)
        *shared->inputs = g_ptr_array_new();
    GPtrArray *inputs = *shared->inputs;
    inputs_serialize(inputs, shared->files, serializer);
    for (guint i = 0; i < inputs->len; i++) {
        const char *name = serializer->unpacking ? NULL : reader_of(inputs, i)->name;
        ((Input *)inputs->pdata[i])->format =
            registry_reader(serialize_string(serializer, name), NULL);
    }
}

bool reading_share_inputs(T2pConversion *conversion, GPtrArray **inputs, Comm *comm)
{
    SharedInputs shared = {.inputs = inputs, .files = conversion->files};
    return comm_bcast_u64(comm, *inputs && can_share(*inputs, &conversion->options)) &&
           comm_bcast(comm, serialize_inputs, &shared);
}

static void open_reader_free(void *data)
{
    OpenReader *format = data;
    if (format->self)
        format->reader->close(format->self);
    work_scheduler_clear(&format->context.scheduler);
    g_array_unref(format->shards.items);
    g_ptr_array_unref(format->inputs);
    g_free(format);
}

static void add_format(Reading *reading, const Reader *reader, const GPtrArray *inputs,
                       WriterNeeds needs)
{
    T2pConversion *conversion = reading->conversion;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < inputs->len; i++)
        if (reader_of(inputs, i) == reader)
            g_ptr_array_add(own, inputs->pdata[i]);
    if (own->len == 0)
        return;
    OpenReader *format = g_new(OpenReader, 1);
    *format =
        (OpenReader){.reader = reader,
                     .inputs = g_ptr_array_ref(own),
                     .shards = {.items = g_array_new(FALSE, FALSE, sizeof(WorkItem))},
                     .context = {.options = &conversion->options,
                                 .diag = conversion->diag,
                                 .schema = conversion->schema,
                                 .files = conversion->files,
                                 .thread_pool = conversion->thread_pool,
                                 .store = conversion->store,
                                 .wants_channels = needs & NEEDS_CHANNELS,
                                 .wants_tasks = needs & NEEDS_TASKS,
                                 .raw = needs & NEEDS_RAW_EVENTS ? conversion->raw : NULL,
                                 .side_tables = conversion->side_tables,
                                 .mixed = own->len < inputs->len,
                                 .first_task_scope = reading->formats->len * TASK_SCOPES_PER_READER,
                                 .scheduler = {.comm = conversion->comm,
                                               .thread_pool = conversion->thread_pool}}};
    g_ptr_array_add(reading->formats, format);
}

static void open_format(OpenReader *format)
{
    const Reader *reader = format->reader;
    Diagnostics *diag = format->context.diag;
    const char *path = ((const Input *)format->inputs->pdata[0])->path;
    if (reader->lacks)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: this build cannot read %s; build trace2paje with %s",
                  path, reader->description, reader->lacks);
    else if (format->context.raw && !reader->list_raw_shards)
        diag_fail(diag, T2P_ERROR_FAILED, "%s: --dump does not list %s; write a .csv file instead",
                  path, reader->description);
    if (!diag_failed(diag))
        format->self = reader->open(&format->context, format->inputs, &format->first_time);
    g_assert(format->self || diag_failed(diag));
}

static void check_side_tables(const T2pConversion *conversion, const Input *input)
{
    for (guint i = 0; i < conversion->side_tables->len; i++) {
        const SideTable *table = conversion->side_tables->pdata[i];
        if (!table->claimed && table->missing)
            diag_fail(conversion->diag, T2P_ERROR_FAILED, "%s: %s", input->path, table->missing);
    }
}

Reading *reading_open(T2pConversion *conversion, const GPtrArray *inputs, WriterNeeds needs)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.conversion = conversion,
                         .formats = g_ptr_array_new_with_free_func(open_reader_free)};
    for (const Reader *const *reader = registry_readers; *reader; reader++)
        add_format(reading, *reader, inputs, needs);

    OpenReader **formats = (OpenReader **)reading->formats->pdata;
    int64_t earliest = INT64_MAX;
    for (guint i = 0; i < reading->formats->len; i++) {
        open_format(formats[i]);
        earliest = MIN(earliest, formats[i]->first_time);
    }
    /* Each format starts at 0, unless --clock raw says that they were recorded on one clock. */
    bool one_clock = conversion->options.clock == T2P_CLOCK_RAW;
    for (guint i = 0; i < reading->formats->len && !diag_failed(conversion->diag); i++) {
        OpenReader *format = formats[i];
        int64_t origin = one_clock ? earliest : format->first_time;
        if (format->context.raw)
            format->reader->list_raw_shards(format->self, origin, &format->shards);
        else
            format->reader->list_shards(format->self, origin, &format->shards);
    }
    check_side_tables(conversion, inputs->pdata[0]);
    return reading;
}

bool reading_renames_rows(const Reading *reading)
{
    bool renames = false;
    for (guint i = 0; i < reading->formats->len; i++)
        renames |= ((const OpenReader *)reading->formats->pdata[i])->reader->renames;
    return renames;
}

void reading_run(Reading *reading)
{
    for (guint i = 0; i < reading->formats->len && !diag_failed(reading->conversion->diag); i++)
        shards_run(reading->formats->pdata[i], reading->conversion->records);
}

void reading_free(Reading *reading)
{
    g_ptr_array_unref(reading->formats);
    g_free(reading);
}
