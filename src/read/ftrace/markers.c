/* Markers in the convention of Android's atrace. Programs write them as text to trace_marker:
 *
 *     B|pid|name                E                     a slice of the writing thread
 *     S|pid|name|cookie         F|pid|name|cookie     an asynchronous slice
 *     G|pid|row|name|cookie     H|pid|row|cookie      the same, on a named row
 *     I|pid|name                N|pid|row|name        an instant
 *     C|pid|name|value                                a counter
 *
 * Chrome adds "|arguments|category" to a slice, and "|category" after a number. Drivers print the
 * same text with trace_printk(), or have a tracing_mark_write event with a field for each part. */
#include "read/ftrace/handlers.h"
#include "read/ftrace/marker_rows.h"
#include "read/ftrace/printk.h"

enum { NUMBER_LENGTH_MAX = 63 };

/* Removes the text up to the first bar, and returns it. Without a bar, that is all of the text. */
static LinuxMarkerText take_first(LinuxMarkerText *text)
{
    const char *bar = memchr(text->start, '|', text->length);
    LinuxMarkerText first = {.start = text->start,
                             .length = bar ? (size_t)(bar - text->start) : text->length};
    size_t taken = first.length + (bar != NULL);
    *text = (LinuxMarkerText){.start = text->start + taken, .length = text->length - taken};
    return first;
}

/* Moves the text after the last bar to `last`. Returns false if there is no bar. */
static bool take_last(LinuxMarkerText *text, LinuxMarkerText *last)
{
    size_t start = text->length;
    while (start > 0 && text->start[start - 1] != '|')
        start--;
    if (start == 0)
        return false;
    *last = (LinuxMarkerText){.start = text->start + start, .length = text->length - start};
    text->length = start - 1;
    return true;
}

static bool parse_integer(LinuxMarkerText text, int64_t *number)
{
    const char *start = text.start;
    const char *end = start + text.length;
    while (start < end && *start == ' ')
        start++;
    bool negative = start < end && *start == '-';
    start += start < end && (negative || *start == '+');
    *number = 0;
    for (const char *p = start; p < end; p++)
        if (!g_ascii_isdigit(*p) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, negative ? '0' - *p : *p - '0', number))
            return false;
    return start < end;
}

/* Parses a counter's value, such as 0.75 or 1e+06. */
static bool parse_real(LinuxMarkerText text, LinuxMarker *marker)
{
    char digits[NUMBER_LENGTH_MAX + 1] = "";
    if (text.length == 0 || text.length > NUMBER_LENGTH_MAX)
        return false;
    memcpy(digits, text.start, text.length);
    char *end;
    double value = g_ascii_strtod(digits, &end);
    if (*end || !(ABS(value) < 9e18))
        return false;
    marker->is_fraction = ABS(value) < 9e12 && value != (double)(int64_t)value;
    value *= marker->is_fraction ? 1e6 : 1;
    marker->number = (int64_t)(value + (value < 0 ? -0.5 : 0.5));
    return true;
}

/* Removes "|number" or "|number|category" from the end, since a name can hold bars. */
static bool take_number(LinuxMarkerText *text, LinuxMarker *marker)
{
    LinuxMarkerText field;
    for (int tries = 0; tries < 2 && take_last(text, &field); tries++)
        if (parse_integer(field, &marker->number) ||
            (marker->type == 'C' && parse_real(field, marker)))
            return true;
    return false;
}

/* Removes Chrome's "|arguments|category". The arguments are empty, or "key=value;key=value". */
static LinuxMarkerText without_arguments(LinuxMarkerText text)
{
    LinuxMarkerText name = text;
    LinuxMarkerText category;
    LinuxMarkerText arguments;
    bool is_chrome = take_last(&name, &category) && take_last(&name, &arguments) &&
                     (arguments.length == 0 || memchr(arguments.start, '=', arguments.length));
    return is_chrome ? name : text;
}

static bool parse_marker(LinuxMarkerText text, LinuxMarker *marker)
{
    while (text.length > 0 && g_ascii_isspace(text.start[text.length - 1]))
        text.length--;
    LinuxMarkerText type = take_first(&text);
    if (type.length != 1)
        return false;
    *marker = (LinuxMarker){.type = *type.start};
    if (marker->type == 'E')
        return true;
    int64_t pid;
    LinuxMarkerText digits = take_first(&text);
    bool has_name = text.start > digits.start + digits.length;
    if (!has_name || !parse_integer(digits, &pid) || pid < 0 || pid > INT32_MAX)
        return false;
    marker->pid = (int32_t)pid;
    if (strchr("CSFGH", marker->type) && !take_number(&text, marker))
        return false;
    marker->row = strchr("GHN", marker->type) ? take_first(&text) : text;
    marker->name = marker->type == 'B' ? without_arguments(text) : text;
    return true;
}

static Track *slices_of(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return linux_thread_track(interpreter, linux_writer(interpreter, event), LINUX_SLICE);
}

static bool emit_marker(LinuxInterpreter *interpreter, const LinuxEvent *event,
                        const LinuxMarker *marker)
{
    const LinuxMarkerText *name = &marker->name;
    switch (marker->type) {
    case 'B':
        emitter_push(interpreter->emitter, slices_of(interpreter, event), event->time,
                     linux_value(interpreter, LINUX_SLICE, name->start, name->length));
        return true;
    case 'E':
        if (slices_of(interpreter, event)->depth == 0)
            return false;
        emitter_pop(interpreter->emitter, slices_of(interpreter, event), event->time);
        return true;
    case 'C':
        return linux_marker_count(interpreter, event->time, marker);
    case 'S':
    case 'G':
        return linux_marker_start(interpreter, event->time, marker);
    case 'F':
    case 'H':
        return linux_marker_finish(interpreter, event->time, marker);
    case 'I':
    case 'N':
        if (name->length == 0)
            return false;
        linux_emit_point(
            interpreter, event, event->pid ? linux_writer(interpreter, event) : NULL,
            text_pool_name(interpreter->pool, name->start, MIN(name->length, DAT_NAME_MAX)));
        return true;
    default:
        return false;
    }
}

static bool emit_text_marker(LinuxInterpreter *interpreter, const LinuxEvent *event,
                             LinuxMarkerText text)
{
    LinuxMarker marker;
    return parse_marker(text, &marker) && emit_marker(interpreter, event, &marker);
}

static LinuxMarkerText field_text(const DatField *field, const LinuxEvent *event)
{
    LinuxMarkerText text;
    text.start = dat_field_text(field, &event->data, &text.length);
    return text;
}

bool linux_marker(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return emit_text_marker(interpreter, event, field_text(&event->binding->fields[0], event));
}

/* The constant string whose address is in the first field, or NULL. */
static const char *constant_string(const LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return dat_name(&interpreter->file->names[DAT_STRINGS], (uint64_t)linux_number(event, 0));
}

bool linux_printk_marker(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    const char *format = constant_string(interpreter, event);
    if (!format || !*format || (*format != '%' && *format != 'E' && format[1] != '|'))
        return false;
    char text[DAT_PRINTK_ROOM];
    DatBytes arguments = dat_field_bytes(&event->binding->fields[1], &event->data);
    return emit_text_marker(
        interpreter, event,
        (LinuxMarkerText){.start = text,
                          .length = dat_printk(text, interpreter->file, format, arguments)});
}

bool linux_puts_marker(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    const char *text = constant_string(interpreter, event);
    return text && emit_text_marker(interpreter, event,
                                    (LinuxMarkerText){.start = text, .length = strlen(text)});
}

/* The first field that has one of the names, or NULL. Drivers use different names for the same
 * thing. */
static const DatField *any_field(const DatEventKind *kind, const char *const *names)
{
    const DatField *field = NULL;
    for (; *names && !field; names++)
        field = dat_field(kind, *names);
    return field;
}

#define ANY_FIELD(kind, ...) any_field(kind, (const char *const[]){__VA_ARGS__, NULL})

/* Returns the marker's atrace letter, or 0 if there is none. Drivers store it as a character, a
 * string, a labelled number, a flag for B or E, or a constant in the print format. */
static char driver_marker_type(const LinuxEvent *event)
{
    const DatEventKind *kind = event->binding->kind;
    const DatField *begins = dat_field(kind, "trace_begin");
    const DatField *type = ANY_FIELD(kind, "trace_type", "type", "tag", "flags");
    int64_t number = type ? dat_field_number(type, &event->data) : 0;
    const Text *label = type ? dat_label(type, (uint64_t)number) : NULL;
    if (type && type->shape == DAT_TEXT) {
        LinuxMarkerText text = field_text(type, event);
        return (char)(text.length == 1 ? *text.start : 0);
    }
    if (label)
        return *label->bytes;
    if (number >= 'A' && number <= 'Z')
        return (char)number;
    if (begins)
        return dat_field_number(begins, &event->data) ? 'B' : 'E';
    bool counts = g_str_has_prefix(kind->print_format, "\"C|") || dat_field(kind, "counter_name");
    return counts ? 'C' : 0;
}

bool linux_driver_marker(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    const DatEventKind *kind = event->binding->kind;
    const DatField *first = (const DatField *)(void *)kind->fields->data;
    if (kind->fields->len == 1 && first->shape == DAT_TEXT)
        return emit_text_marker(interpreter, event, field_text(first, event));
    const DatField *name =
        ANY_FIELD(kind, "trace_name", "counter_name", "name", "func_name", "str");
    const DatField *pid = ANY_FIELD(kind, "pid", "tgid");
    const DatField *value = ANY_FIELD(kind, "value", "data");
    LinuxMarker marker = {.type = driver_marker_type(event),
                          .pid = pid ? (int32_t)dat_field_number(pid, &event->data) : event->pid,
                          .number = value ? dat_field_number(value, &event->data) : 0};
    if (!name || name->shape != DAT_TEXT || marker.pid < 0 || (marker.type == 'C' && !value))
        return false;
    marker.row = marker.name = field_text(name, event);
    return emit_marker(interpreter, event, &marker);
}
