/* Formats the records of the .prv files: states (1), events (2) and communications (3). */
#include "write/paraver/paraver.h"

enum { RECORD_ROOM = 16 * NUMBER_ROOM }; /* the maximum size of a record without its fields */

static inline char *put_object(char *p, char kind, const PrvTrack *track)
{
    memcpy(put_char(p, kind), track->object, sizeof track->object);
    return p + 1 + track->object_length;
}

/* Writes an event line up to its value. */
static inline char *put_head(char *p, const PrvTrack *track, TimeCache *time_cache, int64_t time)
{
    p = put_ns(put_object(p, '2', track), time_cache, time);
    memcpy(p, track->type, sizeof track->type);
    return p + track->type_length;
}

/* A negative value also writes 0 under the track's own type, which ends the previous value. */
static inline char *put_value(char *p, const PrvWriter *paraver, uint32_t track_id, int64_t value)
{
    if (G_LIKELY(value >= 0))
        return put_unsigned(p, (uint64_t)value);
    const Track *track = paraver->schema->tracks->pdata[track_id];
    return put_negative(put_char(p, '0'), paraver, track_id, type_number(paraver, track->type),
                        value);
}

/* Paraver has only integers, so a real number is scaled by its field's decimals and rounded. */
static int64_t field_as_integer(const Field *field, int64_t number)
{
    if (G_LIKELY(field->format != FIELD_REAL))
        return number;
    double real = field_real(number);
    for (unsigned i = 0; i < field_decimals(field); i++)
        real *= 10;
    if (__builtin_isnan(real))
        return 0;
    return (int64_t)CLAMP(real + (real < 0 ? -0.5 : 0.5), -9e18, 9e18);
}

static char *put_fields(char *p, const PrvWriter *paraver, const Record *record)
{
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(paraver->schema, record, values);
    for (size_t i = 0; layout && i < layout->count; i++) {
        uint32_t type = field_number(paraver, layout, i);
        int64_t value = field_as_integer(&layout->fields[i], values[i].number);
        if (type != 0 && value < 0)
            p = put_negative(p, paraver, negatives_field_flag(paraver, layout, i), type, value);
        else if (type != 0)
            p = put_signed(put_char(put_unsigned(put_char(p, ':'), type), ':'), value);
    }
    return p;
}

/* Writes a state line for a primary track. A state of zero duration is omitted, because in Paraver
 * it would erase the state that begins at the same time. */
static char *put_state(char *p, const PrvTrack *track, TimeCache *time_caches, const Record *record,
                       uint32_t state)
{
    if (!track->is_primary || record->value == 0 || record->number == record->key)
        return p;
    p = put_char(put_ns(put_object(p, '1', track), &time_caches[0], record->key), ':');
    p = put_char(put_ns(p, &time_caches[1], record->number), ':');
    return put_char(put_unsigned(p, state), '\n');
}

static char *put_event(char *p, const PrvWriter *paraver, TimeCache *time_caches,
                       const Record *record)
{
    const PrvTrack *track = &paraver->tracks[record->track];
    const PrvValue *value = &paraver->values[record->value & VALUE_INDEX];
    bool is_state = record->kind <= RECORD_POP;
    if (is_state)
        p = put_state(p, track, time_caches, record, value->state);
    p = put_head(p, track, &time_caches[0], record->key);
    p = put_value(p, paraver, record->track, track->named ? value->label : record->number);
    if (track->is_primary && (record->value & VALUE_TASK || record->flag)) {
        p = put_char(put_unsigned(put_char(p, ':'), TASK_TYPE), ':');
        p = put_unsigned(p, record->value & VALUE_TASK ? value->label : 0);
    }
    if (G_UNLIKELY(record->words > 0))
        p = put_fields(p, paraver, record);
    return put_char(p, '\n');
}

static char *put_link_end(char *p, const PrvRow *row, TimeCache *time_cache, int64_t time)
{
    p = put_text(put_char(p, ':'), row->object);
    p = put_ns(put_char(p, ':'), time_cache, time); /* logical */
    return put_ns(put_char(p, ':'), time_cache, time);
}

/* Writes a link to each row set that has both of its ends. A link between row sets is omitted. */
static void append_link(GString **outs, const PrvWriter *paraver, TimeCache *time_caches,
                        const Record *record)
{
    LinkData link = record_link(record);
    for (unsigned i = 0; i < paraver->row_set_count; i++) {
        const PrvRow **rows = paraver->row_sets[i].rows.of_container;
        if (!rows[record->value] || !rows[link.peer])
            continue;
        char *p = put_char(text_reserve(outs[i], RECORD_ROOM), '3');
        p = put_link_end(p, rows[record->value], &time_caches[0], record->key);
        p = put_link_end(p, rows[link.peer], &time_caches[1], record->number);
        p = put_signed(put_char(p, ':'), (int64_t)link.size);
        text_commit(outs[i], put_char(put_signed(put_char(p, ':'), link.tag), '\n'));
    }
}

static inline void append_channel(GString **outs, const PrvWriter *paraver, uint32_t track_id,
                                  TimeCache *time_cache, int64_t time, int64_t value)
{
    const PrvTrack *track = &paraver->tracks[track_id];
    GString *out = outs[track->row_set];
    char *p = put_head(text_reserve(out, RECORD_ROOM), track, time_cache, time);
    text_commit(out, put_char(put_value(p, paraver, track_id, value), '\n'));
}

/* If `record->value` is not 0, the track with the id `record->value - 1` gets the same value. */
static inline void append_channels(GString **outs, const PrvWriter *paraver, TimeCache *time_cache,
                                   const Record *record)
{
    int64_t value = paraver->tracks[record->track].named
                        ? paraver->values[record->number & VALUE_INDEX].label
                        : record->number;
    append_channel(outs, paraver, record->track, time_cache, record->key, value);
    if (record->value)
        append_channel(outs, paraver, record->value - 1, time_cache, record->key, value);
}

/* Whether the record is an intermediate step in a change of call path. Such a change is many pushes
 * and pops with one timestamp, and Paraver shows only the last. */
static bool is_intermediate_step(const Record *record)
{
    return (record->kind == RECORD_PUSH || record->kind == RECORD_POP) &&
           record->number == record->key && record->value & VALUE_TASK && record->words == 0;
}

void paraver_write_records(const void *self, const Batch *batch)
{
    const PrvWriter *paraver = self;
    GString *outs[ROW_SETS_MAX] = {g_string_truncate(batch->text, 0)};
    for (unsigned i = 1; i < paraver->row_set_count; i++)
        outs[i] = g_string_sized_new(batch->text->allocated_len / 2);
    TimeCache time_caches[2] = {0}; /* for starts and for ends */
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        const PrvTrack *track = &paraver->tracks[record->track];
        if (record->kind == RECORD_CHANNEL) {
            append_channels(outs, paraver, time_caches, record);
        } else if (record->kind == RECORD_LINK_START) {
            append_link(outs, paraver, time_caches, record);
        } else if (record->kind != RECORD_NONE && record->kind <= RECORD_ADD &&
                   !is_intermediate_step(record)) {
            GString *out = outs[track->row_set];
            text_commit(
                out, put_event(text_reserve(out, RECORD_ROOM +
                                                     record_fields_room(paraver->schema, record)),
                               paraver, time_caches, record));
        }
    }
    for (unsigned i = 0; i < paraver->row_set_count; i++) {
        output_write(paraver->row_sets[i].prv, batch->index, outs[i]);
        if (i > 0)
            g_string_free(outs[i], TRUE);
    }
}
