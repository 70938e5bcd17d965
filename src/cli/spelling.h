/* Rewrites option spellings that GOption does not accept, and suggests corrections for typos. */
#ifndef CLI_SPELLING_H
#define CLI_SPELLING_H

#include <glib.h>

/* Appends the arguments that replace `option` to `words`, as newly allocated strings. */
typedef void (*OptionNormalizer)(GPtrArray *words, const char *option);

/* Returns a copy of `argv` in which `normalizer` has rewritten each option. Inputs and the values
 * of options are unchanged, even if they start with a dash. `entries` holds the GOptionEntry of
 * every option. Free the result with g_strfreev(). */
char **normalize_arguments(char **argv, const GArray *entries, OptionNormalizer normalizer);

/* The default OptionNormalizer. It handles starpu_fxt_tool's long options with a single dash, the
 * attached value in -j4, and --side-files without a value, which would consume the next
 * argument. */
void normalize_option(GPtrArray *words, const char *option);

/* Returns the long name in `entries` that is closest to `typed`, or NULL if none is close. */
const char *nearest_option(const char *typed, const GArray *entries);

#endif
