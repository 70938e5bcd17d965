/* Version 7 lists the streams of a buffer after their data, so a file that is cut short has lost
 * that list. The streams can still be told apart, though not which CPUs had no data. */
#ifndef READ_FTRACE_SALVAGE_H
#define READ_FTRACE_SALVAGE_H

#include "read/ftrace/file.h"

/* Adds the streams between two offsets to the file, numbering their CPUs from 0. */
void dat_salvage(DatFile *file, DatBuffer *buffer, uint64_t start, uint64_t end);

#endif
