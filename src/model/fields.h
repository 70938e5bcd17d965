/* The extra fields of a record, such as a task's job number. In the record's data they are a layout
 * id, one word for each field (for text, its length), and then the bytes of the texts. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include <stdbool.h>

#include "sort/record.h"

enum {
    FIELDS_MAX = 13, /* pj_dump takes 20 tokens on a line, of which a link has 7 */
    FIELD_TEXT_MAX = 1200
};

typedef enum {
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_HEX,
    FIELD_ID, /* unsigned, and unique only after its container's id_prefix */
    FIELD_TEXT
} FieldFormat;

typedef struct {
    const char *name;
    FieldFormat format;
    unsigned digits; /* decimals of a signed field, or least width of a hexadecimal one */
    uint32_t number; /* its event type in Paraver, or 0 to leave it out there */
} Field;

typedef struct {
    RecordKind kind;
    uint32_t number; /* its event number in Paje, from 20 */
    const Field *fields;
    size_t count;
    uint32_t id;
} Layout;

/* A number, or clean text and its length. */
typedef struct {
    int64_t number;
    const char *text;
} FieldValue;

typedef struct {
    const Layout *layout;
    const FieldValue *values;
} Fields;

/* How many words fields_pack() fills. `fields` may be NULL. */
size_t fields_words(const Fields *fields);
void fields_pack(const Fields *fields, uint64_t *data);

/* The values point into `data`. Its first word is the id of `layout`. */
void fields_unpack(const Layout *layout, const uint64_t *data, FieldValue values[FIELDS_MAX]);

#endif
