/* A text file that a reader writes as it goes, in parts that follow each other: one for each shard.
 * Shards only note small entries of a fixed size. Idle threads turn those into text as soon as the
 * parts before them are complete; until then they wait in the store. */
#ifndef OUTPUT_DEFERRED_WRITER_H
#define OUTPUT_DEFERRED_WRITER_H

#include "output/output.h"
#include "parallel/thread_pool.h"
#include "sort/spill_store.h"

typedef struct DeferredWriter DeferredWriter;

/* Appends `count` entries to `out`. `context` is that of their part. Any thread may call it. */
typedef void (*DeferredFormat)(const void *context, const void *entries, size_t count,
                               GString *out);

typedef struct {
    char *next, *end, *start;
    DeferredWriter *deferred_writer;
    const void *context;
    GQueue blocks;
    bool closed;
} DeferredPart;

DeferredWriter *deferred_writer_new(ThreadPool *thread_pool, SpillStore *store, Output *output,
                                    DeferredFormat format, size_t entry_size);
void deferred_writer_free(DeferredWriter *deferred_writer);

/* Add all parts before writing to any. One thread at a time writes to a part, and closes it. The
 * file is complete once all are closed and the crew is idle. */
DeferredPart *deferred_writer_add_part(DeferredWriter *deferred_writer, const void *context);
void deferred_part_close(DeferredPart *part);
void deferred_part_flush(DeferredPart *part);

static inline void *deferred_part_add(DeferredPart *part, size_t size)
{
    if (G_UNLIKELY(part->next == part->end))
        deferred_part_flush(part);
    part->next += size;
    return part->next - size;
}

/* Notes an entry of `type`, given by its initialisers, unless `part` is NULL. */
#define DEFER_ENTRY(part, type, ...) \
    do { \
        if (part) \
            *(type *)deferred_part_add(part, sizeof(type)) = (type){__VA_ARGS__}; \
    } while (0)

#endif
