/* Takes the reader of each input format through the steps of read/reader.h, and puts all formats on
 * one timeline. Under MPI, this is where shards are distributed and the schemas merged again. */
#ifndef DRIVER_READING_H
#define DRIVER_READING_H

#include "driver/conversion.h"
#include "write/writer.h"

typedef struct Reading Reading;

/* Collective. If all processes can share the reading of the inputs that the root has found, gives
 * the list to the others and returns true. */
bool reading_share_inputs(T2pConversion *conversion, GPtrArray **inputs, Comm *comm);

/* Opens the readers and lists their shards. `needs` are those of all writers together. */
Reading *reading_open(T2pConversion *conversion, const GPtrArray *inputs, WriterNeeds needs);

/* Whether a row's name may be known only once all has been read. */
bool reading_renames_rows(const Reading *reading);

/* Runs all shards, which fills the conversion's schema and records. */
void reading_run(Reading *reading);

/* Closes the readers. */
void reading_free(Reading *reading);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

#endif
