/* Parses the header, sections and options of a trace.dat. It changes the DatFile, so only the
 * thread that is opening or reading the file may call it. */
#ifndef READ_FTRACE_HEADER_H
#define READ_FTRACE_HEADER_H

#include "read/ftrace/file.h"

/* Fills `file` from its source, without checking the bounds of the streams. Reports damage, and
 * continues where it can. */
void dat_read_header(DatFile *file);

/* Loads the kernel's symbols, once. They take megabytes, so this waits until an event needs
 * them. */
void dat_read_symbols(DatFile *file);

#endif
