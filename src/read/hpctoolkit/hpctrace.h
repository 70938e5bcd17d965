/* Adds to a run the lines of .hpctrace files, and of experiment.mt, which is a concatenation of
 * such files with an index. The main thread calls these functions during the prescan. */
#ifndef READ_HPCTOOLKIT_HPCTRACE_H
#define READ_HPCTOOLKIT_HPCTRACE_H

#include "read/hpctoolkit/line.h"

void hpc_add_trace(HpcRun *run, const HpcFile *file);
void hpc_add_merged(HpcRun *run, const Source *source);

#endif
