/* Turns samples into stacks of states. */
#ifndef READ_HPCTOOLKIT_TIMELINE_H
#define READ_HPCTOOLKIT_TIMELINE_H

#include "read/hpctoolkit/survey.h"

void hpc_timeline(const HpcSurvey *survey);

#endif
