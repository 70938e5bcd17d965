/* Formats the text of a trace_printk() from its format string and the binary arguments that the
 * kernel stored. It keeps no state, so any thread may call it. */
#ifndef READ_FTRACE_PRINTK_H
#define READ_FTRACE_PRINTK_H

#include "read/ftrace/file.h"

enum { DAT_PRINTK_ROOM = 4096 };

/* Returns the length of the text, which is truncated to fit and has not been cleaned. */
size_t dat_printk(char text[DAT_PRINTK_ROOM], const DatFile *file, const char *format,
                  DatBytes arguments);

#endif
