/* --dump for trace.dat files. */
#ifndef READ_FTRACE_DUMP_H
#define READ_FTRACE_DUMP_H

#include "read/dump.h"

/* `files` are DatFiles, which must last as long as `dump`. */
void dat_dump(T2pConversion *conversion, const GPtrArray *files, int64_t origin, Dump *dump);

#endif
