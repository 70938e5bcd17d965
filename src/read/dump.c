#include "read/dump.h"

#include "model/row_filter.h"
#include "model/window.h"
#include "util/lock.h"
#include "util/text_pool.h"

typedef struct {
    const Text *name; /* between tabs */
    DumpFormat format;
    const void *data;
    bool wanted;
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
    GPtrArray *names; /* of the streams */
    Window window;
    pthread_mutex_t mutex;
    int64_t last; /* the latest time that the sieve has seen, or -1 */
};

static void kept_clear(void *data)
{
    Kept *kept = data;
    kept->free_data(kept->data);
}

static void dump_filter_block(void *data, RunWriter *run_writer)
{
    Dump *dump = data;
    const Record *end = (const Record *)run_writer->next;
    char *kept = run_writer->start;
    int64_t last = 0;
    for (Record *record = (Record *)run_writer->start, *next; record < end; record = next) {
        next = record_next(record);
        last = MAX(last, record->key);
        if (window_holds(&dump->window, record->key) &&
            g_array_index(dump->streams, DumpStream, record->track).wanted) {
            record->key -= dump->window.shift;
            kept = record_move(kept, record);
        }
    }
    run_writer->next = kept;
    LOCK(&dump->mutex);
    dump->last = MAX(dump->last, last);
}

Dump *dump_new(T2pConversion *conversion)
{
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){.conversion = conversion,
                   .output = outputs_open(conversion->outputs, "-", NULL),
                   .pool = text_pool_new(),
                   .streams = g_array_new(FALSE, FALSE, sizeof(DumpStream)),
                   .kept = g_array_new(FALSE, FALSE, sizeof(Kept)),
                   .heading = g_string_new(NULL),
                   .names = g_ptr_array_new_with_free_func(g_free),
                   .window = window_early(conversion->options),
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .last = -1};
    if (row_filter_is_set(conversion->options) || window_is_wanted(conversion->options))
        sorter_set_filter(conversion->records, dump_filter_block, dump);
    g_array_set_clear_func(dump->kept, kept_clear);
    return dump;
}

void dump_free(Dump *dump)
{
    text_pool_free(dump->pool);
    g_array_unref(dump->streams);
    g_array_unref(dump->kept);
    g_string_free(dump->heading, TRUE);
    g_ptr_array_unref(dump->names);
    g_free(dump);
}

uint32_t dump_add_stream(Dump *dump, const char *name, DumpFormat format, const void *data)
{
    DumpStream stream = {.name = text_pool_printf(dump->pool, "\t%s\t", name),
                         .format = format,
                         .data = data,
                         .wanted = row_filter_keeps_name(dump->conversion->options, name)};
    g_ptr_array_add(dump->names, g_strdup(name));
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
    g_array_append_vals(dump->kept, &(Kept){.data = data, .free_data = free_data}, 1);
}

bool dump_wants_thread(const Dump *dump, int64_t tid)
{
    return row_filter_keeps_thread(dump->conversion->options, tid);
}

static void dump_batch(void *data, Batch *batch)
{
    const Dump *dump = data;
    GString *out = batch->text;
    TimeCache time_cache = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        const DumpStream *stream = &g_array_index(dump->streams, DumpStream, record->track);
        char *p = text_reserve(out, NUMBER_ROOM + stream->name->length);
        text_commit(out, put_text(put_ms(p, &time_cache, record->key), stream->name));
        stream->format(stream->data, record, out);
        output_drain(dump->output, batch->index, g_string_append_c(out, '\n'));
    }
    output_write(dump->output, batch->index, out);
}

void dump_write(Dump *dump, const char *path)
{
    T2pConversion *conversion = dump->conversion;
    const T2pOptions *options = conversion->options;
    row_filter_check_names(options, dump->names, path, conversion->diag);
    if (options->tid_count > 0 && dump->last < 0)
        diag_fail(conversion->diag, T2P_ERROR_FAILED,
                  "%s: no event is of a thread that --tid names", path);
    dump->window = window_of(options, MAX(dump->last, 0), path, conversion->diag);
    if (window_is_late(options))
        sorter_refilter(conversion->records);
    diag_step(conversion->diag, "writing", sorter_finish(conversion->records));
    if (!diag_check(conversion->diag))
        return;
    dump_comment(dump, "time (ms)\tstream\tevent\tfields");
    output_append(dump->output, dump->heading);
    sorter_read(conversion->records, BATCHES_LAST, dump_batch, dump);
}
