/* Cuts a trace down to a window and some rows, as a sieve of its sorter, so that what is not wanted
 * is neither sorted nor stored.
 *
 * What comes out is an ordinary trace. States that are open at the window's start begin there, and
 * those open at its end are closed. Counters and channels start with what they held. A link that
 * crosses an edge is clipped to it, and one with an end on a row that is left out goes too. */
#ifndef PASS_TRIM_H
#define PASS_TRIM_H

#include "model/schema.h"
#include "sort/sorter.h"

typedef struct Trim Trim;

/* Call before any record is added. NULL if the options keep everything. `names_change` tells
 * that a reader uses schema_rename(). */
Trim *trim_new(const T2pOptions *options, Schema *schema, Sorter *records, Comm *comm,
               bool names_change);
void trim_free(Trim *trim);

/* Call when all lanes are closed, before the sorter is finished and the schema frozen. `path` is
 * for messages. */
void trim_finish(Trim *trim, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trim, trim_free)

#endif
