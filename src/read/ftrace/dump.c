/* An event's record has the event's bytes as its data, and their count as its value. A gap's
 * record has the value 0, the end of the gap as its number, and the count of lost events as its
 * data. */
#include "read/ftrace/dump.h"

#include "read/ftrace/describe.h"
#include "read/ftrace/merge.h"

enum { EVENT_MAX = RECORD_MAX_WORDS * sizeof(uint64_t) };

void dat_dump_read(const ReadContext *context, DatFile *file, uint32_t first_stream, int64_t origin,
                   RunWriter *records)
{
    const DatStream *streams = (const DatStream *)(void *)file->streams->data;
    DatMerge merge;
    dat_merge_init(&merge, file, context->thread_pool, origin);
    for (const DatEvent *event; (event = dat_merge_next(&merge));) {
        uint32_t stream = first_stream + (uint32_t)(event->stream - streams);
        if (!event->data.bytes) {
            Record *record =
                run_writer_append(records, 1, event->time, RECORD_RAW, stream, 0, event->resumed);
            record->data[0] = event->lost;
            continue;
        }
        if (!row_filter_keeps_thread(context->options, dat_event_pid(&event->data)))
            continue;
        size_t size = MIN(event->data.size, EVENT_MAX);
        if (size < event->data.size) {
            Location location = dat_merge_location(&merge);
            diag_add(file->source.diag, DIAG_WARNING, &location,
                     "only the first %d bytes of an event are listed", EVENT_MAX);
        }
        Record *record = run_writer_append(records, record_words(size), event->time, RECORD_RAW,
                                           stream, (uint32_t)size, 0);
        memcpy(record->data, event->data.bytes, size);
    }
    diag_count_events(context->diag, merge.events);
    dat_merge_clear(&merge);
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
    DatBytes event = {
        .bytes = (const uint8_t *)record->data, .size = record->value, .swapped = file->swapped};
    const Text *name = file->formats.kinds[dat_event_id(&event)]->name;
    int32_t pid = dat_event_pid(&event);
    const char *comm = pid ? dat_name(&file->names[DAT_THREADS], (uint64_t)pid) : "<idle>";
    comm = comm ? comm : "<...>";
    size_t length = strlen(comm);
    char *p = put_text(text_reserve(out, name->length + 4 * length + NUMBER_ROOM), name);
    p = put_clean(put_string(p, "\tthread="), comm, length);
    text_commit(out, put_signed(put_char(p, '-'), pid));
    dat_describe(file, &event, '\t', out);
}

/* A stream's name is the prefix, then its ftrace instance if it has one, then its CPU. */
uint32_t dat_dump_add_streams(RawStreams *raw, const DatFile *file, const char *prefix)
{
    g_autofree char *format = dat_file_format(file);
    raw_streams_comment(raw, "streams %s*: %s, on %s", prefix, format,
                        file->host ? file->host : "an unknown host");
    uint32_t first = 0;
    for (guint i = 0; i < file->streams->len; i++) {
        const DatStream *stream = &g_array_index(file->streams, DatStream, i);
        g_autofree char *buffer = text_clean(stream->buffer->name);
        g_autofree char *name =
            g_strdup_printf("%s%s%scpu%u", prefix, buffer, *buffer ? "/" : "", stream->cpu);
        first = raw_streams_add(raw, name, format_event, file) - i;
    }
    return first;
}
