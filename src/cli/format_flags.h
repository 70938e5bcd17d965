/* Gives the command a flag for each option that a reader or a writer declares. */
#ifndef CLI_FORMAT_FLAGS_H
#define CLI_FORMAT_FLAGS_H

#include "trace2paje.h"

typedef struct CliFormatFlags CliFormatFlags;

/* Adds the flags to `context`, which has its main group already, and their GOptionEntries to `all`.
 * Free the result after `context` has parsed the arguments. */
CliFormatFlags *format_flags_add(GOptionContext *context, GArray *all);
void format_flags_free(CliFormatFlags *flags);

/* The flags that were given, as a new list for T2pOptions.format_options. */
char **format_flags_given(const CliFormatFlags *flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CliFormatFlags, format_flags_free)

#endif
