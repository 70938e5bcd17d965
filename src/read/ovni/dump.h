/* Lists the raw events of an ovni trace, for --dump. Each stream is a shard. */
#ifndef READ_OVNI_DUMP_H
#define READ_OVNI_DUMP_H

#include "read/ovni/trace.h"
#include "read/reader.h"

typedef struct {
    const OvniTrace *trace;
    const OvniThreadFile *file;
    uint32_t number; /* its number in the context's RawStreams */
} OvniRawStream;

/* For the main thread. Declares a raw stream and a shard for each thread that --tid keeps, and
 * returns them by shard. The caller frees the array with g_free() once the dump is written. */
OvniRawStream *ovni_dump_list(const OvniTrace *trace, ShardList *shards);

/* Appends all the events of one stream. Any thread may call it. */
void ovni_dump_read(const OvniRawStream *raw, RunWriter *records);

#endif
