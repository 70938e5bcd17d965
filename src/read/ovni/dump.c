#include "read/ovni/dump.h"

#include "util/text.h"

enum { BUFFER_SIZE = 128 << 10, PAYLOAD_MAX = 8 * RECORD_MAX_WORDS, LINE_ROOM = 512 };

/* A record has the event's letters as its value, and the size of its payload as its number. */
typedef struct {
    const System *system;
    const ThreadFile *file;
    uint32_t stream;
    RunWriter *run_writer;
} Listing;

static void gather(void *data, size_t index)
{
    const Listing *listing = (const Listing *)data + index;
    int64_t shift = listing->file->process->loom->shift;
    ObsCursor cursor;
    obs_cursor_init(&cursor, &listing->file->obs, PART_ALL, BUFFER_SIZE);
    while (obs_cursor_next(&cursor)) {
        Payload payload = obs_cursor_payload(&cursor);
        size_t size = MIN(payload.size, PAYLOAD_MAX);
        Record *record = run_writer_append(listing->run_writer, record_words(size),
                                           cursor.clock + shift, RECORD_RAW, listing->stream,
                                           (uint32_t)rules_key(cursor.at + 1), (int64_t)size);
        if (size > 0)
            memcpy(record->data, payload.bytes, size);
    }
    obs_cursor_clear(&cursor);
    run_writer_close(listing->run_writer);
    diag_advance(listing->system->conversion->diag, listing->file->obs.count);
}

/* Takes the field from the front of the payload. */
static char *put_field(char *p, char kind, Payload *payload)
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
static char *put_payload(char *p, const char *fields, Payload payload)
{
    while (*fields && payload.size >= (*fields == 's' ? 1 : strchr("iu", *fields) ? 4 : 8)) {
        size_t length = strcspn(fields, " ");
        p = put_char(put_bytes(put_char(p, '\t'), fields + 1, length - 1), '=');
        p = put_field(p, *fields, &payload);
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
    const Listing *listing = data;
    const Rules *rules = listing->system->rules;
    const Rule *rule = &rules->all[rules->index[record->value]];
    Payload payload = {.bytes = (const uint8_t *)record->data,
                       .size = (size_t)record->number,
                       .swapped = listing->file->obs.swapped};
    char *p = text_reserve(out, LINE_ROOM + 4 * payload.size);
    for (int shift = 2 * LETTER_BITS; shift >= 0; shift -= LETTER_BITS)
        p = put_char(p, (char)(record->value >> shift & LETTER_MASK));
    if (rule->meaning)
        p = put_string(put_string(p, verbs[rule->action]), rule->meaning->label);
    else if (rule->special)
        p = put_string(put_string(p, "\twhat="), rule->special->text);
    text_commit(out, put_payload(p, rule->special ? rule->special->fields : "", payload));
}

void ovni_dump(const System *system, Dump *dump)
{
    Listing *listings = g_new(Listing, system->files->len);
    size_t count = 0;
    dump_keep(dump, listings, g_free);
    dump_comment(dump, "ovni streams are LOOM.PID.TID");
    for (guint i = 0; i < system->files->len; i++) {
        const ThreadFile *file = system->files->pdata[i];
        if (!dump_wants_thread(dump, file->tid))
            continue;
        g_autofree char *name =
            g_strdup_printf("%s.%d.%d", file->process->loom->name, file->process->pid, file->tid);
        listings[count] =
            (Listing){.system = system,
                      .file = file,
                      .stream = dump_add_stream(dump, name, format_event, &listings[count]),
                      .run_writer = sorter_add_run_writer(system->conversion->records)};
        count++;
    }
    parallel_for(system->conversion->thread_pool, count, gather, listings);
}
