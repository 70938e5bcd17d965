/* The fields of an event as clean text. */
#ifndef READ_FTRACE_DESCRIBE_H
#define READ_FTRACE_DESCRIBE_H

#include "read/ftrace/file.h"

/* Appends `separator` and NAME=VALUE for each field. The event's kind must have been parsed. */
void dat_describe(const DatFile *file, const DatBytes *event, char separator, GString *out);

#endif
