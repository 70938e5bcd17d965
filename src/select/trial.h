/* Outputs that are written only to learn their size, in a temporary folder. */
#ifndef SELECT_TRIAL_H
#define SELECT_TRIAL_H

#include "io/output.h"

typedef struct Trial Trial;

Trial *trial_new(Report *report, const char *tmpdir);
void trial_free(Trial *trial);

/* NULL after a failure. Those of its writers go to trial_report() until trial_end(). */
Outputs *trial_begin(Trial *trial);
Report *trial_report(const Trial *trial);

/* Removes the files, and returns the size of the largest. */
uint64_t trial_end(Trial *trial);

/* From any thread, after the report has failed: removes the files at once. */
void trial_abandon(Trial *trial);

#endif
