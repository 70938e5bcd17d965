/* All that must be known before the samples are read. Failures go to the report. */
#ifndef READ_HPCTOOLKIT_SURVEY_H
#define READ_HPCTOOLKIT_SURVEY_H

#include "read/hpctoolkit/line.h"

typedef struct {
    ReadContext *context;
    GPtrArray *directories;
    GPtrArray *runs, *empty; /* HpcRuns with samples, and without */
    int64_t origin;          /* the time of the first sample; INT64_MAX without any */
    /* Once named: */
    GPtrArray *structures;
    GPtrArray *lines; /* of all runs, in the order of their rows */
} HpcSurvey;

/* Finds the lines and the origin. Input without samples is refused, unless one is `dumping` and it
 * has profiles or metrics. */
HpcSurvey *hpc_survey(ReadContext *context, const GPtrArray *inputs);
void hpc_survey_free(HpcSurvey *survey);

/* Names the lines, and reads the structure files that they share. */
void hpc_survey_names(HpcSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HpcSurvey, hpc_survey_free)

#endif
