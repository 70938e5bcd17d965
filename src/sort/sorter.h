/* An external merge sort that is parallel at both ends.
 *
 * Each producer appends records to a RunWriter of its own, in any order, though nearly sorted is
 * cheapest. Each full block of a RunWriter is sorted into a run, which goes to the spill store and
 * is indexed in pages. To read, the key axis is cut into batches of similar size, which threads
 * merge side by side.
 *
 * Records come out by key, then by RunWriter, then in the order in which they were appended. The
 * sizes of blocks and batches depend on the records alone, so neither the number of threads nor the
 * memory budget changes any result.
 *
 * Under MPI every process adds all the RunWriters, and each RunWriter is filled by one process. */
#ifndef SORT_SORTER_H
#define SORT_SORTER_H

#include "parallel/comm.h"
#include "parallel/thread_pool.h"
#include "sort/record.h"
#include "sort/spill_store.h"

typedef struct Sorter Sorter;

/* Changes the ids in records from those of the process that made them to those that all processes
 * have agreed on. */
typedef struct IdRemap IdRemap;
struct IdRemap {
    void (*apply)(const IdRemap *remap, Record *first, const Record *end);
};

typedef struct {
    char *next, *end, *start; /* of the current block */
    Sorter *sorter;
    unsigned index; /* in the order of sorter_add_run_writer() */
    GPtrArray *runs;
    const IdRemap *remap; /* still to be applied to its stored records, or NULL */
    /* Records can be changed until their block is stored. This is called just before that. */
    void (*before_flush)(void *data);
    void *data;
} RunWriter;

/* Gets each block of a RunWriter before it is sorted and stored, on the producer's thread. It may
 * change the records from `start` to `next`, and drop some by moving the others down. */
typedef void (*BlockFilter)(void *data, RunWriter *run_writer);

/* Consecutive records of the sorted sequence. They are valid until the visitor returns. */
typedef struct {
    size_t index; /* the batches of a process count from 0, and are started in that order */
    const Record **records;
    size_t count;
    GString *text; /* empty scratch space of the current thread */
} SortedBatch;

typedef void (*BatchVisitor)(void *data, SortedBatch *batch);

/* Collective steps around each round of a distributed read. `before` gets the batches that this
 * process is about to visit, which may be none. */
typedef struct {
    void (*before)(void *data, SortedBatch *const *batches, size_t count);
    void (*after)(void *data);
} RoundHooks;

typedef enum {
    BATCHES_SERIAL = 1,     /* visit one batch after the other, on the calling thread */
    BATCHES_WHOLE_KEYS = 2, /* keep the records of one key in one batch, however many they are */
    BATCHES_LAST = 4        /* release the records along the way; they cannot be read again */
} BatchFlags;

/* Only the main thread may call the functions that take a Sorter. */
Sorter *sorter_new(ThreadPool *thread_pool, SpillStore *store, Diagnostics *diag);
void sorter_free(Sorter *sorter);

/* Makes the sorter common to the processes of `comm`. Finishing and reading become collective. */
void sorter_share(Sorter *sorter, Comm *comm);

/* Sets the remap of the RunWriters that were added since the last call. It may be NULL, and must
 * outlive the sorter. Records are remapped as they are read. */
void sorter_set_remap(Sorter *sorter, const IdRemap *remap);
void run_writer_remap(const RunWriter *run_writer, void *records, size_t size);

/* The sorter owns the RunWriter. One thread at a time appends to it, and then closes it. */
RunWriter *sorter_add_run_writer(Sorter *sorter);
void run_writer_close(RunWriter *run_writer);

/* Stores the current block and starts a new one. run_writer_reserve() calls it. */
void run_writer_flush(RunWriter *run_writer);

/* Call while no RunWriter is being filled. `filter` may be NULL. */
void sorter_set_filter(Sorter *sorter, BlockFilter filter, void *data);

/* Passes the stored records through the filter again. All RunWriters must be closed. */
void sorter_refilter(Sorter *sorter);

/* Indexes the records for reading, and returns how many there are. All RunWriters must be closed.
 * Call it again to take in RunWriters that were added since. */
uint64_t sorter_finish(Sorter *sorter);
uint64_t sorter_count(const Sorter *sorter);

/* Visits all records, and advances the progress by their number. Several threads call `visit` at
 * once. Under MPI only the root process visits batches, and the others send it their records. */
void sorter_read(Sorter *sorter, BatchFlags flags, BatchVisitor visit, void *data);

/* The same, but under MPI each process visits a share of the batches, in rounds. */
void sorter_read_distributed(Sorter *sorter, BatchFlags flags, BatchVisitor visit,
                             const RoundHooks *hooks, void *data);

static inline const Record *sorted_batch_record(const SortedBatch *batch, size_t index)
{
    return records_at(batch->records, batch->count, index);
}

/* Returns uninitialised room for a record with `words` of data. This may flush the block, which
 * invalidates the pointers to earlier records. */
static inline Record *run_writer_reserve(RunWriter *run_writer, size_t words)
{
    size_t size = sizeof(Record) + words * sizeof(uint64_t);
    if (G_UNLIKELY((size_t)(run_writer->end - run_writer->next) < size))
        run_writer_flush(run_writer);
    Record *record = (Record *)run_writer->next;
    run_writer->next += size;
    return record;
}

/* Appends a record, whose data the caller then fills. */
static inline Record *run_writer_append(RunWriter *run_writer, size_t words, int64_t key,
                                        unsigned kind, uint32_t track, uint32_t value,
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
