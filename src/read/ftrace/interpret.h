/* Turns the events of trace.dat files into rows of CPUs and threads. */
#ifndef READ_FTRACE_INTERPRET_H
#define READ_FTRACE_INTERPRET_H

#include "driver/conversion.h"

/* `files` are DatFiles. */
void linux_interpret(T2pConversion *conversion, const GPtrArray *files, int64_t origin);

#endif
