/* Lists the content of an .hpcrun or .metric-db file for --dump. These files hold no times, so all
 * their events are at time 0. Several files may be listed in parallel. */
#ifndef READ_HPCTOOLKIT_PROFILE_DUMP_H
#define READ_HPCTOOLKIT_PROFILE_DUMP_H

#include "read/hpctoolkit/files.h"

void hpc_profile_dump(const HpcFile *file, uint32_t stream, RunWriter *records);

/* The RawFormat of those records. */
void hpc_profile_dump_format(const void *data, const Record *record, GString *out);

#endif
