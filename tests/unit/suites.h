#ifndef TESTS_UNIT_SUITES_H
#define TESTS_UNIT_SUITES_H

#include <check.h>

#include "model/schema.h"
#include "order/sorter.h"

/* What a sorter needs around it. */
typedef struct {
    Report *report;
    Crew *crew;
    Store *store;
    Sorter *sorter;
    Schema *schema;
} Bench;

Bench bench_new(unsigned threads, uint64_t memory);
void bench_free(Bench *bench);

/* The heads of all records, in order. */
GArray *bench_read(Bench *bench);

void add_base_tests(TCase *tests);
void add_sorter_tests(TCase *tests);
void add_model_tests(TCase *tests);

#endif
