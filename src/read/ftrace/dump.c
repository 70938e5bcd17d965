/* The record of an event has its bytes as data and their count as its value. That of a gap has no
 * value, the time when it ends as its number, and the count of lost events as data. */
#include "read/ftrace/dump.h"

#include "read/ftrace/describe.h"
#include "read/ftrace/merge.h"

enum { EVENT_MAX = RECORD_MAX_WORDS * sizeof(uint64_t) };

typedef struct {
    DatFile *file;
    ThreadPool *thread_pool;
    const Dump *dump;
    RunWriter *run_writer;
    uint32_t first_stream;
    int64_t origin;
} Listing;

static void gather(void *data, size_t index)
{
    const Listing *listing = (const Listing *)data + index;
    const DatStream *streams = (const DatStream *)(void *)listing->file->streams->data;
    DatMerge merge;
    dat_merge_init(&merge, listing->file, listing->thread_pool, listing->origin);
    for (const DatEvent *event; (event = dat_merge_next(&merge));) {
        uint32_t stream = listing->first_stream + (uint32_t)(event->stream - streams);
        if (!event->data.bytes) {
            Record *record = run_writer_append(listing->run_writer, 1, event->time, RECORD_RAW,
                                               stream, 0, event->resumed);
            record->data[0] = event->lost;
            continue;
        }
        if (!dump_wants_thread(listing->dump, dat_event_pid(&event->data)))
            continue;
        size_t size = MIN(event->data.size, EVENT_MAX);
        if (size < event->data.size) {
            Location location = dat_merge_place(&merge);
            diag_add(listing->file->source.diag, DIAG_WARNING, &location,
                     "only the first %d bytes of an event are listed", EVENT_MAX);
        }
        Record *record = run_writer_append(listing->run_writer, record_words(size), event->time,
                                           RECORD_RAW, stream, (uint32_t)size, 0);
        memcpy(record->data, event->data.bytes, size);
    }
    dat_merge_clear(&merge);
    run_writer_close(listing->run_writer);
}

static void format_gap(const Record *record, GString *out)
{
    char *p = put_string(text_reserve(out, (size_t)3 * NUMBER_ROOM), "lost_events");
    if (record->data[0])
        p = put_unsigned(put_string(p, "\tcount="), record->data[0]);
    if (record->number != DAT_NEVER)
        p = put_fixed(put_string(p, "\tuntil="), record->number, MS_DECIMALS);
    text_commit(out, p);
}

static void format_event(const void *data, const Record *record, GString *out)
{
    const DatFile *file = data;
    if (record->value == 0) {
        format_gap(record, out);
        return;
    }
    DatBytes event = {.bytes = (const uint8_t *)record->data,
                      .size = record->value,
                      .big_endian = file->big_endian};
    const Text *name = file->catalogue.kinds[dat_event_id(&event)]->name;
    int32_t pid = dat_event_pid(&event);
    const char *comm = pid ? dat_name(&file->names[DAT_THREADS], (uint64_t)pid) : "<idle>";
    comm = comm ? comm : "<...>";
    size_t length = strlen(comm);
    char *p = put_text(text_reserve(out, name->length + 4 * length + NUMBER_ROOM), name);
    p = put_clean(put_string(p, "\tthread="), comm, length);
    text_commit(out, put_signed(put_char(p, '-'), pid));
    dat_describe(file, &event, '\t', out);
}

/* A stream is named by its CPU, after its instance if any, after its file's number if several. */
static uint32_t add_streams(Dump *dump, const DatFile *file, const char *prefix)
{
    g_autofree char *format = dat_file_format(file);
    dump_comment(dump, "streams %s*: %s, on %s", prefix, format,
                 file->host ? file->host : "an unknown host");
    uint32_t first = 0;
    for (guint i = 0; i < file->streams->len; i++) {
        const DatStream *stream = &g_array_index(file->streams, DatStream, i);
        g_autofree char *buffer = text_clean(stream->buffer->name);
        g_autofree char *name =
            g_strdup_printf("%s%s%scpu%u", prefix, buffer, *buffer ? "/" : "", stream->cpu);
        first = dump_add_stream(dump, name, format_event, file) - i;
    }
    return first;
}

void dat_dump(T2pConversion *conversion, const GPtrArray *files, int64_t origin, Dump *dump)
{
    g_autofree Listing *listings = g_new(Listing, files->len);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *prefix = files->len > 1 ? g_strdup_printf("%u/", i) : g_strdup("");
        listings[i] = (Listing){.file = files->pdata[i],
                                .thread_pool = conversion->thread_pool,
                                .dump = dump,
                                .run_writer = sorter_add_run_writer(conversion->records),
                                .first_stream = add_streams(dump, files->pdata[i], prefix),
                                .origin = origin};
    }
    parallel_for(conversion->thread_pool, files->len, gather, listings);
}
