/* Follows the stacks of states from slice to slice, for writers that show how states nest. */
#ifndef PASS_DEPTHS_H
#define PASS_DEPTHS_H

#include "model/schema.h"
#include "sort/sorter.h"

typedef struct Depths Depths;

Depths *depths_new(const Schema *schema);
void depths_free(Depths *depths);

/* For each change of state in the slice, at its index: how many states its track had before it.
 * Waits for the slices before this one, all of which must come here. The caller frees the array. */
uint32_t *depths_before(Depths *depths, const Batch *batch);

static inline uint32_t depth_after(const Record *change, uint32_t before)
{
    if (change->kind == RECORD_SET)
        return 1;
    return change->kind == RECORD_PUSH ? before + 1 : before - 1;
}

#endif
