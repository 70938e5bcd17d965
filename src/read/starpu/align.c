/* Relates the clocks of the ranks: see "Clocks" in docs/starpu.md. */
#include "read/common/clock_sync.h"
#include "read/starpu/messages.h"
#include "read/starpu/survey.h"

/* No clock drifts this fast. Barriers that suggest so were left late by a busy rank. */
#define DRIFT_MAX 1e-3

typedef struct {
    GPtrArray *recordings;
    GArray *clocks;
    unsigned *clock_of; /* by shard */
    Sorter *messages;
    ClockSync *clock_sync;
    bool host_disagrees;
} Aligner;

static Recording *recording_at(const GPtrArray *recordings, guint index)
{
    return recordings->pdata[index];
}

/* starpu_fxt_tool's way: every rank leaves each barrier at the same instant. */
static void align_on_barriers(const GPtrArray *recordings)
{
    int64_t longest[2] = {0};
    for (guint i = 0; i < recordings->len; i++) {
        const Recording *recording = recording_at(recordings, i);
        for (unsigned j = 0; j < recording->barrier_count; j++)
            longest[j] = MAX(longest[j], recording->barriers[j] - recording->file.first);
    }
    for (guint i = 0; i < recordings->len; i++) {
        Recording *recording = recording_at(recordings, i);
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

static bool share_clock(const Recording *a, const Recording *b)
{
    if (!recordings_share_boot(a, b))
        return false;
    /* No rank can leave a barrier before another has started. */
    return a->barrier_count == 0 || b->barrier_count == 0 ||
           (a->barriers[0] >= b->file.first && b->barriers[0] >= a->file.first);
}

/* Sums up the ranks of a host. The first to leave a barrier is the closest to its true end. */
static void host_add(Recording *host, const Recording *recording)
{
    host->file.first = MIN(host->file.first, recording->file.first);
    host->file.last = MAX(host->file.last, recording->file.last);
    for (unsigned i = 0; i < recording->barrier_count; i++)
        host->barriers[i] = i < host->barrier_count ? MIN(host->barriers[i], recording->barriers[i])
                                                    : recording->barriers[i];
    host->barrier_count = MAX(host->barrier_count, recording->barrier_count);
}

static Clock host_clock(const Recording *host, const Recording *reference)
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

/* Makes one clock for each host, aligned with the first that has a barrier. */
static void aligner_find_hosts(Aligner *aligner)
{
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Recording));
    for (guint i = 0; i < aligner->recordings->len; i++) {
        const Recording *recording = recording_at(aligner->recordings, i);
        guint host = hosts->len;
        while (host > 0 && !share_clock(&g_array_index(hosts, Recording, host - 1), recording))
            host--;
        if (host == 0)
            host = g_array_append_vals(hosts, recording, 1)->len;
        host_add(&g_array_index(hosts, Recording, host - 1), recording);
        aligner->clock_of[i] = host - 1;
    }
    const Recording *first = &g_array_index(hosts, Recording, 0);
    const Recording *reference = first;
    for (const Recording *host = first; host < first + hosts->len; host++)
        reference = host->barrier_count > reference->barrier_count ? host : reference;
    for (const Recording *host = first; host < first + hosts->len; host++) {
        Clock clock = host_clock(host, reference);
        g_array_append_val(aligner->clocks, clock);
    }
}

typedef struct {
    Recording *const *by_shard;
    RunWriter *run_writer;
} Keeper;

static void keep_message(void *data, const Message *send, const Message *receive)
{
    const Keeper *keeper = data;
    if (send && receive)
        run_writer_append(keeper->run_writer, 1, 0, RECORD_RAW,
                          keeper->by_shard[send->shard]->shard,
                          keeper->by_shard[receive->shard]->shard, send->began)
            ->data[0] = (uint64_t)receive->time;
}

/* Each round of correction goes over all messages, so they are paired once and kept small: the two
 * shards as track and value, the two recorded times as number and data. */
static Sorter *pair_once(T2pConversion *conversion, Sorter *endpoints, Recording *const *by_shard)
{
    Sorter *messages = sorter_new(conversion->thread_pool, conversion->store, conversion->diag);
    Keeper keeper = {.by_shard = by_shard, .run_writer = sorter_add_run_writer(messages)};
    messages_pair(endpoints, MESSAGE_BRIEF, false, keep_message, &keeper);
    run_writer_close(keeper.run_writer);
    sorter_finish(messages);
    return messages;
}

static void aligner_see(void *data, Batch *batch)
{
    Aligner *aligner = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *message = batch->records[i];
        unsigned from = aligner->clock_of[message->track];
        unsigned to = aligner->clock_of[message->value];
        int64_t received = (int64_t)message->data[0];
        if (from != to)
            clock_sync_see(aligner->clock_sync, from, message->number, to, received);
        else if (received < message->number && message->track != message->value &&
                 !recording_at(aligner->recordings, message->track)->windowed)
            aligner->host_disagrees = true;
    }
}

static void aligner_correct(Aligner *aligner)
{
    g_autoptr(ClockSync) clock_sync =
        clock_sync_new(&g_array_index(aligner->clocks, Clock, 0), aligner->clocks->len);
    aligner->clock_sync = clock_sync;
    do
        sorter_read(aligner->messages, BATCHES_SERIAL, aligner_see, aligner);
    while (!aligner->host_disagrees && clock_sync_improve(clock_sync));
}

/* Gives each recording a copy of the clock that it uses. */
static void aligner_hand_out(const Aligner *aligner)
{
    for (guint i = 0; i < aligner->recordings->len; i++) {
        Clock *own = &recording_at(aligner->recordings, i)->file.clock;
        clock_clear(own);
        clock_copy(own, &g_array_index(aligner->clocks, Clock, aligner->clock_of[i]));
    }
}

/* Returns whether one clock serves all. */
static bool align_on_hosts(T2pConversion *conversion, GPtrArray *recordings, Sorter *endpoints,
                           Recording *const *by_shard)
{
    g_autoptr(GArray) clocks = g_array_new(FALSE, FALSE, sizeof(Clock));
    g_array_set_clear_func(clocks, (GDestroyNotify)clock_clear);
    g_autofree unsigned *clock_of = g_new(unsigned, recordings->len);
    g_autoptr(Sorter) messages = pair_once(conversion, endpoints, by_shard);
    Aligner aligner = {
        .recordings = recordings, .clocks = clocks, .clock_of = clock_of, .messages = messages};
    aligner_find_hosts(&aligner);
    aligner_correct(&aligner);
    aligner_hand_out(&aligner);
    if (!aligner.host_disagrees)
        return clocks->len == 1;

    /* What looked like one host was not, so every rank gets a clock of its own. */
    aligner.host_disagrees = false;
    g_array_set_size(clocks, 0);
    for (guint i = 0; i < recordings->len; i++) {
        Clock clock;
        clock_copy(&clock, &recording_at(recordings, i)->file.clock);
        clock_of[i] = g_array_append_val(clocks, clock)->len - 1;
    }
    aligner_correct(&aligner);
    aligner_hand_out(&aligner);
    return false;
}

/* Only the first process has seen the messages. */
static void serialize_clocks(void *data, Serializer *serializer)
{
    Survey *survey = data;
    SERIALIZE(serializer, survey->one_clock);
    for (guint i = 0; i < survey->recordings->len; i++) {
        Clock *clock = &recording_at(survey->recordings, i)->file.clock;
        int64_t *offsets = clock->offsets;
        SERIALIZE(serializer, *clock);
        clock->offsets = g_renew(int64_t, offsets, clock->segments + 1);
        serialize_bytes(serializer, clock->offsets, (clock->segments + 1) * sizeof *offsets);
    }
}

bool survey_align(Survey *survey, T2pConversion *conversion, Sorter *endpoints,
                  Recording *const *by_shard)
{
    T2pClock mode = conversion->options->clock;
    GPtrArray *recordings = survey->recordings;
    if (recordings->len == 1 || mode == T2P_CLOCK_RAW) {
        for (guint i = 0; i < recordings->len; i++)
            clock_init(&recording_at(recordings, i)->file.clock, 0, 0, 0, 0);
    } else if (mode == T2P_CLOCK_BARRIER) {
        align_on_barriers(recordings);
    } else {
        survey->one_clock = align_on_hosts(conversion, recordings, endpoints, by_shard);
        comm_bcast(conversion->comm, serialize_clocks, survey);
    }

    int64_t start = INT64_MAX;
    for (guint i = 0; i < recordings->len; i++) {
        const FxtFile *file = recordings->pdata[i];
        start = MIN(start, clock_time(&file->clock, file->first));
    }
    if (!conversion_set_origin(conversion, &start))
        return false;
    for (guint i = 0; i < recordings->len; i++)
        clock_shift(&recording_at(recordings, i)->file.clock, -start);
    return true;
}
