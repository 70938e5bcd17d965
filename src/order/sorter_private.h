#ifndef ORDER_SORTER_PRIVATE_H
#define ORDER_SORTER_PRIVATE_H

#include "order/sorter.h"

enum { BLOCK_SIZE = 256 << 10, PAGE_RECORDS = 256 };

/* Neighbouring records of a run. */
typedef struct {
    int64_t first, last; /* keys */
    Stored where;
    uint32_t size; /* bytes */
    uint16_t count;
    bool starts_run;
} Page;

struct Sorter {
    Crew *crew;
    Store *store;
    Report *report;
    GPtrArray *lanes;
    /* Once finished: */
    GArray *pages; /* by lane, run and place, which is the order of records with equal keys */
    uint64_t count;
};

/* Sorts the records of `block` into the store, and appends that run's Pages to `pages`. */
void run_make(Store *store, const char *block, size_t size, GArray *pages);

#endif
