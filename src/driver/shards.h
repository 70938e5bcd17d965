/* Runs the shards of one reader on all threads and processes, and then its finishing steps. */
#ifndef DRIVER_SHARDS_H
#define DRIVER_SHARDS_H

#include "read/reader.h"

typedef struct {
    const Reader *reader;
    GPtrArray *inputs;
    ReadContext context;
    void *self; /* from the reader's `open` */
    int64_t first_time;
    ShardList shards;
} OpenReader;

/* Collective. Afterwards all processes have the same schema. The records stay in the process that
 * made them, with one RunWriter of `records` for each shard. */
void shards_run(OpenReader *format, Sorter *records);

#endif
