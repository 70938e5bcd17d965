#include "cli/format_flags.h"

/* Where GOption stores what was given for one option. */
typedef struct {
    gboolean on;
    char *value;
} CliFlagValue;

struct CliFormatFlags {
    unsigned count;
    CliFlagValue values[]; /* by the index of t2p_format_option() */
};

static GOptionGroup *group_named(GOptionContext *context, GHashTable *groups, const char *name)
{
    if (!name)
        return g_option_context_get_main_group(context);
    GOptionGroup *group = g_hash_table_lookup(groups, name);
    if (group)
        return group;
    g_autofree char *title =
        g_strdup_printf("Options for %s, which also work with a single dash:", name);
    g_autofree char *help = g_strdup_printf("Show the options for %s", name);
    group = g_option_group_new(name, title, help, NULL, NULL);
    g_option_context_add_group(context, group);
    g_hash_table_insert(groups, (char *)name, group);
    return group;
}

CliFormatFlags *format_flags_add(GOptionContext *context, GArray *all)
{
    unsigned count = 0;
    while (t2p_format_option(count))
        count++;
    CliFormatFlags *flags = g_malloc0(sizeof *flags + count * sizeof(CliFlagValue));
    flags->count = count;
    g_autoptr(GHashTable) groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < count; i++) {
        const T2pFormatOption *option = t2p_format_option(i);
        CliFlagValue *value = &flags->values[i];
        GOptionEntry entries[2] = {
            {.long_name = option->name,
             .short_name = option->letter,
             .arg = option->value_name ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
             .arg_data = option->value_name ? (void *)&value->value : &value->on,
             .description = option->help,
             .arg_description = option->value_name}};
        g_option_group_add_entries(group_named(context, groups, option->group), entries);
        g_array_append_vals(all, entries, 1);
    }
    return flags;
}

void format_flags_free(CliFormatFlags *flags)
{
    for (unsigned i = 0; i < flags->count; i++)
        g_free(flags->values[i].value);
    g_free(flags);
}

char **format_flags_given(const CliFormatFlags *flags)
{
    char **given = g_new0(char *, flags->count + 1);
    for (unsigned i = 0, length = 0; i < flags->count; i++) {
        const CliFlagValue *flag = &flags->values[i];
        if (flag->on || flag->value)
            given[length++] =
                g_strconcat(t2p_format_option(i)->name, flag->on ? NULL : "=", flag->value, NULL);
    }
    return given;
}
