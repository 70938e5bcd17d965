/* Makes the jobs that put files into one folder take turns, even from different machines. */
#ifndef IO_CLAIM_H
#define IO_CLAIM_H

#include "base/report.h"

typedef struct Claim Claim;

/* Waits for the turn, where the file system has locks, or for a failure in the report. Claim
 * several folders in the order of their names. The result may be NULL. */
Claim *claim_take(const char *folder, const Report *report);

void claim_release(Claim *claim);

#endif
