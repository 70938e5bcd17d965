/* Lists the raw events of a trace.dat for --dump. See model/raw_streams.h. */
#ifndef READ_FTRACE_DUMP_H
#define READ_FTRACE_DUMP_H

#include "read/ftrace/file.h"

/* Declares the file's streams, with `prefix` before their names. Returns the number of the first.
 * For the main thread. `file` must last until the dump has been written. */
uint32_t dat_dump_add_streams(RawStreams *raw, const DatFile *file, const char *prefix);

/* Appends the file's events to `records`. Different files may be read in parallel. */
void dat_dump_read(const ReadContext *context, DatFile *file, uint32_t first_stream, int64_t origin,
                   RunWriter *records);

#endif
