/* Makes one schema again of those that the processes of a team have added to, each for itself. */
#ifndef DIST_SCHEMA_MERGE_H
#define DIST_SCHEMA_MERGE_H

#include "model/schema.h"
#include "parallel/comm.h"
#include "sort/sorter.h"

typedef struct SchemaMerge SchemaMerge;

/* Call while all have the same schema. */
SchemaMerge *schema_merge_begin(Schema *schema, Comm *comm);

/* They have the same again, with the same ids. What was added in between keeps its address but may
 * change its id, so the lanes of `records` that are new since the last call get a IdRemap. */
void schema_merge_end(SchemaMerge *self, Sorter *records);

#endif
