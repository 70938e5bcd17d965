/* Finds the time unit of a run, and the range of credible times for each of its lines.
 *
 * HPCToolkit states the range itself: for a database in trace.db or experiment.xml, and for a
 * measured thread in its profile. A run that was killed has no such statement, so its range is
 * estimated from the first and last samples of all lines. */
#ifndef READ_HPCTOOLKIT_TIMES_H
#define READ_HPCTOOLKIT_TIMES_H

#include "read/hpctoolkit/line.h"

/* Sets the run's `unit`, and each line's `span` and `last`. Fails if a line's times show that it is
 * from another run. For the main thread, and collective under MPI. */
void hpc_times_prescan(HpcRun *run, ReadContext *context);

#endif
