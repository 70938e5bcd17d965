/* libtraceevent crashes or leaks on some corrupt descriptions, above all in the print format. So it
 * gets only the lines that declare fields, and of those only the ones that are well formed. */
#include "read/ftrace/event_formats.h"

#include <event-parse.h>
#include <stdlib.h>

#include "util/lock.h"

enum { NAME_LENGTH_MAX = 255, LINES_MAX = 256, LABELS_MAX = 1024 };

#define WORD "[A-Za-z_][A-Za-z_0-9]{0,255}"

/* Matches the parts of a declaration that do not affect the field's layout: attributes, a length
 * that is an expression, and further dimensions. */
static const char ignored_pattern[] =
    " ?__attribute__ ?\\(\\([^;]{0,99}\\)\\)|(?<=\\[)\\d{0,9}[^\\]\\d;][^\\];]{0,255}(?=\\])|"
    "(?<=\\])\\[[^;]{0,99}\\]";

static const char field_pattern[] =
    "\\A\tfield: ?" WORD "(?:[ *]{1,9}" WORD "){1,8}(?:\\[\\d{0,5}\\](?: " WORD ")?)?;"
    "\toffset:\\d{1,5};\tsize:\\d{1,5};(?:\tsigned:[01];)?\\z";

static const char label_pattern[] = "\\{ *(\\w{1,99}) *, *\"([^\"]{1,255})\" *\\}";

/* Fields that hold the address of kernel code. */
static const char *const code_fields[] = {"ip",        "parent_ip", "func", "function",
                                          "call_site", "caller",    NULL};

typedef struct {
    const Text *system, *name;
    char *text;
} DatDescription;

static void description_free(void *data)
{
    g_free(((DatDescription *)data)->text);
    g_free(data);
}

static void field_clear(void *data)
{
    g_clear_pointer(&((DatField *)data)->labels, g_array_unref);
}

void dat_formats_init(DatEventFormats *formats)
{
    *formats =
        (DatEventFormats){.kinds = g_new0(DatEventKind *, DAT_IDS),
                          .descriptions = g_hash_table_new_full(NULL, NULL, NULL, description_free),
                          .pool = text_pool_new()};
}

void dat_formats_clear(DatEventFormats *formats)
{
    for (size_t id = 0; id < DAT_IDS; id++) {
        if (formats->kinds[id]) {
            g_array_unref(formats->kinds[id]->fields);
            g_free(formats->kinds[id]);
        }
    }
    g_free(formats->kinds);
    g_hash_table_unref(formats->descriptions);
    text_pool_free(formats->pool);
}

static const Text *keep_name(DatEventFormats *formats, const char *start, size_t length)
{
    return text_pool_name(formats->pool, start, MIN(length, NAME_LENGTH_MAX));
}

void dat_formats_add(DatEventFormats *formats, const char *system, char *description)
{
    const char *id = strchr(description, '\n');
    if (!g_str_has_prefix(description, "name: ") || !id || !g_str_has_prefix(id, "\nID: ")) {
        g_free(description);
        return;
    }
    const char *name = description + strlen("name: ");
    DatDescription *kept = g_new(DatDescription, 1);
    *kept = (DatDescription){.system = keep_name(formats, system, strlen(system)),
                             .name = keep_name(formats, name, (size_t)(id - name)),
                             .text = description};
    g_hash_table_insert(formats->descriptions,
                        GSIZE_TO_POINTER(strtoul(id + strlen("\nID: "), NULL, 10)), kept);
}

/* Returns a description that has only the well-formed fields of `text`. Sets `whole` if no field
 * was left out. */
static GString *safe_description(const char *text, bool *whole)
{
    g_autoptr(GRegex) ignored = g_regex_new(ignored_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) field = g_regex_new(field_pattern, G_REGEX_RAW, 0, NULL);
    GString *safe = g_string_new("name: event\nID: 1\nformat:\n\n");
    g_auto(GStrv) lines = g_strsplit(text, "\n", LINES_MAX);
    *whole = false;
    bool flawed = false;
    for (guint i = 3, count = g_strv_length(lines); i < count; i++) {
        if (g_str_has_prefix(lines[i], "print fmt:")) {
            *whole = !flawed;
            break;
        }
        g_autofree char *line = g_regex_replace_literal(ignored, lines[i], -1, 0, "", 0, NULL);
        /* The library rewrites some words with this ending into strings. */
        if (line && g_regex_match(field, line, 0, NULL) && !strstr(line, "_PR_FMT"))
            g_string_append_printf(safe, "%s\n", line);
        else
            flawed |= *lines[i] != '\0';
    }
    return g_string_append(safe, "\nprint fmt: \"\"\n");
}

/* Finds the names that the print format gives to the field's values or bits. */
static void find_labels(DatEventFormats *formats, DatField *field, const char *text)
{
    g_autofree char *values = g_strdup_printf("__print_symbolic(REC->%s,", field->name->bytes);
    g_autofree char *bits = g_strdup_printf("__print_flags(REC->%s,", field->name->bytes);
    g_autofree char *masked = g_strdup_printf("__print_flags(REC->%s &", field->name->bytes);
    const char *start = strstr(text, values);
    field->has_flags = !start;
    if (!start && !(start = strstr(text, bits)) && !(start = strstr(text, masked)))
        return;
    const char *end = strstr(start + 1, "__print_");
    g_autoptr(GRegex) label = g_regex_new(label_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    field->labels = g_array_new(FALSE, FALSE, sizeof(DatLabel));
    g_regex_match_full(label, start, end ? end - start : -1, 0, 0, &match, NULL);
    for (; g_match_info_matches(match) && field->labels->len < LABELS_MAX;
         g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        DatLabel found = {.number = strtoull(number, NULL, 0),
                          .name = keep_name(formats, name, strlen(name))};
        /* Before Linux 4.1, softirqs are listed in order under the names of their constants. */
        if (g_str_has_suffix(number, "_SOFTIRQ"))
            found.number = field->labels->len;
        else if (!g_ascii_isdigit(*number))
            continue;
        g_array_append_val(field->labels, found);
    }
}

static bool is_width(unsigned size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static DatField make_field(DatEventFormats *formats, const DatEventKind *kind,
                           const struct tep_format_field *parsed)
{
    DatField field = {.name = keep_name(formats, parsed->name, strlen(parsed->name)),
                      .offset = (uint32_t)parsed->offset,
                      .size = (uint32_t)parsed->size,
                      .width = is_width(parsed->elementsize) ? parsed->elementsize : 1,
                      .is_signed = parsed->flags & TEP_FIELD_IS_SIGNED};
    bool is_pointer = parsed->flags & TEP_FIELD_IS_POINTER;
    if (parsed->flags & TEP_FIELD_IS_DYNAMIC)
        field.storage = g_str_has_prefix(parsed->type, "__rel_loc") ? DAT_RELATIVE : DAT_LOCATED;
    else if (field.size == 0)
        field.storage = DAT_TO_END;

    if (g_str_has_suffix(kind->name->bytes, "_stack") && strcmp(parsed->name, "caller") == 0) {
        /* A stack trace extends to the end of its event, whatever size the description gives. */
        field.shape = DAT_CALLERS;
        field.storage = DAT_TO_END;
        field.width = formats->long_size;
        field.is_signed = false;
    } else if (field.storage != DAT_FIXED || parsed->flags & TEP_FIELD_IS_ARRAY ||
               !is_width(field.size)) {
        bool is_text = strstr(parsed->type, "char") && !strstr(parsed->type, "unsigned");
        field.shape = is_text && !is_pointer ? DAT_TEXT : DAT_ARRAY;
    } else if (field.size == formats->long_size && g_strv_contains(code_fields, parsed->name) &&
               parsed->flags & (TEP_FIELD_IS_LONG | TEP_FIELD_IS_POINTER)) {
        field.shape = DAT_CODE;
    } else if (is_pointer) {
        field.shape = DAT_ADDRESS;
    }
    return field;
}

static bool parse_fields(DatEventFormats *formats, DatEventKind *kind, const char *text)
{
    /* In older versions of the library, the parser has global state. */
    static pthread_mutex_t parser = PTHREAD_MUTEX_INITIALIZER;
    bool whole;
    g_autoptr(GString) safe = safe_description(text, &whole);
    LOCK(&parser);
    struct tep_handle *tep = tep_alloc();
    struct tep_event *event = NULL;
    tep_set_long_size(tep, (int)formats->long_size);
    bool parsed = tep_parse_format(tep, &event, safe->str, safe->len, "trace") == 0;
    for (struct tep_format_field *next = parsed ? event->format.fields : NULL; next;
         next = next->next) {
        if (next->offset < DAT_COMMON_SIZE || g_str_has_prefix(next->name, "common_"))
            continue;
        DatField field = make_field(formats, kind, next);
        if (field.shape == DAT_NUMBER)
            find_labels(formats, &field, text);
        kind->has_code |= field.shape == DAT_CODE || field.shape == DAT_CALLERS;
        g_array_append_val(kind->fields, field);
    }
    tep_free(tep);
    return parsed && whole;
}

bool dat_formats_parse(DatEventFormats *formats, unsigned id)
{
    const DatDescription *description =
        g_hash_table_lookup(formats->descriptions, GUINT_TO_POINTER(id));
    DatEventKind *kind = formats->kinds[id] = g_new0(DatEventKind, 1);
    kind->fields = g_array_new(FALSE, FALSE, sizeof(DatField));
    g_array_set_clear_func(kind->fields, field_clear);
    const char *format = description ? strstr(description->text, "\nprint fmt: ") : NULL;
    kind->print_format = format ? format + strlen("\nprint fmt: ") : "";
    if (!description) {
        kind->system = kind->name = text_pool_printf(formats->pool, "event_%u", id);
        return false;
    }
    kind->system = description->system;
    kind->name = description->name;
    bool whole = parse_fields(formats, kind, description->text);
    kind->is_bprint = strcmp(kind->name->bytes, "bprint") == 0 && kind->fields->len == 3;
    return whole;
}

const DatField *dat_field(const DatEventKind *kind, const char *name)
{
    for (guint i = 0; i < kind->fields->len; i++)
        if (strcmp(g_array_index(kind->fields, DatField, i).name->bytes, name) == 0)
            return &g_array_index(kind->fields, DatField, i);
    return NULL;
}

const Text *dat_label(const DatField *field, uint64_t number)
{
    for (guint i = 0; field->labels && i < field->labels->len; i++)
        if (g_array_index(field->labels, DatLabel, i).number == number)
            return g_array_index(field->labels, DatLabel, i).name;
    return NULL;
}

DatBytes dat_field_bytes(const DatField *field, const DatBytes *event)
{
    size_t offset = field->offset;
    size_t size = field->storage == DAT_TO_END ? event->size : field->size;
    if (field->storage >= DAT_LOCATED) {
        size_t after = offset + 4;
        size_t word = after <= event->size ? load_u32(event->bytes + offset, event->swapped) : 0;
        offset = (word & 0xffff) + (field->storage == DAT_RELATIVE ? after : 0);
        size = word >> 16;
    }
    offset = MIN(offset, event->size);
    return (DatBytes){.bytes = event->bytes + offset,
                      .size = MIN(size, event->size - offset),
                      .swapped = event->swapped};
}
