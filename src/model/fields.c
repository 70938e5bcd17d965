#include "model/fields.h"

#include "util/text.h"

_Static_assert(FIELDS_MAX *(1 + FIELD_TEXT_MAX / 8) + 8 <= RECORD_MAX_WORDS, "must fit");

static size_t text_length(const FieldValue *value)
{
    return text_prefix(value->text, (size_t)value->number, FIELD_TEXT_MAX);
}

size_t fields_words(const Fields *fields)
{
    if (!fields)
        return 0;
    size_t bytes = 0;
    for (size_t i = 0; i < fields->layout->count; i++)
        if (fields->layout->fields[i].format == FIELD_TEXT)
            bytes += text_length(&fields->values[i]);
    return 1 + fields->layout->count + record_words(bytes);
}

void fields_pack(const Fields *fields, uint64_t *data)
{
    if (!fields)
        return;
    const Layout *layout = fields->layout;
    *data++ = layout->id;
    char *text = (char *)(data + layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        const FieldValue *value = &fields->values[i];
        if (layout->fields[i].format == FIELD_TEXT) {
            data[i] = text_length(value);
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
