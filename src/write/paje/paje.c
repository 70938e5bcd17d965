/* The Paje writer's entry points, and the formatting of records. header.c writes the
 * definitions. */
#include "write/paje/paje.h"

/* Other tools put comments before the first definition. */
static const Signature signature = {.description = "a Paje trace",
                                    .pattern = "(?:\\s|#.*)*+%\\s*EventDef\\s"};

static void *paje_open(const WriteContext *context, const char *path)
{
    Output *output = outputs_open(context->outputs, path, &signature);
    if (!output)
        return NULL;
    PajeWriter *paje = g_new(PajeWriter, 1);
    *paje = (PajeWriter){.output = output, .pool = text_pool_new(), .footer = g_string_new(NULL)};
    return paje;
}

static void paje_free(void *self)
{
    PajeWriter *paje = self;
    text_pool_free(paje->pool);
    g_string_free(paje->footer, TRUE);
    g_free(paje->tracks);
    g_free(paje->containers);
    g_free(paje->values);
    g_free(paje->type_aliases);
    g_free(paje->layout_events);
    g_free(paje);
}

static void paje_begin(void *self, const Schema *schema)
{
    PajeWriter *paje = self;
    paje->schema = schema;
    g_autoptr(GString) header = paje_define(paje);
    output_append(paje->output, header);
}

static void paje_end(void *self)
{
    PajeWriter *paje = self;
    output_append(paje->output, paje->footer);
}

/* Writes the fields from `first` on as one token, truncated to fit the line. */
static char *put_shared_column(char *p, const char *line, const PajeTrack *track,
                               const Layout *layout, const FieldValue *values, size_t first)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = first; i < layout->count && text->len < LINE_LENGTH_MAX; i++) {
        const Field *field = &layout->fields[i];
        g_string_append_printf(text, "%s%s=", i > first ? " " : "", field->name);
        if (field->format == FIELD_TEXT)
            g_string_append_len(text, values[i].text, values[i].number);
        else
            text_commit(text, put_field(text_reserve(text, FIELD_NUMBER_ROOM), field,
                                        track->id_prefix, values[i].number));
    }
    p = put_char(p, '\t');
    return paje_put_quoted(p, text->str, text->len, LINE_LENGTH_MAX - (size_t)(p - line));
}

/* It has a large stack frame, which would keep the callers from being inlined if it were. */
__attribute__((noinline)) static char *put_fields(char *p, const char *line, const PajeWriter *paje,
                                                  const Record *record)
{
    const PajeTrack *track = &paje->tracks[record->track];
    const Layout *layout = record_layout(paje->schema, record);
    FieldValue values[FIELDS_MAX];
    fields_unpack(layout, record->data + record_fields_start(record), values);
    size_t own = paje_own_fields(layout);
    size_t columns = MIN(layout->count, PAJE_FIELDS_MAX);
    for (size_t i = 0; i < own; i++) {
        const Field *field = &layout->fields[i];
        int64_t number = values[i].number;
        p = put_char(p, '\t');
        /* A text field leaves room for a number in each remaining column. */
        if (field->format == FIELD_TEXT)
            p = paje_put_quoted(p, values[i].text, (size_t)number,
                                LINE_LENGTH_MAX - (size_t)(p - line) -
                                    FIELD_NUMBER_ROOM * (columns - i - 1));
        else if (field->format == FIELD_HEX)
            p = put_hex(p, (uint64_t)number, field->digits);
        else
            p = put_field(p, field, track->id_prefix, number);
    }
    return own < columns ? put_shared_column(p, line, track, layout, values, own) : p;
}

static char *put_link(char *p, const PajeWriter *paje, const PajeTrack *track, const Record *record)
{
    LinkData link = record_link(record);
    p = put_char(put_unsigned(p, link.size), '\t');
    p = put_char(put_text(p, paje->containers[record->value]), '\t');
    return put_unsigned(put_string(p, track->key_prefix), link.key);
}

static char *put_event(char *p, const PajeWriter *paje, const PajeTrack *track,
                       const Record *record)
{
    if (track->type->format == EVENT_NAMED)
        return put_text(p, paje->values[record->value]);
    if (track->type->format == EVENT_HEX)
        return put_hex(p, (uint64_t)record->number, 1);
    return put_unsigned(p, (uint64_t)record->number);
}

static char *put_line(char *line, const PajeWriter *paje, TimeCache *time_cache,
                      const Record *record)
{
    static const struct {
        char text[4];
        unsigned length;
    } numbers[] = {
        [RECORD_SET] = {"10\t", 3},      [RECORD_PUSH] = {"11\t", 3},
        [RECORD_POP] = {"12\t", 3},      [RECORD_EVENT] = {"9\t", 2},
        [RECORD_LEVEL] = {"13\t", 3},    [RECORD_LINK_START] = {"18\t", 3},
        [RECORD_LINK_END] = {"19\t", 3},
    };
    const PajeTrack *track = &paje->tracks[record->track];
    const Layout *layout = record_layout(paje->schema, record);

    memcpy(line, numbers[record->kind].text, sizeof numbers->text);
    char *p = line + numbers[record->kind].length;
    if (layout)
        p = put_char(put_unsigned(line, paje->layout_events[layout->id]), '\t');
    p = put_text(put_ms(p, time_cache, record->key), track->target);
    if (record->kind <= RECORD_PUSH)
        p = put_text(p, paje->values[record->value & VALUE_INDEX]);
    else if (record->kind == RECORD_POP)
        p--;
    else if (record->kind == RECORD_EVENT)
        p = put_event(p, paje, track, record);
    else if (record->kind == RECORD_LEVEL)
        p = put_fixed(p, record->number, track->type->decimals);
    else
        p = put_link(p, paje, track, record);
    if (layout)
        p = put_fields(p, line, paje, record);
    return put_char(p, '\n');
}

static void paje_write(const void *self, const Batch *batch)
{
    const PajeWriter *paje = self;
    GString *out = g_string_truncate(batch->text, 0);
    TimeCache time_cache = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        if (record->kind != RECORD_NONE && record->kind <= RECORD_LINK_END)
            text_commit(out,
                        put_line(text_reserve(out, LINE_LENGTH_MAX), paje, &time_cache, record));
        output_drain(paje->output, batch->index, out);
    }
    output_write(paje->output, batch->index, out);
}

const Writer paje_writer = {.name = "paje",
                            .suffix = ".paje",
                            .open = paje_open,
                            .begin = paje_begin,
                            .write = paje_write,
                            .end = paje_end,
                            .free = paje_free,
                            .viewer = "ViTE",
                            .lists_records = true};
