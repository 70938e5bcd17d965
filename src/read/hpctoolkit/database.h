/* Databases of version 4. */
#ifndef READ_HPCTOOLKIT_DATABASE_H
#define READ_HPCTOOLKIT_DATABASE_H

#include "read/hpctoolkit/bytes.h"
#include "read/hpctoolkit/line.h"

typedef struct {
    uint64_t start, size;
} HpcSection;

/* Checks the version and the ending of a file, and locates one of its sections. */
HpcSection hpc_database_section(HpcBytes *bytes, const char *ending, unsigned section);

/* The lines of trace.db, with their identities from profile.db. */
void hpc_add_database(HpcRun *run);

/* The contexts of meta.db, which is the tree's source. Fails if they do not fit `cct_db`, which may
 * be NULL. */
void hpc_read_meta(HpcTree *tree, const Source *cct_db);

#endif
