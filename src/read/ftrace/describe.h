/* Formats the fields of an event as clean text. It only reads the file, so any thread may call
 * it. */
#ifndef READ_FTRACE_DESCRIBE_H
#define READ_FTRACE_DESCRIBE_H

#include "read/ftrace/file.h"

/* Appends `separator` and NAME=VALUE for each field. The event's kind must have been parsed. */
void dat_describe(const DatFile *file, const DatBytes *event, char separator, GString *out);

#endif
