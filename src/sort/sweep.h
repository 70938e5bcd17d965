/* What slices.c, which cuts and merges slices, shares with rounds.c, which deals them to a team. */
#ifndef SORT_SWEEP_H
#define SORT_SWEEP_H

#include "sort/sorter_private.h"
#include "util/lock.h"

enum { BATCH_RECORDS_MAX = 128 << 10 };

/* A place in the order of all records: those before it have a smaller key, or the same key and an
 * earlier page. */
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
    guint reached;
    uint64_t records_reached;
    GArray *open; /* page numbers */
    BatchBound from;
    size_t batches;
    size_t threads;
    size_t *running; /* by thread: its slice, or SIZE_MAX */
    GQueue spent;    /* Spent, oldest first */
} Sweep;

/* What one thread needs to merge a slice. */
typedef struct {
    Batch batch;
    size_t thread;
    BatchBound from, to;
    GArray *pages;
    GArray *cursors; /* in the order of their pages */
    GByteArray *loaded;
    GArray *entries, *records;
} Merger;

Merger *merger_new(size_t thread);
void merger_free(Merger *merger);

/* Gives `merger` the bounds and the pages of the next slice, if there is one. */
bool sweep_claim(Sweep *sweep, Merger *merger);

/* Fills in the records of its slice. */
void merger_merge(Merger *merger, const Sweep *sweep);

/* Releases the runs that neither the running slices nor later ones need. */
void sweep_release(Sweep *sweep);

/* `hooks` is NULL if the first process takes all the slices. */
void sweep_in_rounds(Sweep *sweep, const RoundHooks *hooks);

static inline const RunPage *sweep_page(const Sweep *sweep, guint number)
{
    return &g_array_index(sweep->sorter->pages, RunPage, number);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merger, merger_free)

#endif
