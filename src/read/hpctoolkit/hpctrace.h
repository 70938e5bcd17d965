/* Finds the lines in .hpctrace files, and in experiment.mt, which holds such files end to end. */
#ifndef READ_HPCTOOLKIT_HPCTRACE_H
#define READ_HPCTOOLKIT_HPCTRACE_H

#include "read/hpctoolkit/line.h"

void hpc_add_trace(HpcRun *run, const HpcFile *file);
void hpc_add_merged(HpcRun *run, const Source *source);

#endif
