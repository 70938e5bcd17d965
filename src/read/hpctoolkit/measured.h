/* What the profile of a measured thread tells of its line. */
#ifndef READ_HPCTOOLKIT_MEASURED_H
#define READ_HPCTOOLKIT_MEASURED_H

#include "read/hpctoolkit/line.h"

/* Improves on what the name of the trace file told. */
void hpc_measured_identify(HpcLine *line);

/* The contexts of the profile that is the tree's source. `structures` name its functions. */
void hpc_measured_read(HpcTree *tree, const GPtrArray *structures);

/* Whether the profile says that its thread has samples in a trace. */
bool hpc_measured_was_traced(const Source *profile);

#endif
