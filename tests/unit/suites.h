#ifndef TESTS_UNIT_SUITES_H
#define TESTS_UNIT_SUITES_H

#include <check.h>

#include "model/emitter.h"
#include "pass/pass.h"

/* What a sorter needs around it. */
typedef struct {
    Diagnostics *diag;
    ThreadPool *thread_pool;
    SpillStore *store;
    Sorter *sorter;
    Schema *schema;
} Bench;

Bench bench_new(unsigned threads, uint64_t memory);
void bench_free(Bench *bench);

/* Runs the finished records through `first`, which may be NULL, and then `visit`, in order. */
void visit_batches(Sorter *records, Pass *first, void (*visit)(void *data, Batch *batch),
                   void *data);

/* The heads of all records, in order. */
GArray *bench_read(Bench *bench);

void act_at_random(Emitter *emitter, Track *track, int64_t time, GRand *random);

enum { DEPTH_MAX = 4096 };

/* A reader of one track, as strict as the real ones together. */
typedef struct {
    ValueId stack[DEPTH_MAX]; /* from 1 */
    size_t depth;
    int64_t until;
    bool started;
} Replay;

bool replay_accepts(Replay *replay, const Record *record);

void add_base_tests(TCase *tests);
void add_library_tests(TCase *tests);
void add_sorter_tests(TCase *tests);
void add_model_tests(TCase *tests);
void add_select_tests(TCase *tests);
void add_parallel_tests(TCase *tests);
void add_open_model_tests(TCase *tests);

#endif
