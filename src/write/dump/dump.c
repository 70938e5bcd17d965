/* --dump: the raw events of all inputs, in time order, one on each line. */
#include "util/text_pool.h"
#include "write/writer.h"

typedef struct {
    Output *output;
    RawStreams *raw;
    TextPool *pool;
    const Text **names; /* by stream, between tabs */
} Dump;

static bool dump_requested(const T2pOptions *options)
{
    return options->dump;
}

static void *dump_open(const WriteContext *context, const char *path)
{
    Output *output = outputs_open(context->outputs, path, NULL);
    if (!output)
        return NULL;
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){.output = output, .raw = context->raw, .pool = text_pool_new()};
    return dump;
}

static void dump_free(void *self)
{
    Dump *dump = self;
    text_pool_free(dump->pool);
    g_free(dump->names);
    g_free(dump);
}

static void dump_begin(void *self, const Schema *schema G_GNUC_UNUSED)
{
    Dump *dump = self;
    const GPtrArray *names = dump->raw->names;
    dump->names = g_new(const Text *, names->len);
    for (guint i = 0; i < names->len; i++)
        dump->names[i] = text_pool_printf(dump->pool, "\t%s\t", (const char *)names->pdata[i]);
    raw_streams_comment(dump->raw, "time (ms)\tstream\tevent\tfields");
    output_append(dump->output, dump->raw->heading);
}

static void dump_write(const void *self, const Batch *batch)
{
    const Dump *dump = self;
    GString *out = g_string_truncate(batch->text, 0);
    TimeCache time_cache = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        const RawStream *stream = &g_array_index(dump->raw->streams, RawStream, record->track);
        const Text *name = dump->names[record->track];
        char *p = text_reserve(out, NUMBER_ROOM + name->length);
        text_commit(out, put_text(put_ms(p, &time_cache, record->key), name));
        stream->format(stream->data, record, out);
        output_drain(dump->output, batch->index, g_string_append_c(out, '\n'));
    }
    output_write(dump->output, batch->index, out);
}

const Writer dump_writer = {.requested = dump_requested,
                            .open = dump_open,
                            .begin = dump_begin,
                            .write = dump_write,
                            .free = dump_free,
                            .needs = NEEDS_RAW_EVENTS | NEEDS_ONE_PROCESS};
