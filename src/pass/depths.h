/* Fills in Batch.depths, for the writers that show how states nest. It follows the depth of every
 * stack from batch to batch, so that those writers can format their batches independently. */
#ifndef PASS_DEPTHS_H
#define PASS_DEPTHS_H

#include "model/schema.h"
#include "pass/pass.h"

Pass *depths_new(const Schema *schema);

#endif
