/* The sorter's data structures, shared by the files of this directory. A run is one sorted
 * block, and a page is the unit in which runs are indexed and read. */
#ifndef SORT_SORTER_PRIVATE_H
#define SORT_SORTER_PRIVATE_H

#include "sort/sorter.h"

enum { BLOCK_SIZE = 256 << 10, PAGE_RECORDS = 256 };

typedef struct {
    StoredBlock stored;
    GArray *pages;      /* of RunPage; sorter_finish() moves them to the Sorter */
    guint unread_pages; /* pages that the sweep has not closed, for BATCHES_LAST */
    /* Under MPI: */
    unsigned holder; /* the rank that stores the records */
    const RunWriter *run_writer;
    guint span;          /* the index of its Span in rounds.c */
    const char *fetched; /* its bytes from offset `fetched_from`, received for this round */
    uint32_t fetched_from;
} SortedRun;

/* The index entry for consecutive records of a run. */
typedef struct {
    int64_t first, last; /* the keys of its first and last record */
    SortedRun *run;
    uint32_t offset, size; /* in bytes, within the run */
    uint32_t count;
} RunPage;

struct Sorter {
    ThreadPool *thread_pool;
    SpillStore *store;
    Diagnostics *diag;
    ChunkGroup chunk_group;
    GPtrArray *run_writers;
    BlockFilter filter;
    void *filter_data;
    Comm *comm; /* NULL unless the sorter is shared by several processes */

    guint remapped; /* how many of the run writers sorter_set_remap() has covered */
    /* Set by sorter_finish(): */
    guint indexed; /* how many of the run writers have their pages below */
    GArray *pages; /* of RunPage, by RunWriter, run and offset: the order of equal keys */
    uint64_t count;
};

/* Sorts the records of `block` into the spill store, and adds the run's pages. Several threads
 * may fill different runs at once. */
void run_fill(SortedRun *run, Sorter *sorter, const char *block, size_t size);

#endif
