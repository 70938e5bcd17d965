/* Checks that the files of a run belong together, and that no recording is read twice.
 *
 * HPCToolkit's files carry no identifier of their run, so the evidence is indirect: job ids,
 * times, and context ids. */
#ifndef READ_HPCTOOLKIT_CONSISTENCY_H
#define READ_HPCTOOLKIT_CONSISTENCY_H

#include "read/hpctoolkit/line.h"

/* Fails if the run, whose lines have been surveyed, is a mixture of several runs. */
void hpc_check_single_run(const HpcRun *run, Diagnostics *diag);

/* Reports the profiles and traces of measurements whose counterpart is missing. */
void hpc_check_complete(const HpcRun *run, Diagnostics *diag);

/* Of the HpcRuns that hold one recording, such as measurements and the database made of them,
 * removes all but the best. Fails if one folder holds different recordings. */
void hpc_remove_duplicate_runs(GPtrArray *runs, Diagnostics *diag);

#endif
