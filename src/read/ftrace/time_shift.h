/* The corrections that convert a guest's times to its host's clock, from trace-cmd's TIME_SHIFT
 * option. As in trace-cmd, they apply to recorded times, before any other conversion. The DatFile
 * owns them. They do not change once read, so any thread may apply them. */
#ifndef READ_FTRACE_TIME_SHIFT_H
#define READ_FTRACE_TIME_SHIFT_H

#include "input/byte_cursor.h"

typedef struct {
    uint64_t host_trace_id;
    bool interpolates;
    GPtrArray *cpus; /* for each CPU, a GArray of samples in time order */
} DatTimeShift;

/* Returns NULL, and marks the cursor as failed, if the option is corrupt. */
DatTimeShift *dat_time_shift_read(ByteCursor *bytes);
void dat_time_shift_free(DatTimeShift *shift);

long double dat_time_shift_apply(const DatTimeShift *shift, uint32_t cpu, int64_t recorded);

#endif
