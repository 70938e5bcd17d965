/* Databases of version 4. */
#ifndef READ_HPCTOOLKIT_DATABASE_H
#define READ_HPCTOOLKIT_DATABASE_H

#include "read/hpctoolkit/bytes.h"
#include "read/hpctoolkit/line.h"

/* Checks the version and the ending of a file, and gives the offset of one of its sections. */
uint64_t hpc_database_section(HpcBytes *bytes, const char *ending, unsigned section);

/* The lines of trace.db, with their identities from profile.db. */
void hpc_add_database(HpcRun *run);

/* The contexts of meta.db, which is the tree's source. */
void hpc_read_meta(HpcTree *tree);

#endif
