/* Takes the identity and the call paths of a measured thread from its .hpcrun profile. These
 * functions may run in parallel for different lines and trees. */
#ifndef READ_HPCTOOLKIT_MEASURED_H
#define READ_HPCTOOLKIT_MEASURED_H

#include "read/hpctoolkit/line.h"

/* Fills in the line's header, and completes the identity that the name of its trace file gave. */
void hpc_measured_identify(HpcLine *line);

/* Adds the contexts of the profile, which is the tree's source, to the tree. The HpcStructures in
 * `structures` give the names of functions. */
void hpc_measured_read(HpcTree *tree, const GPtrArray *structures);

/* Whether the profile says that its thread has samples in a trace. */
bool hpc_measured_was_traced(const Source *profile);

#endif
