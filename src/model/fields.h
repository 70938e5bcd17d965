/* The extra fields of a state, an event or a link, such as a task's job number.
 *
 * A Layout lists the names and formats of some fields. A reader registers it with schema_layout(),
 * at any time, and passes it to the emitter with the values. In a record's data, the fields are the
 * layout's id, one word for each field (for a text, its length), and then the bytes of the
 * texts. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include "model/record.h"
#include "util/text.h"

enum {
    FIELDS_MAX = 1000,     /* in one layout; in Paje, those after the 12th share a column */
    FIELD_TEXT_MAX = 1200, /* bytes; also, all the fields of a record must fit in 16 KB */
    FIELD_NUMBER_ROOM = 2 * NUMBER_ROOM /* holds whatever put_field() writes */
};

typedef enum {
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_HEX,
    FIELD_ID, /* unsigned, and unique only when written after its container's id_prefix */
    FIELD_TEXT,
    FIELD_REAL /* a double: see field_of_real() */
} FieldFormat;

/* As Field.paraver_type, asks the Paraver writer to choose a number. */
#define PARAVER_TYPE_ANY UINT32_MAX

typedef struct {
    const char *name; /* clean text; the schema appends _ to one that its layout already has */
    FieldFormat format;
    /* The decimals of a signed field, or the width of a hexadecimal one. Paraver has only integers,
     * so it rounds a real to this many decimals, or to 6 if this is 0. */
    unsigned digits;
    /* A hint, or PARAVER_TYPE_ANY. Paraver traces leave out a field that has 0, and every text. */
    uint32_t paraver_type;
} Field;

typedef struct {
    RecordKind kind;     /* RECORD_SET, RECORD_PUSH, RECORD_EVENT or RECORD_LINK_START */
    uint32_t paje_event; /* a hint for its number in Paje, from 20; or 0 */
    const Field *fields;
    size_t count;
    /* Set by the schema: */
    uint32_t id;
    size_t name_bytes; /* the total length of the fields' names */
} Layout;

/* A number; or clean text, with its length in `number`. */
typedef struct {
    int64_t number;
    const char *text;
} FieldValue;

typedef struct {
    const Layout *layout;
    const FieldValue *values; /* one for each field of the layout */
} Fields;

/* The number of words that fields_pack() fills. `fields` may be NULL. Texts that are too long are
 * shortened, between two characters. */
size_t fields_words(const Fields *fields);
void fields_pack(const Fields *fields, uint64_t *data);

/* The texts point into `data`, whose first word is the id of `layout`. */
void fields_unpack(const Layout *layout, const uint64_t *data, FieldValue values[FIELDS_MAX]);

static inline FieldValue field_of_real(double real)
{
    FieldValue value = {0};
    memcpy(&value.number, &real, sizeof real);
    return value;
}

static inline double field_real(int64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Writes any field but a text. */
static inline char *put_field(char *p, const Field *field, const char *id_prefix, int64_t number)
{
    if (field->format == FIELD_SIGNED)
        return put_fixed(p, number, field->digits);
    if (field->format == FIELD_HEX)
        return put_hex(put_string(p, "0x"), (uint64_t)number, 1);
    if (field->format == FIELD_REAL)
        return put_real(p, field_real(number));
    return put_unsigned(field->format == FIELD_ID ? put_string(p, id_prefix) : p, (uint64_t)number);
}

/* Whether put_field() writes a finite decimal number. */
static inline bool field_is_number(const Field *field, const char *id_prefix, int64_t number)
{
    if (field->format == FIELD_REAL)
        return __builtin_isfinite(field_real(number));
    return field->format != FIELD_HEX && (field->format != FIELD_ID || !*id_prefix);
}

#endif
