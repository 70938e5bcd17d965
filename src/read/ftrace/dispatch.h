/* Reads the events of one trace.dat in time order, and passes each to its handler. */
#ifndef READ_FTRACE_DISPATCH_H
#define READ_FTRACE_DISPATCH_H

#include "read/ftrace/interpreter.h"
#include "read/reader.h"

/* Emits the events of `file` on new rows under `host`, and returns the time of the last one.
 * Different files may be interpreted in parallel. */
int64_t linux_interpret(const ReadContext *context, const LinuxTypes *types, DatFile *file,
                        Container *host, int64_t origin, Shard *shard);

#endif
