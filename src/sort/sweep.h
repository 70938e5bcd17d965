/* The sweep cuts the sorted sequence into batches without reading any record. It is private to
 * batches.c, which merges the batches, and rounds.c, which distributes them over MPI processes.
 *
 * The index gives the first and last key of every page. The sweep goes through the pages in the
 * order of their first keys. A page is "open" from when the sweep reaches it until a batch
 * begins after its last record. For each batch, the sweep opens pages until it has enough
 * records, and ends the batch at the first record of the next unopened page. So all records of
 * the batch are in open pages. An open page may also have records of earlier or later batches,
 * which the merger skips.
 *
 * The cuts depend on the index alone, and so are the same for any number of threads or
 * processes. */
#ifndef SORT_SWEEP_H
#define SORT_SWEEP_H

#include "sort/sorter_private.h"
#include "util/lock.h"

/* A batch stops opening pages at this many records. It can hold more, from pages already open. */
enum { BATCH_RECORDS_MAX = 128 << 10 };

/* A position in the sorted sequence. A record is before it if it has a smaller key, or the same
 * key and a lower page number. The page number lets a cut fall among records with equal keys. */
typedef struct {
    int64_t key;
    guint page;
} BatchBound;

typedef struct {
    pthread_mutex_t mutex;
    Sorter *sorter;
    BatchFlags flags;
    BatchVisitor visit;
    void *data;
    GArray *starts; /* the BatchBound at which each page starts, sorted */
    /* How many of `starts` have been opened, and the number of records in those pages. */
    guint reached;
    uint64_t records_reached;
    GArray *open; /* the numbers of the open pages */
    /* The start of the next batch, and the number of batches claimed so far. */
    BatchBound from;
    size_t batches;
    size_t threads;
    size_t *running; /* by thread: the index of its current batch, or SIZE_MAX */
    GQueue spent;    /* of SpentRun: the runs that wait to be released, oldest first */
} Sweep;

/* The state for merging one batch. One thread at a time uses it, and its buffers are reused from
 * batch to batch. */
typedef struct {
    SortedBatch batch;
    size_t thread;
    BatchBound from, to;
    GArray *pages;
    GArray *cursors; /* in the order of their pages */
    GByteArray *loaded;
    GArray *entries, *records;
} Merger;

Merger *merger_new(size_t thread);
void merger_free(Merger *merger);

/* Ends the previous batch of the merger's thread, and gives `merger` the bounds and pages of the
 * next. Returns false at the end or after a failure. Any thread may call it. */
bool sweep_claim(Sweep *sweep, Merger *merger);

/* Fills `merger->batch` with the records of the claimed batch. Mergers can do this in parallel. */
void merger_merge(Merger *merger, const Sweep *sweep);

/* With BATCHES_LAST, frees the runs that neither the batches in progress nor later ones need. */
void sweep_release(Sweep *sweep);

/* Collective: runs the whole sweep under MPI. If `hooks` is NULL, the root visits all batches. */
void sweep_in_rounds(Sweep *sweep, const RoundHooks *hooks);

static inline const RunPage *sweep_page(const Sweep *sweep, guint number)
{
    return &g_array_index(sweep->sorter->pages, RunPage, number);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merger, merger_free)

#endif
