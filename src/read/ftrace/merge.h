/* The events and gaps of all streams of a file, in time order. */
#ifndef READ_FTRACE_MERGE_H
#define READ_FTRACE_MERGE_H

#include "read/ftrace/cursor.h"
#include "util/heap.h"

typedef struct {
    DatFile *file;
    FutureQueue *loader;
    DatCursor *cursors;
    HeapEntry *heap; /* those with an event; the one given last is first */
    size_t live;
    bool started;
    uint64_t events;
} DatMerge;

void dat_merge_init(DatMerge *merge, DatFile *file, ThreadPool *thread_pool, int64_t origin);

/* For when dat_merge_next() has given NULL. */
void dat_merge_clear(DatMerge *merge);

/* The event's kind is in the file's catalogue by then. */
const DatEvent *dat_merge_next(DatMerge *merge);

/* Where the event given last is. */
Location dat_merge_place(const DatMerge *merge);

#endif
