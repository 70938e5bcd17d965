/* Checks that the files of a run belong together, and that no recording is read twice. The main
 * thread calls these functions during the prescan.
 *
 * HPCToolkit's files carry no identifier of their run, so the evidence is indirect: job ids, times,
 * and context ids. */
#ifndef READ_HPCTOOLKIT_CONSISTENCY_H
#define READ_HPCTOOLKIT_CONSISTENCY_H

#include "read/hpctoolkit/line.h"

/* Fails if the run is a mixture of several runs. The times and the first batch of each line must be
 * known. */
void hpc_check_single_run(const HpcRun *run, Diagnostics *diag);

/* Reports each profile whose thread was traced but has no .hpctrace file. */
void hpc_check_complete(const HpcRun *run, Diagnostics *diag);

/* Where several HpcRuns hold one recording, such as measurements and the database made from them,
 * removes all but the most complete. Fails if one directory holds different recordings. */
void hpc_remove_duplicate_runs(GPtrArray *runs, Diagnostics *diag);

#endif
