#include "driver/shards.h"

#include "dist/schema_merge.h"

typedef struct {
    OpenReader *format;
    RunWriter **run_writers; /* these three are by shard */
    MessageLog *logs;
    ShardResult *results;
    ReadFinish finish;
} ShardRun;

/* The Shard is on this thread's stack, so that no two shards share a cache line. */
static void run_shard(void *data, size_t index)
{
    const ShardRun *run = data;
    const OpenReader *format = run->format;
    if (diag_failed(format->context.diag))
        return;
    if (format->context.raw) {
        format->reader->read_raw_shard(format->self, index, run->run_writers[index]);
        run_writer_close(run->run_writers[index]);
        return;
    }
    Shard shard = {.index = index, .messages = run->logs[index]};
    emitter_init(&shard.emitter, format->context.schema, run->run_writers[index], NULL);
    int64_t end = format->reader->read_shard(format->self, &shard);
    shard.emitter.location = NULL; /* it may have pointed into the reader's stack */
    emitter_finish(&shard.emitter, end);
    run_writer_close(shard.messages.run_writer);
    shard.result.end = end;
    shard.result.lossy = shard.emitter.lossy;
    run->results[index] = shard.result;
    diag_count_events(format->context.diag, shard.result.events);
}

static void serialize_result(void *data, size_t index, Serializer *serializer)
{
    SERIALIZE(serializer, ((ShardRun *)data)->results[index]);
}

static void link_message(void *data, const Message *message)
{
    ShardRun *run = data;
    run->format->reader->link_message(run->format->self, &run->finish, message);
}

/* Every process serves its message logs, and the root alone runs the reader's hooks. */
static void finish_reader(ShardRun *run, Sorter *records, Sorter *messages)
{
    const OpenReader *format = run->format;
    const Reader *reader = format->reader;
    const ReadContext *context = &format->context;
    if (context->raw || (!reader->link_message && !reader->finish) || diag_failed(context->diag))
        return;
    run->finish.results = run->results;
    for (guint i = 0; i < format->shards.items->len; i++)
        stalls_merge(&run->finish.stalls, &run->results[i].stalls);

    SchemaMerge *merge = schema_merge_begin(context->schema, context->scheduler.comm);
    emitter_init(&run->finish.emitter, context->schema, sorter_add_run_writer(records), NULL);
    if (reader->link_message)
        messages_match(messages, context->schema, format->shards.one_clock, link_message, run);
    if (reader->finish && comm_is_root(context->scheduler.comm) && !diag_failed(context->diag))
        reader->finish(format->self, &run->finish);
    run->finish.emitter.location = NULL;
    emitter_finish(&run->finish.emitter, 0);
    sorter_set_remap(records, schema_merge_end(merge));
}

void shards_run(OpenReader *format, Sorter *records)
{
    ReadContext *context = &format->context;
    const WorkItem *items = (const WorkItem *)format->shards.items->data;
    size_t count = format->shards.items->len;
    g_autoptr(Sorter) messages = messages_new(context);
    g_autofree RunWriter **run_writers = g_new(RunWriter *, count);
    g_autofree MessageLog *logs = g_new(MessageLog, count);
    g_autofree ShardResult *results = g_new0(ShardResult, count);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        run_writers[i] = sorter_add_run_writer(records);
        logs[i] = messages_add_log(messages, i);
        total += items[i].cost;
    }
    diag_step(context->diag, "reading", total);

    ShardRun run = {.format = format, .run_writers = run_writers, .logs = logs, .results = results};
    SchemaMerge *merge = schema_merge_begin(context->schema, context->scheduler.comm);
    work_run(&context->scheduler, &(Work){.items = items,
                                          .count = count,
                                          .data = &run,
                                          .run = run_shard,
                                          .serialize = serialize_result});
    const IdRemap *remap = schema_merge_end(merge);
    sorter_set_remap(records, remap);
    sorter_set_remap(messages, remap);
    finish_reader(&run, records, messages);
}
