/* The corrections that move a guest's times onto its host's clock: trace-cmd's TIME_SHIFT option.
 * They are applied as trace-cmd applies them, to recorded times, before any other conversion. */
#ifndef READ_FTRACE_CLOCK_H
#define READ_FTRACE_CLOCK_H

#include "read/ftrace/scan.h"

typedef struct {
    uint64_t host_trace_id;
    bool interpolates;
    GPtrArray *cpus; /* for each CPU, a GArray of samples in time order */
} DatTimeShift;

/* Returns NULL, and marks the scan as failed, if the option is corrupt. */
DatTimeShift *dat_time_shift_read(DatScan *scan);
void dat_time_shift_free(DatTimeShift *shift);

long double dat_time_shift_apply(const DatTimeShift *shift, uint32_t cpu, int64_t recorded);

#endif
