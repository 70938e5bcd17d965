/* A first pass over the files of a recording: which records are sound, in what order they go, and
 * what must be known of a task before its row is made. */
#ifndef READ_SHARK_SURVEY_H
#define READ_SHARK_SURVEY_H

#include "read/context.h"
#include "read/shark/pieces.h"

/* The earliest record that gives the pid of a context. */
typedef struct {
    uint64_t cycles;
    uint32_t pid;
    bool found;
    bool predates; /* the task was not created by that record */
} SharkIdentity;

typedef struct {
    Source *sources;
    GSequence *pieces;
    uint64_t count;
    uint64_t longest_pause; /* in cycles, between two records of a piece while the tracer was on */
    bool stops;             /* there is a trace_stop */
    SharkIdentity identities[SHARK_SLOTS];
    bool idle_works; /* the usual context of the idle task does what that task never would */
} SharkSurvey;

/* NULL after a failure. Otherwise there is at least one record. */
SharkSurvey *shark_survey_new(ReadContext *context, const GPtrArray *inputs);
void shark_survey_free(SharkSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharkSurvey, shark_survey_free)

#endif
