/* The reader's end of the side tables in model/starpu_tables.h. The main thread adds a StarpuSide
 * for each shard, which only that shard's thread then fills and closes. */
#ifndef READ_STARPU_SIDE_H
#define READ_STARPU_SIDE_H

#include "model/starpu_tables.h"
#include "util/map.h"

/* One shard's part of each table. The part of a table that is not wanted is NULL. */
typedef struct {
    StarpuSideContext context;
    DeferredPart *parts[SIDE_ENTRY_TABLES];
    RunWriter *updates;
    RunWriter *counts;
    Map code_counts; /* what side_close() will append to `counts` */
    uint32_t shard;
} StarpuSide;

typedef struct StarpuSideTables StarpuSideTables;

/* Claims those of the `requested` tables that are StarPU's, which may be none. The result owns the
 * Sides, and must last until the tables are written. */
StarpuSideTables *side_tables_claim(const GPtrArray *requested);
void side_tables_free(StarpuSideTables *tables);

/* Add all Sides, in the order of the shards, before any is filled. */
StarpuSide *side_tables_add(StarpuSideTables *tables, const StarpuSideContext *context);
void side_close(StarpuSide *side);

/* Counts one event for number_events.data. */
void side_count(StarpuSide *side, uint32_t code);

/* Splits `data` over as many updates as it needs. */
void side_update_bytes(StarpuSide *side, StarpuUpdateKind kind, uint64_t job, const void *data,
                       size_t size);

/* Returns room for `size` bytes of data, or NULL if tasks.rec is not wanted. */
static inline void *side_update(StarpuSide *side, StarpuUpdateKind kind, uint64_t job,
                                int64_t number, size_t size)
{
    if (!side->updates)
        return NULL;
    uint64_t key = (uint64_t)side->shard << JOB_BITS | job % ((uint64_t)1 << JOB_BITS);
    return run_writer_append(side->updates, record_words(size), (int64_t)key, RECORD_RAW,
                             side->shard, kind, number)
        ->data;
}

/* Adds an update whose data is of `type`, given by its initialisers. */
#define SIDE_UPDATE(side, kind, job, number, type, ...) \
    do { \
        if ((side)->updates) \
            memcpy(side_update(side, kind, job, number, sizeof(type)), &(type){__VA_ARGS__}, \
                   sizeof(type)); \
    } while (0)

#endif
