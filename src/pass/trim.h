/* Trims the trace to the window and the rows that the options choose. The pass works before
 * sorting, so that what is not wanted is neither sorted nor stored.
 *
 * The result is an ordinary trace. States that are open at the window's start begin there, and
 * those open at its end are closed there. Counters and channels start with the value that they had.
 * A link that crosses an edge is clipped to it, and a link to a row that is left out is dropped.
 * Task records from before the window move to its start. */
#ifndef PASS_TRIM_H
#define PASS_TRIM_H

#include "model/schema.h"
#include "pass/pass.h"

typedef struct {
    const T2pOptions *options;
    Schema *schema;
    Sorter *records;
    Comm *comm;
    const char *trace_name; /* for messages */
    bool names_change;      /* a reader uses schema_rename() */
} TrimSetup;

/* Call before any record is added. Returns NULL if the options keep everything. */
Pass *trim_new(const TrimSetup *setup);

#endif
