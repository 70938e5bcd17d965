/* Decodes the calling context tree of experiment.xml, which databases have before version 4. The
 * main thread calls it during the prescan. */
#ifndef READ_HPCTOOLKIT_EXPERIMENT_H
#define READ_HPCTOOLKIT_EXPERIMENT_H

#include "read/hpctoolkit/line.h"

/* Reads the tree's source, and sets `stated` to the range of times that it gives for the traces. */
void hpc_read_experiment(HpcTree *tree, HpcSpan *stated);

#endif
