/* Keys that stand for records while these are sorted. */
#ifndef ORDER_ENTRIES_H
#define ORDER_ENTRIES_H

#include "order/record.h"

typedef struct {
    int64_t key;
    const Record *record;
} Entry;

/* Stable, and in linear time. Returns where the result is: in `entries` or in `spare`. */
Entry *entries_sort(Entry *entries, Entry *spare, size_t count);

#endif
