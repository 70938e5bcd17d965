/* Options as people really type them. */
#ifndef CLI_SPELLING_H
#define CLI_SPELLING_H

#include <glib.h>

/* Respells what GOption would not take: starpu_fxt_tool's single dashes, a value joined to its
 * letter as in -j4, and a bare --side-files, which would swallow the next argument. */
char **respell(char **argv);

/* The one of `names`, which are without dashes, that `typed` probably means; or NULL. */
const char *nearest_option(const char *typed, const GPtrArray *names);

#endif
