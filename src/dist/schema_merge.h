/* Under MPI each process runs some of the shards, and so adds different items to its own copy of
 * the schema. Merging makes the copies equal again, with the same ids everywhere. */
#ifndef DIST_SCHEMA_MERGE_H
#define DIST_SCHEMA_MERGE_H

#include "model/schema.h"
#include "parallel/comm.h"
#include "sort/sorter.h"

typedef struct SchemaMerge SchemaMerge;

/* Call while all processes have the same schema. Returns NULL for a single process. */
SchemaMerge *schema_merge_begin(Schema *schema, Comm *comm);

/* Collective; frees `merge`, which may be NULL. Items that were added in between keep their
 * addresses, but may get other ids. The result changes the ids in this process's records to match:
 * give it to sorter_set_remap(). It belongs to the schema, and is NULL if no id has changed. */
const IdRemap *schema_merge_end(SchemaMerge *merge);

#endif
