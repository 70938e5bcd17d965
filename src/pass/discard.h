/* Discards nearly all records before they are sorted, for when no output needs them, as with --info
 * alone. It keeps one record of each block, which is enough to tell that the trace is not empty. */
#ifndef PASS_DISCARD_H
#define PASS_DISCARD_H

#include "pass/pass.h"

/* Call before any record is added. */
Pass *discard_new(Sorter *records);

#endif
