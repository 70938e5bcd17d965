#include "read/common/clock_fit.h"

#include "read/common/clock_sync.h"

struct ClockFit {
    Comm *comm;
    /* Each round of correction goes over all messages, so they are kept small: the two shards as
     * `track` and `value`, and the two times as `number` and `data[0]`. Only the root has any. */
    Sorter *pairs;
    /* During clock_fit_run(): */
    ClockSync *sync;
    Clock *clocks;
    size_t count;
    const ShardClock *shards;
    bool contradicted;
};

static void keep_pair(void *run_writer, const Message *message)
{
    if (!message->send || !message->receive)
        return;
    Record *pair = run_writer_append(run_writer, 1, 0, RECORD_RAW, (uint32_t)message->send->shard,
                                     (uint32_t)message->receive->shard, message->send->posted);
    pair->data[0] = (uint64_t)message->receive->time;
}

ClockFit *clock_fit_new(const ReadContext *context, Sorter *messages)
{
    ClockFit *fit = g_new(ClockFit, 1);
    *fit = (ClockFit){.comm = context->scheduler.comm,
                      .pairs = sorter_new(context->thread_pool, context->store, context->diag)};
    RunWriter *run_writer = sorter_add_run_writer(fit->pairs);
    messages_match(messages, context->schema, false, keep_pair, run_writer);
    run_writer_close(run_writer);
    sorter_finish(fit->pairs);
    return fit;
}

void clock_fit_free(ClockFit *fit)
{
    sorter_free(fit->pairs);
    g_free(fit);
}

static void see_pairs(void *data, SortedBatch *batch)
{
    ClockFit *fit = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *pair = batch->records[i];
        const ShardClock *from = &fit->shards[pair->track];
        const ShardClock *to = &fit->shards[pair->value];
        int64_t received = (int64_t)pair->data[0];
        if (from->clock != to->clock)
            clock_sync_see(fit->sync, from->clock, pair->number, to->clock, received);
        else if (received < pair->number && from != to && !from->has_gaps)
            fit->contradicted = true;
    }
}

static void serialize_clocks(void *data, Serializer *serializer)
{
    ClockFit *fit = data;
    SERIALIZE(serializer, fit->contradicted);
    for (Clock *clock = fit->clocks; clock < fit->clocks + fit->count; clock++) {
        int64_t *offsets = clock->offsets;
        SERIALIZE(serializer, *clock);
        clock->offsets = g_renew(int64_t, offsets, clock->segments + 1);
        serialize_bytes(serializer, clock->offsets, (clock->segments + 1) * sizeof *offsets);
    }
}

bool clock_fit_run(ClockFit *fit, Clock *clocks, size_t count, const ShardClock *shards)
{
    g_autoptr(ClockSync) sync = clock_sync_new(clocks, count);
    *fit = (ClockFit){.comm = fit->comm,
                      .pairs = fit->pairs,
                      .sync = sync,
                      .clocks = clocks,
                      .count = count,
                      .shards = shards};
    do
        sorter_read(fit->pairs, BATCHES_SERIAL, see_pairs, fit);
    while (!fit->contradicted && clock_sync_improve(sync));
    comm_bcast(fit->comm, serialize_clocks, fit);
    return !fit->contradicted;
}
