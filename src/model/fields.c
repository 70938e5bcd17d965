#include "model/fields.h"

/* The words of a record that are left for the fields, after a link's data and the layout's id. */
enum { FIELD_WORDS_MAX = RECORD_MAX_WORDS - LINK_WORDS - 1 };
_Static_assert((int)FIELDS_MAX < (int)FIELD_WORDS_MAX, "the numbers must fit in a record");

static size_t text_budget(const Layout *layout)
{
    return (FIELD_WORDS_MAX - layout->count) * sizeof(uint64_t);
}

/* The length that is stored of a text, which is taken from `*budget`. */
static size_t stored_length(const FieldValue *value, size_t *budget)
{
    size_t length = text_prefix(value->text, (size_t)value->number, MIN(*budget, FIELD_TEXT_MAX));
    *budget -= length;
    return length;
}

size_t fields_words(const Fields *fields)
{
    if (!fields)
        return 0;
    size_t budget = text_budget(fields->layout);
    size_t bytes = 0;
    for (size_t i = 0; i < fields->layout->count; i++)
        if (fields->layout->fields[i].format == FIELD_TEXT)
            bytes += stored_length(&fields->values[i], &budget);
    return 1 + fields->layout->count + record_words(bytes);
}

void fields_pack(const Fields *fields, uint64_t *data)
{
    if (!fields)
        return;
    const Layout *layout = fields->layout;
    size_t budget = text_budget(layout);
    *data++ = layout->id;
    char *text = (char *)(data + layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        const FieldValue *value = &fields->values[i];
        if (layout->fields[i].format == FIELD_TEXT) {
            data[i] = stored_length(value, &budget);
            text = put_bytes(text, value->text, data[i]);
        } else {
            data[i] = (uint64_t)value->number;
        }
    }
}

void fields_unpack(const Layout *layout, const uint64_t *data, FieldValue values[FIELDS_MAX])
{
    data++;
    const char *text = (const char *)(data + layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        values[i] = (FieldValue){(int64_t)data[i], text};
        if (layout->fields[i].format == FIELD_TEXT)
            text += data[i];
    }
}
