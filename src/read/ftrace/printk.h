/* Makes the text of a trace_printk() from its format and the arguments as the kernel packed them.
 */
#ifndef READ_FTRACE_PRINTK_H
#define READ_FTRACE_PRINTK_H

#include "read/ftrace/file.h"

enum { DAT_PRINTK_ROOM = 4096 };

/* Returns the length of the raw text, which is cut to fit. */
size_t dat_printk(char text[DAT_PRINTK_ROOM], const DatFile *file, const char *format,
                  DatBytes arguments);

#endif
