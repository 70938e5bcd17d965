/* All that must be known before the samples are read: the lines, in the order of their rows, the
 * trees that they share, and the origin of time. */
#ifndef READ_HPCTOOLKIT_SURVEY_H
#define READ_HPCTOOLKIT_SURVEY_H

#include "read/hpctoolkit/line.h"

typedef struct {
    T2pConversion *conversion;
    GPtrArray *folders, *runs, *structures;
    GPtrArray *lines; /* of all runs */
    GPtrArray
        *timeless;  /* when dumping: the folders that have profiles or metrics, but no samples */
    int64_t origin; /* the time of the first sample */
} HpcSurvey;

/* Failures go to the report. */
HpcSurvey *hpc_survey(T2pConversion *conversion, const GPtrArray *inputs, bool dumping);
void hpc_survey_free(HpcSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HpcSurvey, hpc_survey_free)

#endif
