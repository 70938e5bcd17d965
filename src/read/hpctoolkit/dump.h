/* The raw events of --dump: the samples of each line and, for a directory that has no trace, the
 * content of its profiles and metric files. Each line or file is one stream and one shard.
 *
 * The main thread creates the dump, which borrows the prescan. Its shards may then be read in
 * parallel, each by one thread. */
#ifndef READ_HPCTOOLKIT_DUMP_H
#define READ_HPCTOOLKIT_DUMP_H

#include "read/hpctoolkit/prescan.h"
#include "read/reader.h"

typedef struct HpcDump HpcDump;

/* Declares the streams, and adds the shards to `shards`. */
HpcDump *hpc_dump_new(const HpcPrescan *prescan, ShardList *shards);
void hpc_dump_free(HpcDump *dump);

void hpc_dump_read(const HpcDump *dump, size_t index, RunWriter *records);

#endif
