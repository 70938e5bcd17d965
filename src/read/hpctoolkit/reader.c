#include "read/reader.h"

#include "read/hpctoolkit/dump.h"
#include "read/hpctoolkit/timeline.h"

static bool recognises(const uint8_t *head, size_t length)
{
    return hpc_kind(head, length) != HPC_NONE;
}

static bool begin_reading(HpcSurvey *survey)
{
    if (!conversion_set_origin(survey->conversion, &survey->origin))
        return false;
    hpc_survey_names(survey);
    uint64_t size = 0;
    for (guint i = 0; i < survey->lines->len; i++)
        size += hpc_line_size(survey->lines->pdata[i]);
    diag_step(survey->conversion->diag, "reading", size);
    return !diag_failed(survey->conversion->diag);
}

static void read_trace(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(HpcSurvey) survey = hpc_survey(conversion, inputs, false);
    if (begin_reading(survey) && survey->lines->len > 0)
        hpc_timeline(survey);
}

static void dump_trace(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    g_autoptr(HpcSurvey) survey = hpc_survey(conversion, inputs, true);
    if (!begin_reading(survey))
        return;
    hpc_dump_timeless(survey, dump);
    hpc_dump_samples(survey, dump);
}

/* PROGRAM-RANK-THREAD-HOST-PID-GENERATION. The numbers identify the thread, so \K leaves the rest
 * out of the match. */
#define THREAD_NAME "[^/]*?\\K(-[0-9a-f]+){4,}\\."

const Reader hpctoolkit_reader = {
    .name = "hpctoolkit",
    .description = "HPCToolkit measurements and databases",
    .recognises = recognises,
    .names = {.members = THREAD_NAME "hpctrace",
              .side_files = THREAD_NAME "(hpcrun|metric-db)|[^/]*\\.hpcstruct|"
                                        "(meta|profile|trace|cct)\\.db|experiment\\.(xml|mt)",
              .identify = true},
    .read = read_trace,
    .dump = dump_trace,
    .distributed = true,
};
