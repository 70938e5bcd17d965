#include "driver/format_options.h"

#include "driver/registry.h"

/* The option at `*index` in `table`; or NULL, after taking the table's length off the index. */
static const FormatOption *table_option(const FormatOption *table, unsigned *index)
{
    for (; table && table->spelling.name; table++, --*index)
        if (*index == 0)
            return table;
    return NULL;
}

static const FormatOption *option_at(unsigned index)
{
    const FormatOption *option = NULL;
    for (const Reader *const *reader = registry_readers; *reader && !option; reader++)
        option = table_option((*reader)->options, &index);
    for (const Writer *const *writer = registry_writers; *writer && !option; writer++)
        option = table_option((*writer)->options, &index);
    return option;
}

const T2pFormatOption *t2p_format_option(unsigned index)
{
    const FormatOption *option = option_at(index);
    return option ? &option->spelling : NULL;
}

static const FormatOption *option_named(const char *name)
{
    const FormatOption *option = option_at(0);
    for (unsigned i = 1; option && strcmp(option->spelling.name, name) != 0; i++)
        option = option_at(i);
    return option;
}

/* `value` is NULL if the option was given without one. */
static void apply(T2pOptions *options, const FormatOption *option, char *value, Diagnostics *diag)
{
    const char *name = option->spelling.name;
    void *member = (char *)options + option->member;
    guint64 count = 0;
    if ((option->kind == OPTION_SWITCH) != !value)
        diag_fail(diag, T2P_ERROR_USAGE, "--%s takes %s value", name, value ? "no" : "a");
    else if (option->kind == OPTION_COUNT &&
             !g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT, &count, NULL))
        diag_fail(diag, T2P_ERROR_USAGE, "--%s takes a number from 1 up, not \"%s\"", name, value);
    else if (option->member && option->kind == OPTION_SWITCH)
        *(gboolean *)member = TRUE;
    else if (option->member && option->kind == OPTION_COUNT)
        *(unsigned *)member = (unsigned)count;
    else if (option->member)
        *(char **)member = value;
}

void format_options_apply(T2pOptions *options, Diagnostics *diag)
{
    for (char **given = options->format_options; given && *given; given++) {
        char *equals = strchr(*given, '=');
        g_autofree char *name = g_strndup(*given, strcspn(*given, "="));
        const FormatOption *option = option_named(name);
        if (option)
            apply(options, option, equals ? equals + 1 : NULL, diag);
        else
            diag_fail(diag, T2P_ERROR_USAGE, "no format of this build has the option \"%s\"", name);
    }
}
