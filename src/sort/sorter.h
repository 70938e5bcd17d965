/* An external merge sort, parallel at both ends.
 *
 * Each producer appends to a lane of its own, in any order, though nearly sorted is cheapest. A
 * full block of a lane is sorted into a run in the store, and indexed in pages. To read, the key
 * axis is cut into slices of similar size, which threads merge side by side.
 *
 * Records come out by key, then by lane, then in the order they went in. The sizes of blocks and
 * slices depend on the records alone, so neither threads nor memory change any result.
 *
 * Nor do processes. In a team, each adds all the lanes, and each lane is written by one of them. */
#ifndef SORT_SORTER_H
#define SORT_SORTER_H

#include "parallel/comm.h"
#include "parallel/thread_pool.h"
#include "sort/record.h"
#include "sort/spill_store.h"

typedef struct Sorter Sorter;

/* Changes the ids in records from those of the process that made them to those of its team. */
typedef struct IdRemap IdRemap;
struct IdRemap {
    void (*apply)(const IdRemap *remap, Record *first, const Record *end);
};

typedef struct {
    char *next, *end, *start;
    Sorter *sorter;
    unsigned index; /* in the order of sorter_add_run_writer() */
    GPtrArray *runs;
    const IdRemap *remap; /* that its records still need, or NULL */
    /* Records can be changed until their block is sealed. This is called just before. */
    void (*before_flush)(void *data);
    void *data;
} RunWriter;

/* Sees each block of a lane before it is sorted and stored, on the lane's thread. It may change the
 * records from `start` to `next`, and drop some by moving the others down. */
typedef void (*BlockFilter)(void *data, RunWriter *run_writer);

/* A counter's level or a stack's depth, as the slices of other processes have left it. */
typedef struct {
    uint64_t track, number;
} Carried;

typedef struct {
    size_t index; /* a process's slices count from 0, and are started in that order */
    const Record **records;
    size_t count;
    GString *text; /* scratch space of this thread */
    const Carried *carried;
    size_t carried_count;
} Batch;

typedef void (*BatchVisitor)(void *data, Batch *batch);

/* What a team does together before and after each round, in which each visits a few slices. */
typedef struct {
    void (*before)(void *data, Batch *const *batches, size_t count);
    void (*after)(void *data);
} RoundHooks;

typedef enum {
    BATCHES_SERIAL = 1,     /* visit one slice after the other, on the calling thread */
    BATCHES_WHOLE_KEYS = 2, /* keep the records of one key in one slice, however many */
    BATCHES_LAST = 4        /* release the records along the way; they cannot be read again */
} BatchFlags;

Sorter *sorter_new(ThreadPool *thread_pool, SpillStore *store, Diagnostics *diag);
void sorter_free(Sorter *sorter);

/* Makes it the team's, all of which must then finish it and read it together. */
void sorter_share(Sorter *sorter, Comm *comm);

/* Takes `remap`, which may be NULL, for the lanes added since the last call. */
void sorter_set_remap(Sorter *sorter, IdRemap *remap);
void run_writer_remap(const RunWriter *run_writer, void *records, size_t size);

/* The crew's leader adds lanes. One thread at a time writes to a lane, and closes it. */
RunWriter *sorter_add_run_writer(Sorter *sorter);
void run_writer_close(RunWriter *run_writer);
void run_writer_flush(RunWriter *run_writer);

/* For the leader, while no lane is being written. `filter` may be NULL. */
void sorter_set_filter(Sorter *sorter, BlockFilter filter, void *data);

/* For the leader, when all lanes are closed: passes what is stored through the sieve. */
void sorter_refilter(Sorter *sorter);

/* For the leader to call once, when all lanes are closed: how many records there are. */
uint64_t sorter_finish(Sorter *sorter);
uint64_t sorter_count(const Sorter *sorter);

/* Visits all records in order, and advances the report by their number. Of a team, only the first
 * process visits them. */
void sorter_read(Sorter *sorter, BatchFlags flags, BatchVisitor visit, void *data);

/* The same, but with `hooks` each process visits its share. A team of one holds none. */
void sorter_read_distributed(Sorter *sorter, BatchFlags flags, BatchVisitor visit,
                             const RoundHooks *hooks, void *data);

/* For a loop over all of them. With many lanes they lie far apart, so it fetches later ones. */
static inline const Record *batch_record(const Batch *batch, size_t index)
{
    enum { AHEAD = 24 };
    if (index + AHEAD < batch->count)
        __builtin_prefetch(&batch->records[index + AHEAD]->packed);
    return batch->records[index];
}

/* Room for a record with `words` of data. */
static inline Record *run_writer_reserve(RunWriter *run_writer, size_t words)
{
    size_t size = sizeof(Record) + words * sizeof(uint64_t);
    if (G_UNLIKELY((size_t)(run_writer->end - run_writer->next) < size))
        run_writer_flush(run_writer);
    Record *record = (Record *)run_writer->next;
    run_writer->next += size;
    return record;
}

/* A new record, whose data the caller fills. */
static inline Record *run_writer_append(RunWriter *run_writer, size_t words, int64_t key,
                                        RecordKind kind, uint32_t track, uint32_t value,
                                        int64_t number)
{
    Record *record = run_writer_reserve(run_writer, words);
    record_init(record, words, key, kind, false, track, value, number);
    return record;
}

static inline Record *run_writer_copy(RunWriter *run_writer, const Record *record)
{
    return memcpy(run_writer_append(run_writer, record->words, 0, RECORD_NONE, 0, 0, 0), record,
                  record_size(record));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_free)

#endif
