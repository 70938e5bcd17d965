#ifndef SORT_SORTER_PRIVATE_H
#define SORT_SORTER_PRIVATE_H

#include "sort/sorter.h"

enum { BLOCK_SIZE = 256 << 10, PAGE_RECORDS = 256 };

typedef struct {
    StoredBlock stored;
    GArray *pages;      /* until the sorter is finished */
    guint unread_pages; /* for BATCHES_LAST */
    /* In a team: */
    unsigned holder; /* the rank that has it stored */
    const RunWriter *run_writer;
    guint span;          /* see rounds.c */
    const char *fetched; /* a copy of its bytes from `fetched_from`, for this round */
    uint32_t fetched_from;
} SortedRun;

/* Neighbouring records of a run. */
typedef struct {
    int64_t first, last; /* keys */
    SortedRun *run;
    uint32_t offset, size; /* bytes */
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
    Comm *comm; /* NULL if this process has it to itself */
    GPtrArray *remaps;
    guint remapped; /* lanes */
    /* Once finished: */
    GArray *pages; /* by lane, run and place, which is the order of records with equal keys */
    uint64_t count;
};

/* Sorts the records of `block` into the store, and adds the run's pages. */
void run_fill(SortedRun *run, Sorter *sorter, const char *block, size_t size);

#endif
