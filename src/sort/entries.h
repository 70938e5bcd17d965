/* Sorts (key, pointer) entries, which are cheaper to move than the records that they point to. */
#ifndef SORT_ENTRIES_H
#define SORT_ENTRIES_H

#include "sort/record.h"

typedef struct {
    int64_t key;
    const Record *record;
} SortEntry;

/* A stable sort in linear time. `spare` is scratch space for `count` entries. Returns the array
 * that holds the result, which is either `entries` or `spare`. */
SortEntry *entries_sort(SortEntry *entries, SortEntry *spare, size_t count);

#endif
