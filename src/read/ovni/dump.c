#include "read/ovni/dump.h"

#include "util/text.h"

enum { BUFFER_SIZE = 128 << 10, PAYLOAD_MAX = 8 * RECORD_MAX_WORDS, LINE_ROOM = 512 };

/* A raw record has the event's letters as its value, and the payload's size as its number. */
void ovni_dump_read(const OvniRawStream *raw, RunWriter *records)
{
    int64_t shift = raw->file->process->loom->shift;
    OvniCursor cursor;
    ovni_cursor_init(&cursor, &raw->file->stream, PART_ALL, BUFFER_SIZE);
    while (ovni_cursor_next(&cursor)) {
        OvniPayload payload = ovni_cursor_payload(&cursor);
        size_t size = MIN(payload.size, PAYLOAD_MAX);
        Record *record =
            run_writer_append(records, record_words(size), cursor.clock + shift, RECORD_RAW,
                              raw->number, (uint32_t)rules_key(cursor.at + 1), (int64_t)size);
        if (size > 0)
            memcpy(record->data, payload.bytes, size);
    }
    ovni_cursor_clear(&cursor);
    diag_advance(raw->trace->context->diag, raw->file->stream.count);
}

/* Writes the field at the front of the payload, and advances the payload past it. */
static char *put_payload_field(char *p, char kind, OvniPayload *payload)
{
    size_t size = kind == 'i' || kind == 'u' ? 4 : kind == 'l' || kind == 'x' ? 8 : payload->size;
    const char *text = (const char *)payload->bytes;
    if (kind == 's')
        p = put_clean(p, text, strnlen(text, size));
    else if (kind == 'x')
        p = put_hex(put_string(p, "0x"), (uint64_t)payload_long(*payload, 0), 1);
    else if (kind == 'i')
        p = put_signed(p, (int32_t)payload_word(*payload, 0));
    else if (kind == 'u')
        p = put_unsigned(p, payload_word(*payload, 0));
    else
        for (size_t i = 0; i < size / 8; i++)
            p = put_signed(i ? put_char(p, ',') : p, payload_long(*payload, i));
    payload->bytes += size;
    payload->size -= size;
    return p;
}

/* Older releases wrote fewer fields, and newer ones may write more. */
static char *put_payload(char *p, const char *fields, OvniPayload payload)
{
    while (*fields && payload.size >= (*fields == 's' ? 1 : strchr("iu", *fields) ? 4 : 8)) {
        size_t length = strcspn(fields, " ");
        p = put_char(put_bytes(put_char(p, '\t'), fields + 1, length - 1), '=');
        p = put_payload_field(p, *fields, &payload);
        fields += length + (fields[length] == ' ');
    }
    for (size_t i = 0; i < payload.size; i++)
        p = put_hex(i ? p : put_string(p, "\tbytes="), payload.bytes[i], 2);
    return p;
}

static void format_event(const void *data, const Record *record, GString *out)
{
    static const char *const verbs[] = {
        [ACTION_PUSH] = "\tenters=", [ACTION_POP] = "\tleaves=", [ACTION_SET] = "\tbecomes="};
    const OvniRawStream *raw = data;
    const OvniRules *rules = raw->trace->rules;
    const OvniRule *rule = &rules->all[rules->index[record->value]];
    OvniPayload payload = {.bytes = (const uint8_t *)record->data,
                           .size = (size_t)record->number,
                           .swapped = raw->file->stream.swapped};
    char *p = text_reserve(out, LINE_ROOM + 4 * payload.size);
    for (int shift = 2 * LETTER_BITS; shift >= 0; shift -= LETTER_BITS)
        p = put_char(p, (char)(record->value >> shift & LETTER_MASK));
    if (rule->meaning)
        p = put_string(put_string(p, verbs[rule->action]), rule->meaning->label);
    else if (rule->special)
        p = put_string(put_string(p, "\twhat="), rule->special->text);
    text_commit(out, put_payload(p, rule->special ? rule->special->fields : "", payload));
}

OvniRawStream *ovni_dump_list(const OvniTrace *trace, ShardList *shards)
{
    const ReadContext *context = trace->context;
    OvniRawStream *raw_streams = g_new(OvniRawStream, trace->files->len);
    size_t count = 0;
    raw_streams_comment(context->raw, "ovni streams are LOOM.PID.TID");
    for (guint i = 0; i < trace->files->len; i++) {
        const OvniThreadFile *file = trace->files->pdata[i];
        if (!row_filter_keeps_thread(context->options, file->tid))
            continue;
        g_autofree char *name =
            g_strdup_printf("%s.%d.%d", file->process->loom->name, file->process->pid, file->tid);
        OvniRawStream *raw = &raw_streams[count++];
        *raw = (OvniRawStream){.trace = trace,
                               .file = file,
                               .number = raw_streams_add(context->raw, name, format_event, raw)};
        shard_list_add(shards, file->stream.count, 0);
    }
    return raw_streams;
}
