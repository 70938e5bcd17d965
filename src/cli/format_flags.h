/* Gives the command a flag for each option that a reader or a writer declares. */
#ifndef CLI_FORMAT_FLAGS_H
#define CLI_FORMAT_FLAGS_H

#include "trace2paje.h"

typedef struct FormatFlags FormatFlags;

/* Adds the flags to `context`, which has its main group already, and their GOptionEntries to `all`.
 * Free the result after `context` has parsed the arguments. */
FormatFlags *format_flags_add(GOptionContext *context, GArray *all);
void format_flags_free(FormatFlags *flags);

/* The flags that were given, as a new list for T2pOptions.format_options. */
char **format_flags_given(const FormatFlags *flags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FormatFlags, format_flags_free)

#endif
