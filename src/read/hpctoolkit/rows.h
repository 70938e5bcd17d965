/* Sorts and names lines, and creates their containers: node, process, and thread or GPU stream. */
#ifndef READ_HPCTOOLKIT_ROWS_H
#define READ_HPCTOOLKIT_ROWS_H

#include "read/hpctoolkit/line.h"

/* Sorts and names the lines of the run. If there are `several` runs, each name starts with that of
 * the run's directory. For the main thread. */
void hpc_rows_arrange(const HpcRun *run, bool several);

/* Declares the types, and returns that of the states, which are functions. Any thread may call
 * it. */
const Type *hpc_rows_state_type(Schema *schema);

/* Returns the container of each line, in an array that the caller frees. For the main thread. */
Container **hpc_rows_create(Schema *schema, const GPtrArray *lines);

#endif
