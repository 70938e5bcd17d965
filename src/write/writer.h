/* An output format. A writer sees the frozen schema and slices of sorted records, and knows no
 * input format. Failures go to the report. */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "model/emitter.h"
#include "output/output.h"
#include "util/text.h"

typedef struct {
    const char *name;
    const char *suffix; /* NULL if only its name asks for it */

    /* Opens the files, before the input is read. NULL after a failure. */
    void *(*open)(Outputs *outputs, const char *path, Diagnostics *diag);

    /* Writes what comes before the records, and renders the text that repeats. */
    void (*begin)(void *self, const Schema *schema);

    /* Called from many threads at once, for every slice even after a failure. Withdrawn records may
     * be among those of the slice. NULL if it needs no records. */
    void (*write)(const void *self, const Batch *batch);

    void (*end)(void *self); /* may be NULL */
    void (*free)(void *self);

    bool channels;    /* it shows RECORD_CHANNEL, which the others pass over */
    bool exact;       /* it reports figures, so it gets the records before any thinning */
    bool distributed; /* `write` leaves nothing but numbered pieces, so any process can take a slice
                       */
} Writer;

extern const Writer paje_writer;
extern const Writer paraver_writer, paraver_directory_writer;
extern const Writer svg_writer;
extern const Writer json_writer;
extern const Writer csv_writer;
extern const Writer stats_writer;
extern const Writer info_writer;

static inline bool record_is_state(const Record *record)
{
    return record->kind >= RECORD_SET && record->kind <= RECORD_POP;
}

/* Whether a state is on top from this record on. A pop may uncover nothing, or a state that ends at
 * the same instant. */
static inline bool record_is_interval(const Record *record)
{
    return record_is_state(record) &&
           (record->kind != RECORD_POP || (record->value && record->number > record->key));
}

static inline bool activity_is_busy(Activity activity)
{
    return activity != ACTIVITY_IDLE && activity != ACTIVITY_WAITING &&
           activity != ACTIVITY_SYNCHRONISING && activity != ACTIVITY_POLLING;
}

/* The layout of the record's fields, and their values; NULL if it has none. */
static inline const Layout *record_fields(const Schema *schema, const Record *record,
                                          FieldValue values[FIELDS_MAX])
{
    size_t skipped = record->kind == RECORD_LINK_START ? LINK_WORDS : 0;
    if (record->words == skipped)
        return NULL;
    const Layout *layout = schema->layouts->pdata[record->data[skipped]];
    fields_unpack(layout, record->data + skipped, values);
    return layout;
}

/* Whether put_field() gives a plain decimal number. */
static inline bool field_is_number(const Field *field, const char *id_prefix)
{
    return field->format != FIELD_HEX && (field->format != FIELD_ID || !*id_prefix);
}

/* Any field but text. */
static inline char *put_field(char *p, const Field *field, const char *id_prefix, int64_t number)
{
    if (field->format == FIELD_SIGNED)
        return put_fixed(p, number, field->digits);
    if (field->format == FIELD_HEX)
        return put_hex(put_string(p, "0x"), (uint64_t)number, 1);
    return put_unsigned(field->format == FIELD_ID ? put_string(p, id_prefix) : p, (uint64_t)number);
}

#endif
