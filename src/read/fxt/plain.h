/* Shows the FxT files of an unknown program. Each file is one process and one shard. */
#ifndef READ_FXT_PLAIN_H
#define READ_FXT_PLAIN_H

#include "read/reader.h"

typedef struct FxtPlainTrace FxtPlainTrace;

/* Declares the types and the processes, on the main thread. `files` holds FxtFiles. The arguments
 * must outlive the result. */
FxtPlainTrace *fxt_plain_new(const ReadContext *context, const GPtrArray *files);
void fxt_plain_free(FxtPlainTrace *trace);

/* Reads one file. Different shards may be read in parallel. */
int64_t fxt_plain_read_shard(const FxtPlainTrace *trace, Shard *shard);

#endif
