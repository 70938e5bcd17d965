/* Decodes the databases of version 4: trace.db and profile.db in database.c, and meta.db in meta.c.
 * The main thread calls these functions during the prescan. */
#ifndef READ_HPCTOOLKIT_DATABASE_H
#define READ_HPCTOOLKIT_DATABASE_H

#include "read/hpctoolkit/bytes.h"
#include "read/hpctoolkit/line.h"

typedef struct {
    uint64_t start, size;
} HpcSection;

/* Checks the version and the ending of a file, and locates one of its sections. */
HpcSection hpc_database_section(HpcBytes *bytes, const char *ending, unsigned section);

/* Adds the lines of trace.db to the run, with their identities from profile.db. */
void hpc_add_database(HpcRun *run);

/* Adds the contexts of meta.db, which is the tree's source, to the tree. Fails if their ids do not
 * match `cct_db`, which may be NULL. */
void hpc_read_meta(HpcTree *tree, const Source *cct_db);

#endif
