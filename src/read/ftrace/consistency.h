/* Checks that the events of one or more trace.dat files can share one time axis. It runs on the
 * main thread, once the files are open. */
#ifndef READ_FTRACE_CONSISTENCY_H
#define READ_FTRACE_CONSISTENCY_H

#include "read/ftrace/file.h"

/* Reports a failure if two of the DatFiles are of different runs or repeat each other, or if any
 * two buffers have unrelated clocks. */
void dat_check_one_run(const GPtrArray *files, Diagnostics *diag);

#endif
