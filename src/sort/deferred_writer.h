/* Turns small fixed-size entries into text on other threads, so that a producer pays only for
 * storing them. The text has a part for each producer, and the parts follow one another.
 *
 * Idle threads format the entries of the first unfinished part as they come. Those of later parts
 * wait in the spill store. */
#ifndef SORT_DEFERRED_WRITER_H
#define SORT_DEFERRED_WRITER_H

#include "parallel/thread_pool.h"
#include "sort/spill_store.h"

typedef struct DeferredWriter DeferredWriter;

/* How entries are formatted and written. Several threads may call these functions at once. */
typedef struct {
    size_t entry_size;
    /* Appends `count` entries to `out`. `context` is that of their part. */
    void (*format)(const void *context, const void *entries, size_t count, GString *out);
    /* Takes a piece of text. Pieces are numbered from 0, and may arrive out of order. */
    void (*write)(void *output, size_t number, const GString *text);
    void *output;
} DeferredTarget;

typedef struct {
    char *next, *end, *start;
    DeferredWriter *writer;
    const void *context;
    GQueue blocks;
    bool closed;
} DeferredPart;

/* The pool and the store are borrowed, and `target` is copied. Free the writer only when the
 * pool is idle. */
DeferredWriter *deferred_writer_new(ThreadPool *thread_pool, SpillStore *store,
                                    const DeferredTarget *target);
void deferred_writer_free(DeferredWriter *writer);

/* Add all parts before writing to any. One thread at a time writes to a part, and closes it. The
 * text is complete once all are closed and the thread pool is idle. */
DeferredPart *deferred_writer_add_part(DeferredWriter *writer, const void *context);
void deferred_part_close(DeferredPart *part);
/* Hands over the current block and starts a new one. deferred_part_add() calls it. */
void deferred_part_flush(DeferredPart *part);

/* Returns room for one entry. `size` must be the target's `entry_size`. */
static inline void *deferred_part_add(DeferredPart *part, size_t size)
{
    if (G_UNLIKELY(part->next == part->end))
        deferred_part_flush(part);
    part->next += size;
    return part->next - size;
}

/* Adds an entry of `type`, given by its initialisers, unless `part` is NULL. */
#define DEFER_ENTRY(part, type, ...) \
    do { \
        if (part) \
            *(type *)deferred_part_add(part, sizeof(type)) = (type){__VA_ARGS__}; \
    } while (0)

#endif
