/* Runs the reader of each format on its inputs, and puts them all on one timeline. */
#ifndef DRIVER_READING_H
#define DRIVER_READING_H

#include "read/dump.h"

/* Dumps the inputs if `dump` is not NULL. */
void read_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump);

/* If the whole team can read the inputs that its first process has found, gives them to the others,
 * and returns true. */
bool inputs_share(GPtrArray **inputs, FileTree *tree, const T2pOptions *options, Comm *comm);

/* Whether a row's name may be known only once all has been read. */
bool inputs_rename_rows(const GPtrArray *inputs);

#endif
