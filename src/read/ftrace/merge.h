/* Merges the events and gaps of all streams of a file into time order. The caller owns the
 * DatMerge and uses it from one thread. It parses event formats as they occur, and so changes the
 * DatFile. */
#ifndef READ_FTRACE_MERGE_H
#define READ_FTRACE_MERGE_H

#include "read/ftrace/cursor.h"
#include "util/heap.h"

typedef struct {
    DatFile *file;
    FutureQueue *queue;
    DatCursor *cursors;
    HeapEntry *heap; /* the cursors that have an event; the first has the one last returned */
    size_t live;
    bool started;
    uint64_t events;
} DatMerge;

void dat_merge_init(DatMerge *merge, DatFile *file, ThreadPool *thread_pool, int64_t origin);

void dat_merge_clear(DatMerge *merge);

/* Returns NULL at the end. The event is valid until the next call, and its format has been
 * parsed. */
const DatEvent *dat_merge_next(DatMerge *merge);

/* The location of the event that was last returned. */
Location dat_merge_location(const DatMerge *merge);

#endif
