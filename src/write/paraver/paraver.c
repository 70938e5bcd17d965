/* The .prv file. */
#include <inttypes.h>

#include "write/paraver/paraver.h"

enum { RECORD_ROOM = (16 + 2 * FIELDS_MOST) * NUMBER_ROOM };

static void paraver_free(void *self)
{
    Paraver *paraver = self;
    rows_clear(&paraver->rows);
    pool_free(paraver->pool);
    g_free(paraver->stem);
    g_free(paraver->tracks);
    g_free(paraver->values);
    g_free(paraver->used);
    g_free(paraver);
}

static char *stem_of(const char *path)
{
    char *stem = g_strdup(path);
    if (path_has_suffix(stem, ".gz"))
        stem[strlen(stem) - strlen(".gz")] = '\0';
    if (path_has_suffix(stem, ".prv"))
        stem[strlen(stem) - strlen(".prv")] = '\0';
    return stem;
}

static void *paraver_open(Outputs *outputs, const char *path, Report *report)
{
    if (path_is_descriptor(path)) {
        report_fail(report, T2P_ERROR_USAGE,
                    "%s: a Paraver trace is several files, so it needs a name such as out.prv",
                    path);
        return NULL;
    }
    Paraver *paraver = g_new(Paraver, 1);
    *paraver = (Paraver){outputs, report, stem_of(path), .pool = pool_new()};
    g_autofree char *pcf = g_strconcat(paraver->stem, ".pcf", NULL);
    g_autofree char *row = g_strconcat(paraver->stem, ".row", NULL);
    g_autofree char *views = g_strconcat(paraver->stem, ".cfg", NULL);
    paraver->prv = outputs_open(outputs, path);
    paraver->pcf = outputs_open(outputs, pcf);
    paraver->row = outputs_open(outputs, row);
    if (outputs_make_folder(outputs, views))
        return paraver;
    paraver_free(paraver);
    return NULL;
}

static void paraver_render_tracks(Paraver *paraver, const Container *container)
{
    const Row *row = paraver->rows.of_container[container->id];
    for (guint i = 0; i < container->tracks->len; i++) {
        const Track *track = container->tracks->pdata[i];
        const Type *type = track->type;
        paraver->used[type->id] = true;
        if (type->kind == TYPE_LINK)
            continue;
        bool leads = i == 0 && type->kind == TYPE_STATE;
        paraver->tracks[track->id] = (PrvTrack){
            leads ? pool_printf(paraver->pool, "1:%s:", row->object->bytes) : NULL,
            pool_printf(paraver->pool, "2:%s:", row->object->bytes),
            pool_printf(paraver->pool, ":%u:", type->number),
            (type->kind == TYPE_EVENT || type->kind == TYPE_CHANNEL) && type->format == EVENT_NAMED,
        };
    }
}

static void paraver_begin(void *self, const Schema *schema)
{
    Paraver *paraver = self;
    paraver->schema = schema;
    rows_init(&paraver->rows, schema, paraver->pool);
    if (paraver->rows.count > OBJECTS_MOST) {
        report_fail(paraver->report, T2P_ERROR_FAILED,
                    "%s.prv: the trace has %u rows, and Paraver takes %d; convert fewer inputs",
                    paraver->stem, paraver->rows.count, OBJECTS_MOST);
        return;
    }
    paraver->tracks = g_new0(PrvTrack, schema->tracks->len);
    paraver->used = g_new0(bool, schema->types->len);
    for (guint i = 0; i < schema->containers->len; i++)
        paraver_render_tracks(paraver, schema->containers->pdata[i]);

    g_autoptr(GString) out = g_string_new(NULL);
    paraver_label(paraver, out);
    output_append(paraver->pcf, out);
    rows_name(&paraver->rows, g_string_truncate(out, 0));
    output_append(paraver->row, out);
    paraver_write_views(paraver);
    /* The date is fixed, so that one input always gives the same bytes. */
    g_string_printf(out, "#Paraver (01/01/2000 at 00:00):%" PRId64 "_ns", schema->duration);
    rows_describe(&paraver->rows, out);
    output_append(paraver->prv, out);
}

static char *put_fields(char *p, const Paraver *paraver, const Record *record)
{
    FieldValue values[FIELDS_MOST];
    const Layout *layout = record_fields(paraver->schema, record, values);
    for (size_t i = 0; layout && i < layout->count; i++) {
        if (layout->fields[i].number == 0)
            continue;
        p = put_unsigned(put_char(p, ':'), layout->fields[i].number);
        p = put_signed(put_char(p, ':'), values[i].number);
    }
    return p;
}

/* A state without length would erase the one that begins at the same instant. */
static char *put_state(char *p, const PrvTrack *track, Stamp *stamps, const Record *record,
                       uint32_t state)
{
    if (!track->state || record->value == 0 || record->number == record->key)
        return p;
    p = put_char(put_ns(put_text(p, track->state), &stamps[0], record->key), ':');
    p = put_char(put_ns(p, &stamps[1], record->number), ':');
    return put_char(put_unsigned(p, state), '\n');
}

static char *put_event(char *p, const Paraver *paraver, Stamp *stamps, const Record *record)
{
    const PrvTrack *track = &paraver->tracks[record->track];
    const PrvValue *value = &paraver->values[record->value & VALUE_INDEX];
    if (record->kind == RECORD_CHANNEL && track->named)
        value = &paraver->values[record->number & VALUE_INDEX];
    bool is_state = record->kind <= RECORD_POP;
    if (is_state)
        p = put_state(p, track, stamps, record, value->state);
    p = put_text(put_ns(put_text(p, track->event), &stamps[0], record->key), track->type);
    p = put_signed(p, is_state || track->named ? value->label : record->number);
    if (track->state && (record->value & VALUE_TASK || record->ends_task)) {
        p = put_char(put_unsigned(put_char(p, ':'), TASK_TYPE), ':');
        p = put_unsigned(p, record->value & VALUE_TASK ? value->label : 0);
    }
    if (G_UNLIKELY(record->words > 0))
        p = put_fields(p, paraver, record);
    return put_char(p, '\n');
}

static char *put_link_end(char *p, const Row *row, Stamp *stamp, int64_t time)
{
    p = put_text(put_char(p, ':'), row->object);
    p = put_ns(put_char(p, ':'), stamp, time); /* logical */
    return put_ns(put_char(p, ':'), stamp, time);
}

static char *put_link(char *p, const Paraver *paraver, Stamp *stamps, const Record *record)
{
    LinkData link;
    memcpy(&link, record->data, sizeof link);
    const Row **rows = paraver->rows.of_container;
    p = put_link_end(put_char(p, '3'), rows[record->value], &stamps[0], record->key);
    p = put_link_end(p, rows[link.peer], &stamps[1], record->number);
    p = put_signed(put_char(p, ':'), (int64_t)link.size);
    return put_char(put_signed(put_char(p, ':'), link.tag), '\n');
}

static void paraver_write(const void *self, const Slice *slice)
{
    const Paraver *paraver = self;
    GString *out = g_string_truncate(slice->text, 0);
    Stamp stamps[2] = {0}; /* for starts and for ends */
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice->records[i];
        char *p = text_reserve(out, RECORD_ROOM);
        if (record->kind == RECORD_LINK_START)
            p = put_link(p, paraver, stamps, record);
        else if (record->kind != RECORD_NONE && record->kind != RECORD_LINK_END)
            p = put_event(p, paraver, stamps, record);
        text_commit(out, p);
    }
    output_write(paraver->prv, slice->index, out);
}

const Writer paraver_writer = {"paraver",     ".prv", paraver_open, paraver_begin,
                               paraver_write, NULL,   paraver_free, .channels = true};
