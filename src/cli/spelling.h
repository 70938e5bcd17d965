/* Options as people really type them. */
#ifndef CLI_SPELLING_H
#define CLI_SPELLING_H

#include <glib.h>

/* Appends the words that stand for `option` to `words`. */
typedef void (*Respeller)(GPtrArray *words, const char *option);

/* A copy of `argv` in which each option has been through `respeller`. Inputs and the values of
 * options stay as they are, even if they start with a dash. `entries` holds the GOptionEntry of
 * every option. */
char **respell(char **argv, const GArray *entries, Respeller respeller);

/* A Respeller for what GOption would not take: starpu_fxt_tool's single dashes, a value joined to
 * its letter as in -j4, and a bare --side-files, which would swallow the next argument. */
void respell_option(GPtrArray *words, const char *option);

/* The long name among `entries` that `typed` probably means, or NULL. */
const char *nearest_option(const char *typed, const GArray *entries);

#endif
