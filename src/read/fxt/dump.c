#include "read/fxt/dump.h"

#include "util/text.h"

/* Enough for the longest payload, as named numbers or as escaped text. */
enum { LINE_ROOM = 1024 + FXT_WORDS_MAX * 2 * NUMBER_ROOM };

/* A record keeps the code as its value, the thread as its number, and as its data the count of
 * words and then the payload. */
struct FxtDumpStream {
    const ReadContext *context;
    const FxtFile *file;
    FxtProducer producer;
    uint32_t number;
};

static const FxtMeaning *meaning_of(const FxtProducer *producer, const FxtEvent *event)
{
    const FxtMeaning *meaning = producer->meaning ? producer->meaning(producer->data, event) : NULL;
    return meaning ? meaning : fxt_own_meaning(event->code);
}

/* Some producers leave the record's thread at 0, and name it in a word. */
static int64_t thread_of(const FxtProducer *producer, const FxtEvent *event)
{
    const FxtMeaning *meaning = meaning_of(producer, event);
    const char *fields = meaning ? meaning->fields : "";
    for (unsigned i = 0; *fields; i++) {
        size_t length = strcspn(fields, " ");
        if (length == strlen("tid") && g_str_has_prefix(fields, "tid"))
            return (int64_t)fxt_word(event, i);
        fields += length + (fields[length] == ' ');
    }
    return (int64_t)event->thread;
}

void fxt_dump_read(const FxtDumpStream *streams, size_t index, RunWriter *records)
{
    const FxtDumpStream *stream = &streams[index];
    const T2pOptions *options = stream->context->options;
    FxtCursor cursor;
    fxt_open(&cursor, stream->file, stream->context->diag);
    for (const FxtEvent *event = &cursor.event; fxt_next(&cursor);) {
        if (options->tid_count > 0 &&
            !row_filter_keeps_thread(options, thread_of(&stream->producer, event)))
            continue;
        size_t size = (size_t)event->count * event->word_size;
        Record *record =
            run_writer_append(records, 1 + record_words(size), fxt_time(stream->file, event->time),
                              RECORD_RAW, stream->number, event->code, (int64_t)event->thread);
        record->data[0] = event->count;
        memcpy(record->data + 1, event->payload, size);
    }
    fxt_close(&cursor);
}

static char *put_word(char *p, const FxtEvent *event, unsigned index, char sigil)
{
    if (sigil == '-')
        return put_signed(p, fxt_long(event, index));
    if (sigil == '@')
        return put_hex(put_string(p, "0x"), fxt_word(event, index), 1);
    if (sigil != '$')
        return put_unsigned(p, fxt_word(event, index));
    size_t length;
    const char *string = fxt_string(event, index, &length);
    return put_clean(p, string, length);
}

static char *put_payload(char *p, const FxtEvent *event, const char *fields)
{
    for (unsigned i = 0; i < event->count; i++) {
        p = put_char(p, '\t');
        char sigil = '@';
        if (*fields) {
            sigil = *fields;
            fields += !g_ascii_isalpha(sigil);
            for (; *fields && *fields != ' '; fields++)
                p = put_char(p, *fields);
            fields += *fields == ' ';
        } else {
            p = put_unsigned(put_string(p, "word"), i);
        }
        p = put_word(put_char(p, '='), event, i, sigil);
        if (sigil == '$')
            break;
    }
    return p;
}

static void format_event(const void *data, const Record *record, GString *out)
{
    const FxtDumpStream *stream = data;
    uint64_t space[FXT_WORDS_MAX];
    FxtEvent event = {.code = record->value,
                      .count = (uint32_t)record->data[0],
                      .payload = (const uint8_t *)(record->data + 1)};
    fxt_widen(&event, stream->file->encoding, space);
    const FxtMeaning *meaning = meaning_of(&stream->producer, &event);

    char *p = text_reserve(out, LINE_ROOM);
    p = meaning ? put_string(p, meaning->name) : put_hex(put_string(p, "0x"), event.code, 1);
    if (record->number != 0)
        p = put_hex(put_string(p, "\tthread=0x"), (uint64_t)record->number, 1);
    text_commit(out, put_payload(p, &event, meaning ? meaning->fields : ""));
}

FxtDumpStream *fxt_dump_streams_new(const ReadContext *context, const GPtrArray *files,
                                    const FxtProducer *producer)
{
    FxtDumpStream *streams = g_new(FxtDumpStream, files->len);
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        g_autofree char *name = g_strdup_printf("%d", file->number);
        bool little = (G_BYTE_ORDER == G_LITTLE_ENDIAN) != file->encoding.swapped;
        raw_streams_comment(context->raw, "stream %s: %s, %u-bit %s-endian, on %s", name,
                            producer->name, 8 * file->encoding.word_size, little ? "little" : "big",
                            file->host ? file->host : "an unknown host");
        streams[i] = (FxtDumpStream){
            .context = context,
            .file = file,
            .producer = *producer,
            .number = raw_streams_add(context->raw, name, format_event, &streams[i])};
    }
    return streams;
}
