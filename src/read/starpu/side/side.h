/* The files that starpu_fxt_tool writes beside its trace. The interpreter only notes entries; other
 * threads make the text. In each file the ranks follow one another, as StarPU's scripts expect. */
#ifndef READ_STARPU_SIDE_SIDE_H
#define READ_STARPU_SIDE_SIDE_H

#include "driver/conversion.h"
#include "output/deferred_writer.h"
#include "read/starpu/side/entries.h"
#include "util/map.h"
#include "util/text_pool.h"

typedef enum {
    SIDE_STATES,
    SIDE_DAG,
    SIDE_DATA,
    SIDE_MESSAGES,
    SIDE_QUEUE,
    SIDE_PAPI,
    SIDE_ACTIVITY,
    SIDE_DISTRIBUTION,
    SIDE_PAGE,
    SIDE_DEFERRED_WRITERS, /* those above are journals */
    SIDE_TASKS = SIDE_DEFERRED_WRITERS,
    SIDE_COUNTS,
    SIDE_FILES
} SideFile;

typedef struct {
    const Text *prefix;
    int rank; /* -1 for a lone file */
    StarpuVersion version;
    const T2pStarpuOptions *options;
} SideContext;

/* One shard's share. What belongs to a file that is not wanted is NULL. */
typedef struct {
    DeferredPart *parts[SIDE_DEFERRED_WRITERS];
    RunWriter *facts;
    Map *counts; /* of each event code */
    uint32_t shard;
    SideContext context;
} Side;

typedef struct SideFiles SideFiles;

/* Opens those that the options ask for, which may be none. NULL after a failure. */
SideFiles *side_files_open(T2pConversion *conversion);
void side_files_free(SideFiles *files);

/* Add every shard before any runs. */
Side *side_files_add(SideFiles *files, const SideContext *context);
void side_close(Side *side);

/* Writes all that is left, once every shard is closed. */
void side_files_finish(SideFiles *files);

void side_count(Side *side, uint32_t code);

/* Splits `data` over as many facts as it needs. */
void side_fact_bytes(Side *side, FactKind kind, uint64_t job, const void *data, size_t size);

/* The start of a record of trace.rec; `name` and `category` may be NULL. And its middle. */
const Text *state_heading(TextPool *pool, const char *event, const char *name,
                          const char *category);
const Text *state_owner(TextPool *pool, int worker, int64_t thread);

/* A bitmap of NUMA nodes as a list, or a negative number as it is. Needs 200 bytes of room. */
char *put_numa(char *p, int64_t nodes);

enum { JOB_BITS = 40 };

/* Returns room for `size` bytes of data, or NULL if tasks.rec is not wanted. */
static inline void *side_fact(Side *side, FactKind kind, uint64_t job, int64_t number, size_t size)
{
    if (!side->facts)
        return NULL;
    uint64_t key = (uint64_t)side->shard << JOB_BITS | job % ((uint64_t)1 << JOB_BITS);
    return run_writer_append(side->facts, record_words(size), (int64_t)key, RECORD_RAW, side->shard,
                             kind, number)
        ->data;
}

/* Notes a fact whose data is of `type`, given by its initialisers. */
#define FACT(side, kind, job, number, type, ...) \
    do { \
        if ((side)->facts) \
            memcpy(side_fact(side, kind, job, number, sizeof(type)), &(type){__VA_ARGS__}, \
                   sizeof(type)); \
    } while (0)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SideFiles, side_files_free)

#endif
