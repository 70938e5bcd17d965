/* A writer that hands each record to the function of a program that uses the library. Its slices
 * must come one after the other. */
#ifndef WRITE_RECEIVER_H
#define WRITE_RECEIVER_H

#include "write/writer.h"

extern const Writer receiver_writer;

/* In place of the writer's `open`. */
void *receiver_new(const T2pOptions *options, Diagnostics *diag);

#endif
