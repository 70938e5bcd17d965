#include "driver/reading.h"

#include "driver/registry.h"
#include "model/row_filter.h"

static GPtrArray *inputs_of(const GPtrArray *inputs, const Reader *reader)
{
    GPtrArray *own = g_ptr_array_new();
    for (guint i = 0; i < inputs->len; i++)
        if (((const Input *)inputs->pdata[i])->format == reader)
            g_ptr_array_add(own, inputs->pdata[i]);
    return own;
}

static bool inputs_have(const GPtrArray *inputs, const Reader *reader)
{
    g_autoptr(GPtrArray) own = inputs_of(inputs, reader);
    return own->len > 0;
}

bool inputs_rename_rows(const GPtrArray *inputs)
{
    bool renames = false;
    for (guint i = 0; i < inputs->len; i++)
        renames |= ((const Reader *)((const Input *)inputs->pdata[i])->format)->renames;
    return renames;
}

/* Side files, dumps and breakdowns need all shards in one place, and so does probing. */
static bool inputs_are_distributed(const GPtrArray *inputs, const T2pOptions *options)
{
    const Input *first = inputs->pdata[0];
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        if (input->spool >= 0 || input->archive || !((const Reader *)input->format)->distributed ||
            (options->clock == T2P_CLOCK_RAW && input->format != first->format))
            return false;
    }
    return !options->side_files && !options->starpu.number_events && !options->dump &&
           !options->breakdown;
}

typedef struct {
    GPtrArray **inputs;
    FileTree *tree;
} SharedInputs;

static void serialize_inputs(void *data, Serializer *serializer)
{
    const SharedInputs *shared = data;
    if (serializer->unpacking)
        *shared->inputs = g_ptr_array_new();
    GPtrArray *inputs = *shared->inputs;
    inputs_serialize(inputs, shared->tree, serializer);
    for (guint i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];
        const char *format = serialize_string(
            serializer, serializer->unpacking ? NULL : ((const Reader *)input->format)->name);
        input->format = formats_reader(format, NULL);
    }
}

bool inputs_share(GPtrArray **inputs, FileTree *tree, const T2pOptions *options, Comm *comm)
{
    return comm_bcast_u64(comm, *inputs && inputs_are_distributed(*inputs, options)) &&
           comm_bcast(comm, serialize_inputs, &(SharedInputs){.inputs = inputs, .tree = tree});
}

bool conversion_set_origin(T2pConversion *conversion, int64_t *origin)
{
    if (conversion->origin_is != ORIGIN_OWN)
        *origin = conversion->origin = MIN(conversion->origin, *origin);
    return conversion->origin_is != ORIGIN_PROBED && !diag_failed(conversion->diag);
}

/* --strict vouches for the whole input. */
Window conversion_window(const T2pConversion *conversion)
{
    return conversion->options->strict ? WINDOW_ALL : window_early(conversion->options);
}

bool conversion_keeps(const T2pConversion *conversion, const Container *container)
{
    return conversion->options->strict || row_filter_keeps(conversion->options, container);
}

void conversion_refuse_side_files(T2pConversion *conversion, const Input *input)
{
    if (conversion->options->side_files)
        diag_fail(conversion->diag, T2P_ERROR_FAILED,
                  "%s: side files are made from StarPU traces, and this is none", input->path);
}

static void read_format(T2pConversion *conversion, const Reader *reader, const GPtrArray *inputs,
                        Dump *dump)
{
    if (reader->lacks)
        diag_fail(conversion->diag, T2P_ERROR_FAILED,
                  "%s: this build cannot read %s; build trace2paje with %s",
                  ((const Input *)inputs->pdata[0])->path, reader->description, reader->lacks);
    else if (dump)
        reader->dump(conversion, inputs, dump);
    else
        reader->read(conversion, inputs);
}

/* Runs a reader until it tells its origin. It will repeat its warnings in the real run. */
static void probe(T2pConversion *conversion, const Reader *reader, const GPtrArray *inputs,
                  Dump *dump)
{
    T2pOptions options = *conversion->options;
    options.side_files = NULL;
    options.starpu.number_events = FALSE;
    T2pConversion scratch = *conversion;
    scratch.options = &options;
    scratch.diag = diag_new(false);
    scratch.origin_is = ORIGIN_PROBED;
    read_format(&scratch, reader, inputs, dump);
    conversion->origin = scratch.origin;
    diag_take_failure(conversion->diag, scratch.diag);
    diag_free(scratch.diag);
}

void read_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    if (!inputs_have(inputs, &fxt_reader))
        conversion_refuse_side_files(conversion, inputs->pdata[0]);
    for (guint i = 1; i < inputs->len; i++)
        conversion->mixed |=
            ((const Input *)inputs->pdata[i])->format != ((const Input *)inputs->pdata[0])->format;
    bool raw = conversion->options->clock == T2P_CLOCK_RAW;
    conversion->origin = INT64_MAX;
    for (const Reader *const *reader = readers; raw && conversion->mixed && *reader; reader++) {
        g_autoptr(GPtrArray) own = inputs_of(inputs, *reader);
        if (own->len == 0 || diag_failed(conversion->diag))
            continue;
        probe(conversion, *reader, own, dump);
        conversion->origin_is = ORIGIN_SHARED;
    }
    for (const Reader *const *reader = readers; *reader; reader++) {
        g_autoptr(GPtrArray) own = inputs_of(inputs, *reader);
        if (own->len > 0 && !diag_failed(conversion->diag))
            read_format(conversion, *reader, own, dump);
    }
}
