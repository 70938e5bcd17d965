/* The table behind diag_add(): one entry for each kind of warning, with a count of its repeats
 * and the text of its first occurrence. Any thread may use it. */
#ifndef UTIL_WARNINGS_H
#define UTIL_WARNINGS_H

#include "util/diagnostics.h"

typedef struct Warnings Warnings;

Warnings *warnings_new(void);
void warnings_free(Warnings *warnings);
void warnings_clear(Warnings *warnings);

void warnings_add(Warnings *warnings, Severity severity, const Location *location,
                  const char *format, va_list arguments) G_GNUC_PRINTF(4, 0);

/* One line for each kind that has at least this severity, ordered by location. Free the result
 * with g_strfreev(). */
char **warnings_list(Warnings *warnings, Severity minimum);

/* Adds the sender's warnings to the receiver's. */
void warnings_serialize(Warnings *warnings, Serializer *serializer);

#endif
