#include "cli/spelling.h"

#include <stdbool.h>
#include <string.h>

enum { NAME_LENGTH_MAX = 64 };

/* True for -no-bus. False for -o, and for combined short options without values, such as -qc. */
static bool is_long_with_one_dash(const char *option)
{
    const char *letters = option + 1;
    return letters[0] != '-' && letters[1] && letters[strspn(letters, "chqv")];
}

void normalize_option(GPtrArray *words, const char *option)
{
    if (strcmp(option, "--side-files") == 0 || strcmp(option, "-side-files") == 0)
        g_ptr_array_add(words, g_strdup("--side-files=all"));
    else if (option[1] == 'j' && g_ascii_isdigit(option[2]))
        g_ptr_array_add(words, g_strconcat("--jobs=", option + 2, NULL));
    else
        g_ptr_array_add(words, g_strconcat(is_long_with_one_dash(option) ? "-" : "", option, NULL));
}

/* Whether the normalized `option` takes the next argument as its value. */
static bool takes_value(const char *option, const GArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        const GOptionEntry *entry = &g_array_index(entries, GOptionEntry, i);
        if (option[1] == '-' ? strcmp(option + 2, entry->long_name) == 0
                             : option[1] == entry->short_name && !option[2])
            return entry->arg != G_OPTION_ARG_NONE;
    }
    return false;
}

char **normalize_arguments(char **argv, const GArray *entries, OptionNormalizer normalizer)
{
    GPtrArray *words = g_ptr_array_new();
    bool ended = false;
    bool is_value = false;
    for (char **word = argv; *word; word++) {
        const char *text = *word;
        ended |= !is_value && strcmp(text, "--") == 0;
        if (word == argv || ended || is_value || text[0] != '-' || !text[1]) {
            g_ptr_array_add(words, g_strdup(text));
            is_value = false;
            continue;
        }
        guint before = words->len;
        normalizer(words, text);
        is_value = words->len > before && takes_value(words->pdata[words->len - 1], entries);
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* Returns the edit distance, counting insertions, deletions, substitutions and transpositions. Both
 * lengths must be below NAME_LENGTH_MAX. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t table[NAME_LENGTH_MAX][NAME_LENGTH_MAX];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = MIN(MIN(table[i - 1][j], table[i][j - 1]) + 1,
                           table[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, table[i - 2][j - 2] + 1);
            table[i][j] = best;
        }
    }
    return table[a_length][b_length];
}

const char *nearest_option(const char *typed, const GArray *entries)
{
    typed += strspn(typed, "-");
    size_t length = strcspn(typed, "=");
    if (length < 2 || length >= NAME_LENGTH_MAX)
        return NULL;
    g_autofree char *wanted = g_ascii_strdown(typed, (gssize)length);
    const char *nearest = NULL;
    size_t min = 2 * MIN(length / 3 + 2, length); /* scores are twice the edit distance */
    for (guint i = 0; i < entries->len; i++) {
        const char *name = g_array_index(entries, GOptionEntry, i).long_name;
        size_t edits = 2 * distance(wanted, length, name, strlen(name));
        /* If one name is a prefix of the other, the score is between those of one and two edits. */
        if (g_str_has_prefix(name, wanted) || (strlen(name) > 3 && g_str_has_prefix(wanted, name)))
            edits = MIN(edits, 3);
        if (edits < min) {
            min = edits;
            nearest = name;
        }
    }
    return nearest;
}
