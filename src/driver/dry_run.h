/* Outputs that are written only to learn their size, in a temporary folder. */
#ifndef DRIVER_DRY_RUN_H
#define DRIVER_DRY_RUN_H

#include "output/output.h"

typedef struct DryRun DryRun;

DryRun *dry_run_new(Diagnostics *diag, const char *tmpdir);
void dry_run_free(DryRun *dry_run);

/* NULL after a failure. Those of its writers go to dry_run_diag() until dry_run_end(). */
Outputs *dry_run_begin(DryRun *dry_run);
Diagnostics *dry_run_diag(const DryRun *dry_run);

/* Removes the files, and returns the size of the largest. */
uint64_t dry_run_end(DryRun *dry_run);

/* From any thread, after the report has failed: removes the files at once. */
void dry_run_abandon(DryRun *dry_run);

#endif
