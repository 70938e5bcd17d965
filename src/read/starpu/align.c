/* Relates the clocks of the ranks: see "Clocks" in docs/starpu.md. */
#include "read/common/clock_fit.h"
#include "read/starpu/prescan.h"

/* No clock drifts this fast. Barriers that suggest so were left late by a busy rank. */
#define DRIFT_MAX 1e-3

typedef struct {
    GPtrArray *recordings;
    GArray *clocks;
    ShardClock *inputs; /* by input_index */
} StarpuClockAligner;

static StarpuRecording *recording_at(const GPtrArray *recordings, guint index)
{
    return recordings->pdata[index];
}

/* Like starpu_fxt_tool, this assumes that every rank leaves each barrier at the same instant. */
static void align_on_barriers(const GPtrArray *recordings)
{
    int64_t longest[2] = {0};
    for (guint i = 0; i < recordings->len; i++) {
        const StarpuRecording *recording = recording_at(recordings, i);
        for (unsigned j = 0; j < recording->barrier_count; j++)
            longest[j] = MAX(longest[j], recording->barriers[j] - recording->file.first);
    }
    for (guint i = 0; i < recordings->len; i++) {
        StarpuRecording *recording = recording_at(recordings, i);
        const int64_t *barriers = recording->barriers;
        int64_t first = recording->file.first;
        int64_t offset = recording->barrier_count > 0 ? longest[0] - barriers[0] : -first;
        if (recording->barrier_count == 2 && longest[1] > longest[0])
            clock_init(&recording->file.clock, barriers[0], offset, barriers[1],
                       longest[1] - barriers[1]);
        else
            clock_init(&recording->file.clock, first, offset, first, offset);
    }
}

static bool share_clock(const StarpuRecording *a, const StarpuRecording *b)
{
    if (!recordings_share_boot(a, b))
        return false;
    /* No rank can leave a barrier before another has started. */
    return a->barrier_count == 0 || b->barrier_count == 0 ||
           (a->barriers[0] >= b->file.first && b->barriers[0] >= a->file.first);
}

/* Merges a rank into the summary of its host. The earliest time at which any rank left a barrier is
 * the closest to the barrier's true end. */
static void host_add(StarpuRecording *host, const StarpuRecording *recording)
{
    host->file.first = MIN(host->file.first, recording->file.first);
    host->file.last = MAX(host->file.last, recording->file.last);
    for (unsigned i = 0; i < recording->barrier_count; i++)
        host->barriers[i] = i < host->barrier_count ? MIN(host->barriers[i], recording->barriers[i])
                                                    : recording->barriers[i];
    host->barrier_count = MAX(host->barrier_count, recording->barrier_count);
}

static Clock host_clock(const StarpuRecording *host, const StarpuRecording *reference)
{
    unsigned barriers = MIN(host->barrier_count, reference->barrier_count);
    int64_t offset = barriers > 0 ? reference->barriers[0] - host->barriers[0]
                                  : reference->file.first - host->file.first;
    double drift = 0;
    if (barriers == 2 && host->barriers[1] > host->barriers[0])
        drift = (double)(reference->barriers[1] - host->barriers[1] - offset) /
                (double)(host->barriers[1] - host->barriers[0]);
    if (ABS(drift) > DRIFT_MAX)
        drift = 0;
    int64_t first = host->file.first;
    int64_t last = host->file.last;
    Clock clock;
    clock_init(&clock, first, offset + (int64_t)(drift * (double)(first - host->barriers[0])), last,
               offset + (int64_t)(drift * (double)(last - host->barriers[0])));
    return clock;
}

/* Makes one clock for each host, aligned with the first host that has the most barriers. */
static void aligner_find_hosts(StarpuClockAligner *aligner)
{
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(StarpuRecording));
    for (guint i = 0; i < aligner->recordings->len; i++) {
        const StarpuRecording *recording = recording_at(aligner->recordings, i);
        guint host = hosts->len;
        while (host > 0 &&
               !share_clock(&g_array_index(hosts, StarpuRecording, host - 1), recording))
            host--;
        if (host == 0)
            host = g_array_append_vals(hosts, recording, 1)->len;
        host_add(&g_array_index(hosts, StarpuRecording, host - 1), recording);
        aligner->inputs[recording->input_index] =
            (ShardClock){.clock = host - 1, .has_gaps = recording->windowed};
    }
    const StarpuRecording *first = &g_array_index(hosts, StarpuRecording, 0);
    const StarpuRecording *reference = first;
    for (const StarpuRecording *host = first; host < first + hosts->len; host++)
        reference = host->barrier_count > reference->barrier_count ? host : reference;
    for (const StarpuRecording *host = first; host < first + hosts->len; host++) {
        Clock clock = host_clock(host, reference);
        g_array_append_val(aligner->clocks, clock);
    }
}

/* Corrects the clocks, and gives each recording a copy of the one that it uses. Returns what
 * clock_fit_run() does. */
static bool aligner_fit(const StarpuClockAligner *aligner, ClockFit *fit)
{
    Clock *clocks = &g_array_index(aligner->clocks, Clock, 0);
    bool consistent = clock_fit_run(fit, clocks, aligner->clocks->len, aligner->inputs);
    for (guint i = 0; i < aligner->recordings->len; i++) {
        StarpuRecording *recording = recording_at(aligner->recordings, i);
        clock_clear(&recording->file.clock);
        clock_copy(&recording->file.clock, &clocks[aligner->inputs[recording->input_index].clock]);
    }
    return consistent;
}

/* Returns whether all ranks share one clock. */
static bool align_on_hosts(GPtrArray *recordings, ClockFit *fit, size_t input_count)
{
    g_autoptr(GArray) clocks = g_array_new(FALSE, FALSE, sizeof(Clock));
    g_array_set_clear_func(clocks, (GDestroyNotify)clock_clear);
    g_autofree ShardClock *inputs = g_new0(ShardClock, input_count);
    StarpuClockAligner aligner = {.recordings = recordings, .clocks = clocks, .inputs = inputs};
    aligner_find_hosts(&aligner);
    if (aligner_fit(&aligner, fit))
        return clocks->len == 1;

    /* What looked like one host was not, so every rank gets a clock of its own. */
    g_array_set_size(clocks, 0);
    for (guint i = 0; i < recordings->len; i++) {
        const StarpuRecording *recording = recording_at(recordings, i);
        Clock clock;
        clock_copy(&clock, &recording->file.clock);
        g_array_append_val(clocks, clock);
        inputs[recording->input_index].clock = i;
    }
    aligner_fit(&aligner, fit);
    return false;
}

void starpu_align_clocks(StarpuPrescan *prescan, const ReadContext *context, Sorter *messages,
                         size_t input_count)
{
    T2pClock mode = context->options->clock;
    GPtrArray *recordings = prescan->recordings;
    if (recordings->len == 1 || mode == T2P_CLOCK_RAW) {
        for (guint i = 0; i < recordings->len; i++)
            clock_init(&recording_at(recordings, i)->file.clock, 0, 0, 0, 0);
    } else if (mode == T2P_CLOCK_BARRIER) {
        align_on_barriers(recordings);
    } else {
        g_autoptr(ClockFit) fit = clock_fit_new(context, messages);
        prescan->one_clock = align_on_hosts(recordings, fit, input_count);
    }

    prescan->first_time = INT64_MAX;
    for (guint i = 0; i < recordings->len; i++) {
        const FxtFile *file = &recording_at(recordings, i)->file;
        prescan->first_time = MIN(prescan->first_time, clock_time(&file->clock, file->first));
    }
}
