/* Checks that the files of a recording are the chunks of one run, and that none is missing. A file
 * has no header, so the evidence is its name, its first and last records, and their times. The main
 * thread calls it at the end of the prescan. */
#ifndef READ_SHARK_CHUNKS_H
#define READ_SHARK_CHUNKS_H

#include "read/shark/prescan.h"

/* Fails on files of different runs. Reports a missing chunk as damage, and marks the gap in the
 * prescan's segments. */
void shark_check_chunks(SharkPrescan *prescan, FileTree *tree, Diagnostics *diag);

#endif
