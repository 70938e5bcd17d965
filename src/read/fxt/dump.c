#include "read/fxt/dump.h"

#include "util/text.h"

/* Enough for the longest payload, as named numbers or as escaped text. */
enum { LINE_ROOM = 1024 + FXT_WORDS_MAX * 2 * NUMBER_ROOM };

/* A record keeps the code as its value, the thread as its number, and as its data the count of
 * words and then the payload. */
typedef struct {
    const FxtFile *file;
    FxtProducer producer;
    uint32_t stream;
    RunWriter *run_writer;
    const Dump *dump;
    bool by_thread;
    Diagnostics *diag;
} Listing;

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

static void gather(void *data, size_t index)
{
    const Listing *listing = (const Listing *)data + index;
    FxtCursor cursor;
    fxt_open(&cursor, listing->file, listing->diag);
    for (const FxtEvent *event = &cursor.event; fxt_next(&cursor);) {
        if (listing->by_thread &&
            !dump_wants_thread(listing->dump, thread_of(&listing->producer, event)))
            continue;
        size_t size = (size_t)event->count * event->word_size;
        Record *record = run_writer_append(listing->run_writer, 1 + record_words(size),
                                           fxt_time(listing->file, event->time), RECORD_RAW,
                                           listing->stream, event->code, (int64_t)event->thread);
        record->data[0] = event->count;
        memcpy(record->data + 1, event->payload, size);
    }
    fxt_close(&cursor);
    run_writer_close(listing->run_writer);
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
    const Listing *listing = data;
    uint64_t space[FXT_WORDS_MAX];
    FxtEvent event = {.code = record->value,
                      .count = (uint32_t)record->data[0],
                      .payload = (const uint8_t *)(record->data + 1)};
    fxt_widen(&event, listing->file->encoding, space);
    const FxtMeaning *meaning = meaning_of(&listing->producer, &event);

    char *p = text_reserve(out, LINE_ROOM);
    p = meaning ? put_string(p, meaning->name) : put_hex(put_string(p, "0x"), event.code, 1);
    if (record->number != 0)
        p = put_hex(put_string(p, "\tthread=0x"), (uint64_t)record->number, 1);
    text_commit(out, put_payload(p, &event, meaning ? meaning->fields : ""));
}

void fxt_dump(T2pConversion *conversion, const GPtrArray *files, const FxtProducer *producer,
              Dump *dump)
{
    Listing *listings = g_new(Listing, files->len);
    dump_keep(dump, listings, g_free);
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        g_autofree char *name = g_strdup_printf("%d", file->number);
        bool little = (G_BYTE_ORDER == G_LITTLE_ENDIAN) != file->encoding.swapped;
        dump_comment(dump, "stream %s: %s, %u-bit %s-endian, on %s", name, producer->name,
                     8 * file->encoding.word_size, little ? "little" : "big",
                     file->host ? file->host : "an unknown host");
        listings[i] = (Listing){.file = file,
                                .producer = *producer,
                                .stream = dump_add_stream(dump, name, format_event, &listings[i]),
                                .run_writer = sorter_add_run_writer(conversion->records),
                                .dump = dump,
                                .by_thread = conversion->options->tid_count > 0,
                                .diag = conversion->diag};
    }
    parallel_for(conversion->thread_pool, files->len, gather, listings);
}
