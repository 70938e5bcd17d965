#include "read/ftrace/describe.h"

#include "read/ftrace/printk.h"

static char *put_address(char *p, uint64_t address)
{
    return put_hex(put_string(p, "0x"), address, 1);
}

static void append_text(GString *out, const char *raw, size_t length)
{
    length -= length > 0 && raw[length - 1] == '\n';
    text_commit(out, put_clean(text_reserve(out, 4 * length), raw, length));
}

static void append_name(GString *out, const char *name, uint64_t address)
{
    if (name)
        append_text(out, name, strlen(name));
    else
        text_commit(out, put_address(text_reserve(out, NUMBER_ROOM), address));
}

static void append_code(const DatFile *file, uint64_t address, GString *out)
{
    append_name(out, dat_symbol(&file->names[DAT_SYMBOLS], address), address);
}

/* Appends the labels that match the number, such as "(TIMER)" or "(D|K)". */
static void append_labels(GString *out, const DatField *field, uint64_t number)
{
    char before = '(';
    for (guint i = 0; i < field->labels->len; i++) {
        const DatLabel *label = &g_array_index(field->labels, DatLabel, i);
        bool has_bits = field->has_flags && label->number && !(label->number & ~number);
        if (!has_bits && label->number != number)
            continue;
        char *p = text_reserve(out, label->name->length + 1);
        text_commit(out, put_text(put_char(p, before), label->name));
        before = '|';
    }
    if (before == '|')
        g_string_append_c(out, ')');
}

static void append_array(GString *out, const DatField *field, DatBytes items)
{
    char *p = text_reserve(out, items.size * sizeof "-128,");
    for (size_t i = 0; i + field->width <= items.size; i += field->width) {
        int64_t number = dat_load_number(field, items.bytes + i, items.swapped);
        p = i ? put_char(p, ',') : p;
        if (field->is_signed || (uint64_t)number < 10)
            p = put_signed(p, number);
        else
            p = put_address(p, (uint64_t)number);
    }
    text_commit(out, p);
}

/* A stack ends early with an address of all zeros or all ones. */
static void append_callers(const DatFile *file, GString *out, size_t width, DatBytes items)
{
    for (size_t i = 0; i + width <= items.size; i += width) {
        uint64_t address = load_unsigned(items.bytes + i, width, items.swapped);
        if (address == 0 || address == (width == 4 ? UINT32_MAX : UINT64_MAX))
            break;
        if (i > 0)
            g_string_append_c(out, ',');
        append_code(file, address, out);
    }
}

static void append_value(const DatFile *file, const DatField *field, const DatBytes *event,
                         GString *out)
{
    uint64_t number = (uint64_t)dat_field_number(field, event);
    size_t length;
    switch (field->shape) {
    case DAT_NUMBER:
        if (field->is_signed)
            text_commit(out, put_signed(text_reserve(out, NUMBER_ROOM), (int64_t)number));
        else
            text_commit(out, put_unsigned(text_reserve(out, NUMBER_ROOM), number));
        if (field->labels)
            append_labels(out, field, number);
        break;
    case DAT_ADDRESS:
        append_name(out, dat_name(&file->names[DAT_STRINGS], number), number);
        break;
    case DAT_CODE:
        append_code(file, number, out);
        break;
    case DAT_TEXT: {
        const char *text = dat_field_text(field, event, &length);
        append_text(out, text, length);
        break;
    }
    case DAT_ARRAY:
        append_array(out, field, dat_field_bytes(field, event));
        break;
    case DAT_CALLERS:
        append_callers(file, out, field->width, dat_field_bytes(field, event));
        break;
    }
}

/* The fields of bprint are the caller, the address of a format, and its packed arguments. */
static bool append_printed(const DatFile *file, const DatField *arguments, const DatBytes *event,
                           GString *out)
{
    uint64_t address = (uint64_t)dat_field_number(arguments - 1, event);
    const char *format = dat_name(&file->names[DAT_STRINGS], address);
    if (!format)
        return false;
    char raw[DAT_PRINTK_ROOM];
    append_text(out, raw, dat_printk(raw, file, format, dat_field_bytes(arguments, event)));
    return true;
}

void dat_describe(const DatFile *file, const DatBytes *event, char separator, GString *out)
{
    const DatEventKind *kind = file->formats.kinds[dat_event_id(event)];
    for (guint i = 0; i < kind->fields->len; i++) {
        const DatField *field = &g_array_index(kind->fields, DatField, i);
        if (field->storage == DAT_FIXED && field->offset + field->width > event->size)
            continue;
        char *p = put_char(text_reserve(out, field->name->length + 2), separator);
        text_commit(out, put_char(put_text(p, field->name), '='));
        if (!(kind->is_bprint && i == 2 && append_printed(file, field, event, out)))
            append_value(file, field, event, out);
    }
}
