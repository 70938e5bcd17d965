/* Recovers the streams of a truncated file, while the main thread opens it. Version 7 lists the
 * streams of a buffer after their data, so such a file has lost the list. The boundaries of the
 * streams can still be found, but not which CPUs had no data. */
#ifndef READ_FTRACE_SALVAGE_H
#define READ_FTRACE_SALVAGE_H

#include "read/ftrace/file.h"

/* Adds the streams between two offsets to the file, numbering their CPUs from 0. */
void dat_salvage(DatFile *file, DatBuffer *buffer, uint64_t start, uint64_t end);

#endif
