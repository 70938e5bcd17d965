/* --dump: samples; and the content of profiles and metrics, where there is no trace. */
#ifndef READ_HPCTOOLKIT_DUMP_H
#define READ_HPCTOOLKIT_DUMP_H

#include "read/dump.h"
#include "read/hpctoolkit/survey.h"

void hpc_dump_samples(const HpcSurvey *survey, Dump *dump);
void hpc_dump_timeless(const HpcSurvey *survey, Dump *dump);

#endif
