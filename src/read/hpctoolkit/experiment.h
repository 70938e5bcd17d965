/* The context tree of experiment.xml, in databases before version 4. */
#ifndef READ_HPCTOOLKIT_EXPERIMENT_H
#define READ_HPCTOOLKIT_EXPERIMENT_H

#include "read/hpctoolkit/line.h"

/* Reads the tree's source, and sets `stated` to the range of times that it gives for the traces. */
void hpc_read_experiment(HpcTree *tree, HpcSpan *stated);

#endif
