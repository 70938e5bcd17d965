/* Keys that stand for records while these are sorted. */
#ifndef SORT_ENTRIES_H
#define SORT_ENTRIES_H

#include "sort/record.h"

typedef struct {
    int64_t key;
    const Record *record;
} SortEntry;

/* Stable, and in linear time. Returns where the result is: in `entries` or in `spare`. */
SortEntry *entries_sort(SortEntry *entries, SortEntry *spare, size_t count);

#endif
