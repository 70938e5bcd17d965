/* Orders and names lines, and gives them their containers: node, process, thread or stream. */
#ifndef READ_HPCTOOLKIT_ROWS_H
#define READ_HPCTOOLKIT_ROWS_H

#include "read/hpctoolkit/line.h"

/* Sorts and names the lines of the run. If there are `several`, names start with its folder's. */
void hpc_rows_arrange(const HpcRun *run, bool several);

/* The type of the states that are functions. */
const Type *hpc_rows_state_type(Schema *schema);

/* A container for each line, in an array that the caller frees. */
Container **hpc_rows_create(Schema *schema, const GPtrArray *lines);

#endif
