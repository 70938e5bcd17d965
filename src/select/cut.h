/* Cuts a trace down to a window and some rows, as a sieve of its sorter, so that what is not wanted
 * is neither sorted nor stored.
 *
 * What comes out is an ordinary trace. States that are open at the window's start begin there, and
 * those open at its end are closed. Counters and channels start with what they held. A link that
 * crosses an edge is clipped to it, and one with an end on a row that is left out goes too. */
#ifndef SELECT_CUT_H
#define SELECT_CUT_H

#include "model/schema.h"
#include "order/sorter.h"

typedef struct Cut Cut;

/* Call before any record is added. NULL if the options keep everything. `names_change` tells
 * that a reader uses schema_rename(). */
Cut *cut_new(const T2pOptions *options, Schema *schema, Sorter *records, Team *team,
             bool names_change);
void cut_free(Cut *cut);

/* Call when all lanes are closed, before the sorter is finished and the schema frozen. `path` is
 * for messages. */
void cut_finish(Cut *cut, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cut, cut_free)

#endif
