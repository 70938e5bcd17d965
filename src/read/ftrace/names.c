#include "read/ftrace/names.h"

#include <stdlib.h>
#include <string.h>

enum { FUNCTION_MAX = 1 << 20 }; /* an address further past a symbol is not part of it */

typedef struct {
    uint64_t number;
    const char *name;
} DatNameEntry;

static int entry_compare(const void *a, const void *b)
{
    uint64_t left = ((const DatNameEntry *)a)->number;
    uint64_t right = ((const DatNameEntry *)b)->number;
    return (left > right) - (left < right);
}

/* Parses " T name\t[module]". Absolute symbols and ARM's "$x" mapping symbols do not name code. */
static char *symbol_name(char *rest)
{
    if (strlen(rest) < 4 || g_ascii_tolower(rest[1]) == 'a' || rest[3] == '$')
        return NULL;
    rest[3 + strcspn(rest + 3, "\t")] = '\0';
    return rest + 3;
}

/* Parses ` : "text"`, in which the kernel escapes line ends, tabs and quotes. */
static char *string_name(char *rest)
{
    char *open = strchr(rest, '"');
    char *close = strrchr(rest, '"');
    if (open == close)
        return NULL;
    char *to = rest;
    for (const char *from = open + 1; from < close; from++) {
        const char *escape = *from == '\\' ? strchr("n\nt\t\"\"", from[1]) : NULL;
        if (escape && escape[1] && *escape >= ' ') {
            *to++ = escape[1];
            from++;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return rest;
}

static char *thread_name(char *rest)
{
    return *rest == ' ' ? rest + 1 : NULL;
}

void dat_names_load(DatNames *names, DatTable table, char *text)
{
    static char *(*const name_in[])(char *) = {symbol_name, string_name, thread_name};
    dat_names_clear(names);
    *names = (DatNames){.text = text, .entries = g_array_new(FALSE, FALSE, sizeof(DatNameEntry))};
    for (char *line; (line = strsep(&text, "\n"));) {
        uint64_t number = strtoull(line, &line, table == DAT_THREADS ? 10 : 16);
        char *name = number ? name_in[table](line) : NULL;
        if (!name)
            continue;
        name[strnlen(name, DAT_NAME_MAX)] = '\0';
        g_array_append_vals(names->entries, &(DatNameEntry){.number = number, .name = name}, 1);
    }
    g_array_sort(names->entries, entry_compare);
}

void dat_names_clear(DatNames *names)
{
    g_clear_pointer(&names->text, g_free);
    g_clear_pointer(&names->entries, g_array_unref);
}

/* The name of the greatest number that is at most `reach` below `number`. */
static const char *find(const DatNames *names, uint64_t number, uint64_t reach)
{
    if (!names->entries || names->entries->len == 0)
        return NULL;
    const DatNameEntry *entry = &g_array_index(names->entries, DatNameEntry, 0);
    for (size_t count = names->entries->len; count > 1; count -= count / 2)
        entry += entry[count / 2].number <= number ? count / 2 : 0;
    return entry->number <= number && number - entry->number <= reach ? entry->name : NULL;
}

const char *dat_name(const DatNames *names, uint64_t number)
{
    return find(names, number, 0);
}

const char *dat_symbol(const DatNames *names, uint64_t address)
{
    return find(names, address, FUNCTION_MAX);
}
