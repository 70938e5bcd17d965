#include "read/dump.h"

#include "base/pool.h"

typedef struct {
    const Text *name; /* between tabs */
    DumpFormat format;
    const void *data;
} DumpStream;

typedef struct {
    void *data;
    GDestroyNotify free_data;
} Kept;

struct Dump {
    T2pConversion *conversion;
    Output *output;
    TextPool *pool;
    GArray *streams, *kept;
    GString *heading;
};

static void kept_clear(void *data)
{
    Kept *kept = data;
    kept->free_data(kept->data);
}

Dump *dump_new(T2pConversion *conversion)
{
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){conversion,
                   outputs_open(conversion->outputs, "-"),
                   pool_new(),
                   g_array_new(FALSE, FALSE, sizeof(DumpStream)),
                   g_array_new(FALSE, FALSE, sizeof(Kept)),
                   g_string_new(NULL)};
    g_array_set_clear_func(dump->kept, kept_clear);
    return dump;
}

void dump_free(Dump *dump)
{
    pool_free(dump->pool);
    g_array_unref(dump->streams);
    g_array_unref(dump->kept);
    g_string_free(dump->heading, TRUE);
    g_free(dump);
}

uint32_t dump_add_stream(Dump *dump, const char *name, DumpFormat format, const void *data)
{
    DumpStream stream = {pool_printf(dump->pool, "\t%s\t", name), format, data};
    return g_array_append_val(dump->streams, stream)->len - 1;
}

void dump_comment(Dump *dump, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(dump->heading, "# "), format, arguments);
    va_end(arguments);
    g_string_append_c(dump->heading, '\n');
}

void dump_keep(Dump *dump, void *data, GDestroyNotify free_data)
{
    g_array_append_vals(dump->kept, &(Kept){data, free_data}, 1);
}

bool dump_wants_thread(const Dump *dump, int64_t tid)
{
    const T2pOptions *options = dump->conversion->options;
    for (size_t i = 0; i < options->tid_count; i++)
        if (options->tids[i] == tid)
            return true;
    return options->tid_count == 0;
}

static void dump_slice(void *data, Slice *slice)
{
    const Dump *dump = data;
    GString *out = slice->text;
    Stamp stamp = {0};
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice->records[i];
        const DumpStream *stream = &g_array_index(dump->streams, DumpStream, record->track);
        char *p = text_reserve(out, NUMBER_ROOM + stream->name->length);
        text_commit(out, put_text(put_ms(p, &stamp, record->key), stream->name));
        stream->format(stream->data, record, out);
        g_string_append_c(out, '\n');
    }
    output_write(dump->output, slice->index, out);
}

void dump_write(Dump *dump)
{
    T2pConversion *conversion = dump->conversion;
    report_step(conversion->report, "writing", sorter_finish(conversion->records));
    if (!report_check(conversion->report))
        return;
    dump_comment(dump, "time (ms)\tstream\tevent\tfields");
    output_append(dump->output, dump->heading);
    sorter_read(conversion->records, SLICES_LAST, dump_slice, dump);
}
