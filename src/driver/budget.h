/* Chooses the number of threads and the memory of the spill store, from -j, --memory and the
 * limits of the process. The spill store's memory never depends on the number of CPUs. */
#ifndef DRIVER_BUDGET_H
#define DRIVER_BUDGET_H

#include <stdint.h>

typedef struct {
    unsigned threads;
    uint64_t store; /* bytes of records that are held before any are spilled */
} Budget;

typedef struct {
    unsigned cpus;
    uint64_t address_space; /* bytes that can still be mapped; UINT64_MAX if there is no limit */
} Resources;

Resources resources_available(void);

/* `jobs` and `memory` are the options, and 0 selects their defaults. */
Budget budget_plan(unsigned jobs, uint64_t memory, Resources resources);

#endif
