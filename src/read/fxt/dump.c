#include "read/fxt/dump.h"

#include "base/text.h"

/* Enough for the longest payload, as named numbers or as escaped text. */
enum { LINE_ROOM = 1024 + FXT_WORDS_MOST * 2 * NUMBER_ROOM };

/* A record keeps the file's index as its track, the code as its value, the thread as its number,
 * and as its data the count of words and then the payload. */
typedef struct {
    T2pConversion *conversion;
    const GPtrArray *files;
    const FxtProducer *producer;
    Output *output;
    Lane **lanes;
} Dump;

static void dump_gather(void *data, size_t index)
{
    const Dump *dump = data;
    const FxtFile *file = dump->files->pdata[index];
    FxtCursor cursor;
    fxt_open(&cursor, file, dump->conversion->report);
    while (fxt_next(&cursor)) {
        const FxtEvent *event = &cursor.event;
        size_t size = (size_t)event->count * event->word_size;
        Record *record =
            lane_append(dump->lanes[index], 1 + record_words(size), fxt_time(file, event->time),
                        RECORD_RAW, (uint32_t)index, event->code, (int64_t)event->thread);
        record->data[0] = event->count;
        memcpy(record->data + 1, event->payload, size);
    }
    fxt_close(&cursor);
    lane_close(dump->lanes[index]);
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

static char *put_line(char *p, const Dump *dump, Stamp *stamp, const Record *record)
{
    const FxtFile *file = dump->files->pdata[record->track];
    uint64_t space[FXT_WORDS_MOST];
    FxtEvent event = {.code = record->value,
                      .count = (uint32_t)record->data[0],
                      .payload = (const uint8_t *)(record->data + 1)};
    fxt_widen(&event, file->encoding, space);
    const FxtProducer *producer = dump->producer;
    const FxtMeaning *meaning =
        producer->meaning ? producer->meaning(producer->data, &event) : NULL;
    if (!meaning)
        meaning = fxt_own_meaning(event.code);

    p = put_char(put_ms(p, stamp, record->key), '\t');
    p = put_char(put_signed(p, file->number), '\t');
    p = meaning ? put_string(p, meaning->name) : put_hex(put_string(p, "0x"), event.code, 1);
    if (record->number != 0)
        p = put_hex(put_string(p, "\tthread=0x"), (uint64_t)record->number, 1);
    return put_char(put_payload(p, &event, meaning ? meaning->fields : ""), '\n');
}

static void dump_slice(void *data, Slice *slice)
{
    const Dump *dump = data;
    Stamp stamp = {0};
    for (size_t i = 0; i < slice->count; i++)
        text_commit(slice->text, put_line(text_reserve(slice->text, LINE_ROOM), dump, &stamp,
                                          slice->records[i]));
    output_write(dump->output, slice->index, slice->text);
}

static void dump_heading(const Dump *dump)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < dump->files->len; i++) {
        const FxtFile *file = dump->files->pdata[i];
        bool little = (G_BYTE_ORDER == G_LITTLE_ENDIAN) != file->encoding.swapped;
        g_string_append_printf(text, "# stream %d: %s, %u-bit %s-endian, on %s\n", file->number,
                               dump->producer->name, 8 * file->encoding.word_size,
                               little ? "little" : "big",
                               file->host ? file->host : "an unknown host");
    }
    g_string_append(text, "# time (ms)\tstream\tevent\tfields\n");
    output_append(dump->output, text);
}

void fxt_dump(T2pConversion *conversion, const GPtrArray *files, const FxtProducer *producer,
              Output *output)
{
    g_autofree Lane **lanes = g_new(Lane *, files->len);
    for (guint i = 0; i < files->len; i++)
        lanes[i] = sorter_add_lane(conversion->records);
    Dump dump = {conversion, files, producer, output, lanes};
    crew_for(conversion->crew, files->len, dump_gather, &dump);
    report_step(conversion->report, "writing", sorter_finish(conversion->records));
    if (!report_check(conversion->report))
        return;
    dump_heading(&dump);
    sorter_read(conversion->records, SLICES_LAST, dump_slice, &dump);
}
