#include "read/dump.h"

#include "base/lock.h"
#include "base/pool.h"
#include "select/rows.h"
#include "select/window.h"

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

static void dump_sift(void *data, Lane *lane)
{
    Dump *dump = data;
    const Record *end = (const Record *)lane->next;
    char *kept = lane->start;
    int64_t last = 0;
    for (Record *record = (Record *)lane->start, *next; record < end; record = next) {
        next = record_next(record);
        last = MAX(last, record->key);
        if (window_holds(&dump->window, record->key) &&
            g_array_index(dump->streams, DumpStream, record->track).wanted) {
            record->key -= dump->window.shift;
            kept = record_move(kept, record);
        }
    }
    lane->next = kept;
    LOCK(&dump->mutex);
    dump->last = MAX(dump->last, last);
}

Dump *dump_new(T2pConversion *conversion)
{
    Dump *dump = g_new(Dump, 1);
    *dump = (Dump){conversion,
                   outputs_open(conversion->outputs, "-", NULL),
                   pool_new(),
                   g_array_new(FALSE, FALSE, sizeof(DumpStream)),
                   g_array_new(FALSE, FALSE, sizeof(Kept)),
                   g_string_new(NULL),
                   g_ptr_array_new_with_free_func(g_free),
                   window_early(conversion->options),
                   PTHREAD_MUTEX_INITIALIZER,
                   -1};
    if (rows_are_chosen(conversion->options) || window_is_wanted(conversion->options))
        sorter_set_sieve(conversion->records, dump_sift, dump);
    g_array_set_clear_func(dump->kept, kept_clear);
    return dump;
}

void dump_free(Dump *dump)
{
    pool_free(dump->pool);
    g_array_unref(dump->streams);
    g_array_unref(dump->kept);
    g_string_free(dump->heading, TRUE);
    g_ptr_array_unref(dump->names);
    g_free(dump);
}

uint32_t dump_add_stream(Dump *dump, const char *name, DumpFormat format, const void *data)
{
    DumpStream stream = {pool_printf(dump->pool, "\t%s\t", name), format, data,
                         rows_want_name(dump->conversion->options, name)};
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
    g_array_append_vals(dump->kept, &(Kept){data, free_data}, 1);
}

bool dump_wants_thread(const Dump *dump, int64_t tid)
{
    return rows_want_thread(dump->conversion->options, tid);
}

static void dump_slice(void *data, Slice *slice)
{
    const Dump *dump = data;
    GString *out = slice->text;
    Stamp stamp = {0};
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice_record(slice, i);
        const DumpStream *stream = &g_array_index(dump->streams, DumpStream, record->track);
        char *p = text_reserve(out, NUMBER_ROOM + stream->name->length);
        text_commit(out, put_text(put_ms(p, &stamp, record->key), stream->name));
        stream->format(stream->data, record, out);
        output_drain(dump->output, slice->index, g_string_append_c(out, '\n'));
    }
    output_write(dump->output, slice->index, out);
}

void dump_write(Dump *dump, const char *path)
{
    T2pConversion *conversion = dump->conversion;
    const T2pOptions *options = conversion->options;
    rows_check_names(options, dump->names, path, conversion->report);
    if (options->tid_count > 0 && dump->last < 0)
        report_fail(conversion->report, T2P_ERROR_FAILED,
                    "%s: no event is of a thread that --tid names", path);
    dump->window = window_of(options, MAX(dump->last, 0), path, conversion->report);
    if (window_is_late(options))
        sorter_sift(conversion->records);
    report_step(conversion->report, "writing", sorter_finish(conversion->records));
    if (!report_check(conversion->report))
        return;
    dump_comment(dump, "time (ms)\tstream\tevent\tfields");
    output_append(dump->output, dump->heading);
    sorter_read(conversion->records, SLICES_LAST, dump_slice, dump);
}
