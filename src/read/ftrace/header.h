/* Walks the header, sections and options of a trace.dat. */
#ifndef READ_FTRACE_HEADER_H
#define READ_FTRACE_HEADER_H

#include "read/ftrace/file.h"

/* Fills `file` with what its source says, unchecked. Reports damage, and goes on where it can. */
void dat_read_header(DatFile *file);

/* The kernel's symbols take megabytes, so they are left out until an event needs them. */
void dat_read_symbols(DatFile *file);

#endif
