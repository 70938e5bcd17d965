/* A dry run writes outputs into a temporary directory, only to measure their size for
 * --max-size. One DryRun can be used for several in turn. Only dry_run_abandon() may be called
 * from other threads than the main one. */
#ifndef DRIVER_DRY_RUN_H
#define DRIVER_DRY_RUN_H

#include "output/output.h"

typedef struct DryRun DryRun;

DryRun *dry_run_new(Diagnostics *diag, const char *tmpdir);
void dry_run_free(DryRun *dry_run);

/* Returns Outputs that the DryRun owns, or NULL after a failure. Until dry_run_end(), their
 * writers must report to dry_run_diag(). */
Outputs *dry_run_begin(DryRun *dry_run);
Diagnostics *dry_run_diag(const DryRun *dry_run);

/* Removes the files, and returns the size of the largest. */
uint64_t dry_run_end(DryRun *dry_run);

/* Removes the files at once. Any thread may call it, after the conversion has failed. */
void dry_run_abandon(DryRun *dry_run);

#endif
