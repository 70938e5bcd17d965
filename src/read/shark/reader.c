/* The records of the S.Ha.R.K. kernel's tracer. All inputs are chunks of one recording. */
#include "read/reader.h"

#include "read/shark/dump.h"
#include "read/shark/interpreter.h"

typedef struct {
    const ReadContext *context;
    SharkPrescan *prescan;
    double rate;        /* at the start, in cycles per millisecond */
    int64_t first_time; /* of the first record: as recorded, until the origin is subtracted */
    Container *system;
    uint32_t stream; /* for --dump */
} SharkReader;

static ProbeScore shark_probe(const uint8_t *head, size_t length)
{
    return shark_recognises(head, length) ? PROBE_PLAUSIBLE : PROBE_NO;
}

static void *shark_open(ReadContext *context, const GPtrArray *inputs, int64_t *first_time)
{
    g_autoptr(SharkPrescan) prescan = shark_prescan_new(context, inputs);
    if (!prescan)
        return NULL;
    const SharkSegment *first = g_sequence_get(g_sequence_get_begin_iter(prescan->segments));
    double recorded = shark_initial_rate(prescan);
    double rate = recorded > 0 ? recorded : context->options->clock_rate / 1000;
    if (rate <= 0) {
        diag_fail(
            context->diag, T2P_ERROR_FAILED,
            "%s: the trace does not hold the clock rate at its start, as when a cyclic "
            "chunk has wrapped or the first chunk is missing; give the CPU's with --clock-rate, "
            "such as --clock-rate 1GHz",
            first->source->input->path);
        return NULL;
    }
    diag_add_info(context->diag, "Format", "S.Ha.R.K. FTrace");
    diag_add_info(context->diag, "Clock rate", "%.3f MHz at the start%s", rate / 1000,
                  recorded > 0 ? "" : ", from --clock-rate");
    *first_time = (int64_t)MIN((double)first->first * (NS_PER_MS / rate), SHARK_TIME_MAX);
    SharkReader *reader = g_new(SharkReader, 1);
    *reader = (SharkReader){.context = context,
                            .prescan = g_steal_pointer(&prescan),
                            .rate = rate,
                            .first_time = *first_time};
    return reader;
}

/* The kernel runs on one CPU, and each record depends on those before it, so there is one shard. */
static void add_shard(SharkReader *reader, int64_t origin, ShardList *shards)
{
    reader->first_time -= origin;
    shard_list_add(shards, reader->prescan->count, 0);
}

static void shark_list_shards(void *self, int64_t origin, ShardList *shards)
{
    SharkReader *reader = self;
    reader->system = shark_declare_system(reader->context->schema);
    add_shard(reader, origin, shards);
}

static int64_t shark_read_shard(void *self, Shard *shard)
{
    const SharkReader *reader = self;
    g_auto(SharkCursor) cursor =
        shark_cursor_open(reader->prescan, reader->rate, reader->first_time);
    shard->result.events = reader->prescan->count;
    return shark_interpret(reader->context, reader->prescan, reader->system, &cursor,
                           &shard->emitter);
}

static void shark_finish(void *self, ReadFinish *finish G_GNUC_UNUSED)
{
    const SharkReader *reader = self;
    diag_add_info(reader->context->diag, "Tasks", "%u", shark_task_count(reader->system));
}

static void shark_list_raw_shards(void *self, int64_t origin, ShardList *shards)
{
    SharkReader *reader = self;
    reader->stream = shark_dump_declare(reader->context->raw);
    add_shard(reader, origin, shards);
}

static void shark_read_raw_shard(void *self, size_t index G_GNUC_UNUSED, RunWriter *records)
{
    const SharkReader *reader = self;
    g_auto(SharkCursor) cursor =
        shark_cursor_open(reader->prescan, reader->rate, reader->first_time);
    shark_dump(reader->context, &cursor, reader->stream, records);
    diag_count_events(reader->context->diag, reader->prescan->count);
}

static void shark_close(void *self)
{
    shark_prescan_free(((SharkReader *)self)->prescan);
    g_free(self);
}

const Reader shark_reader = {
    .name = "shark",
    .description = "FTrace records of the S.Ha.R.K. real-time kernel",
    .names = {.members = "[0-9]+trace\\.dat", .resynchronises = true},
    .probe = shark_probe,
    .open = shark_open,
    .list_shards = shark_list_shards,
    .read_shard = shark_read_shard,
    .finish = shark_finish,
    .list_raw_shards = shark_list_raw_shards,
    .read_raw_shard = shark_read_raw_shard,
    .close = shark_close,
};
