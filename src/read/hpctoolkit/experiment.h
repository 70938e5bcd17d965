/* The context tree of experiment.xml, in databases before version 4. */
#ifndef READ_HPCTOOLKIT_EXPERIMENT_H
#define READ_HPCTOOLKIT_EXPERIMENT_H

#include "read/hpctoolkit/tree.h"

/* Reads the tree's source. */
void hpc_read_experiment(HpcTree *tree);

#endif
