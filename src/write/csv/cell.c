#include "write/csv/cell.h"

#include "write/labels.h"

/* Writes one cell, quoted if necessary. `guarded` puts an apostrophe before the text. */
static char *put_cell(char *p, const char *text, size_t length, bool guarded)
{
    /* Spreadsheets may also split at a semicolon, and readers may trim spaces. */
    bool quoted = false;
    for (size_t i = 0; i < length; i++)
        quoted |= text[i] == '"' || text[i] == ',' || text[i] == ';';
    quoted |= length > 0 && text[length - 1] == ' ';
    if (quoted)
        p = put_char(p, '"');
    if (guarded)
        p = put_char(p, '\'');
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            p = put_char(p, '"');
        p = put_char(p, text[i]);
    }
    return quoted ? put_char(p, '"') : p;
}

static bool starts_like_a_formula(char first)
{
    return first == '=' || first == '+' || first == '-' || first == '@' || first == ' ' ||
           first == '\'';
}

char *csv_put_field(char *p, const char *text, size_t length)
{
    size_t number = length > 0 && *text == '-';
    while (number < length && g_ascii_isdigit(text[number]))
        number++;
    return put_cell(p, text, length, number < length && starts_like_a_formula(*text));
}

/* Whether a spreadsheet, R or pandas could parse the name as a number, a date, a boolean, an error
 * code or a missing value. */
static bool looks_like_a_value(const char *name)
{
    static const char *const words[] = {"NA",   "N/A",  "<NA>",  "NaN",    "NULL",
                                        "None", "true", "false", "1.#IND", "1.#QNAN"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(name, words[i]) == 0)
            return true;
    return *name == '#' ||
           (!name[strspn(name, G_CSET_DIGITS ".,:/+-eE%$() ")] && strpbrk(name, G_CSET_DIGITS));
}

char *csv_name(const char *name)
{
    name = visible_name(name);
    char *cell = g_malloc(2 * strlen(name) + 4);
    bool guarded = starts_like_a_formula(*name) || looks_like_a_value(name);
    *put_cell(cell, name, strlen(name), guarded) = '\0';
    return cell;
}
