/* The reader of ovni traces: see docs/ovni.md. `open` loads the metadata and prescans the
 * streams (trace.h). Each loom is then a shard, whose events an interpreter applies
 * (interpreter.h). */
#include "read/reader.h"

#include "read/ovni/breakdown.h"
#include "read/ovni/dump.h"

/* The total size of the buffers of all streams, and the bounds for one buffer. */
enum { BUFFERS = 16 << 20, BUFFER_MIN = 2 << 10, BUFFER_MAX = 128 << 10 };

static bool contains(const uint8_t *head, size_t length, const char *text)
{
    return memmem(head, length, text, strlen(text)) != NULL;
}

static bool is_stream(const uint8_t *head, size_t length)
{
    return ovni_stream_has_header(head, length, false) ||
           ovni_stream_has_header(head, length, true) || ovni_stream_is_headless(head, length);
}

/* The earliest metadata has no version. */
static bool is_metadata(const uint8_t *head, size_t length)
{
    if (contains(head, MIN(length, 32), "\"version\""))
        return contains(head, length, "\"ovni\"") || contains(head, length, "\"app_id\"");
    return contains(head, MIN(length, 32), "\"app_id\"") &&
           (contains(head, length, "\"nranks\"") || contains(head, length, "\"phyid\""));
}

/* Metadata is loaded through its stream's path. It is also recognised here, so that a missing
 * stream is noticed and so that no output overwrites the metadata. */
static ProbeScore probe(const uint8_t *head, size_t length)
{
    bool known =
        is_stream(head, length) || (length > 0 && *head == '{' && is_metadata(head, length));
    return known ? PROBE_CERTAIN : PROBE_NO;
}

/* The breakdown sorts the CPUs of all looms together. */
static bool needs_one_process(const T2pOptions *options)
{
    return options->breakdown;
}

#ifdef HAVE_JSON_C
typedef struct {
    OvniTrace *trace;
    Location location; /* for warnings about the whole trace */
    /* From list_shards: */
    OvniTypes *types;
    OvniInterpreter *interpreters; /* one for each loom */
    OvniBreakdowns *breakdowns;    /* may be NULL */
    /* From list_raw_shards: */
    OvniRawStream *raw_streams;
} OvniReader;

static void describe(const OvniTrace *trace)
{
    static const char *const versions[] = {[OVNI_VERSION_UNKNOWN] =
                                               "of an unknown release, read as 1.14",
                                           [OVNI_VERSION_2021] = "from before its first release",
                                           [OVNI_VERSION_1_0] = "1.0",
                                           [OVNI_VERSION_1_1] = "1.1 to 1.4",
                                           [OVNI_VERSION_1_5] = "1.5 to 1.10",
                                           [OVNI_VERSION_1_7] = "1.7 to 1.10",
                                           [OVNI_VERSION_1_11] = "1.11 or later"};
    Diagnostics *diag = trace->context->diag;
    g_autoptr(GString) names = g_string_new(NULL);
    for (OvniModelId id = 0; id < MODELS; id++)
        if (trace->models & 1U << id)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", models[id].name);
    OvniVersion version = trace->version_known ? trace->version : OVNI_VERSION_UNKNOWN;
    diag_add_info(diag, "Format", "ovni %s", trace->library ? trace->library : versions[version]);
    diag_add_info(diag, "Models", "%s", names->str);
    diag_add_info(diag, "Looms", "%u", trace->looms->len);
    diag_add_info(diag, "Streams", "%u", trace->files->len);
}

static void *open_trace(ReadContext *context, const GPtrArray *inputs, int64_t *first_time)
{
    OvniTrace *trace = ovni_trace_new(context, inputs);
    if (!trace)
        return NULL;
    if (!context->raw)
        describe(trace);
    *first_time = trace->first_time;
    OvniReader *reader = g_new(OvniReader, 1);
    *reader = (OvniReader){.trace = trace, .location = input_location(inputs->pdata[0], NO_OFFSET)};
    return reader;
}

static void list_shards(void *self, int64_t origin, ShardList *shards)
{
    OvniReader *reader = self;
    OvniTrace *trace = reader->trace;
    ovni_trace_set_origin(trace, origin);
    reader->types = ovni_types_new(trace);
    reader->breakdowns = breakdowns_new(reader->types);
    reader->interpreters = g_new(OvniInterpreter, trace->looms->len);
    OvniRowCounts counts = {0};
    for (guint i = 0; i < trace->looms->len; i++) {
        const OvniLoom *loom = trace->looms->pdata[i];
        ovni_interpreter_init(&reader->interpreters[i], reader->types, i, &counts);
        if (reader->breakdowns)
            breakdowns_attach(reader->breakdowns, &reader->interpreters[i]);
        shard_list_add(shards, loom->events, loom->group);
    }
    if (trace->context->wants_tasks && counts.task_scopes > TASK_SCOPES_PER_READER)
        diag_fail(trace->context->diag, T2P_ERROR_FAILED,
                  "%s: tasks can be analysed for at most %d processes", reader->location.path,
                  TASK_SCOPES_PER_READER / TASK_MODELS);
}

static int64_t read_shard(void *self, Shard *shard)
{
    const OvniReader *reader = self;
    const OvniTrace *trace = reader->trace;
    OvniInterpreter *interpreter = &reader->interpreters[shard->index];
    size_t at_once = MIN(thread_pool_size(trace->context->thread_pool), trace->looms->len);
    ovni_interpreter_run(
        interpreter, &shard->emitter,
        CLAMP(BUFFERS / at_once / interpreter->thread_count, BUFFER_MIN, BUFFER_MAX));
    /* These come from the prescan, so they are complete even if the shard has stopped early. */
    shard->result.events = interpreter->loom->events;
    shard->result.stalls = interpreter->loom->flushes;
    ovni_interpreter_clear(interpreter);
    return trace->duration;
}

static void finish_trace(void *self, ReadFinish *finish)
{
    const OvniReader *reader = self;
    const OvniTrace *trace = reader->trace;
    StalledRun run = {
        .location = input_location(((const OvniLoom *)trace->looms->pdata[0])->input, NO_OFFSET),
        .duration = trace->duration,
        .buffers = trace->files->len,
        .advice = "record fewer events, or set OVNI_TMPDIR to a fast local directory"};
    stalls_report(&finish->stalls, &run, trace->context->diag);
    for (OvniModelId model = 0; model < TASK_MODELS; model++)
        ovni_types_check_numbers(reader->types, model, &reader->location);
    finish->emitter.location = &reader->location;
    if (reader->breakdowns)
        breakdowns_finish(reader->breakdowns, &finish->emitter);
}

static void list_raw_shards(void *self, int64_t origin, ShardList *shards)
{
    OvniReader *reader = self;
    ovni_trace_set_origin(reader->trace, origin);
    reader->raw_streams = ovni_dump_list(reader->trace, shards);
}

static void read_raw_shard(void *self, size_t index, RunWriter *records)
{
    ovni_dump_read(&((const OvniReader *)self)->raw_streams[index], records);
}

static void close_trace(void *self)
{
    OvniReader *reader = self;
    for (guint i = 0; reader->interpreters && i < reader->trace->looms->len; i++)
        ovni_interpreter_clear(&reader->interpreters[i]);
    g_free(reader->interpreters);
    g_free(reader->raw_streams);
    g_clear_pointer(&reader->breakdowns, breakdowns_free);
    g_clear_pointer(&reader->types, ovni_types_free);
    ovni_trace_free(reader->trace);
    g_free(reader);
}
#endif

static const FormatOption format_options[] = {
    {.spelling = {.name = "clock-offsets",
                  .value_name = "FILE",
                  .help = "ovni: the table that ovnisync wrote"},
     .kind = OPTION_TEXT,
     .member = OPTION_MEMBER(clock_offsets)},
    {.spelling = {.name = "breakdown", .help = "ovni: add the breakdown view"},
     .kind = OPTION_SWITCH,
     .member = OPTION_MEMBER(breakdown)},
    {.spelling = {.name = "all-models", .help = "ovni: turn on the models that no thread asks for"},
     .kind = OPTION_SWITCH,
     .member = OPTION_MEMBER(all_models)},
    {.spelling = {.name = NULL}},
};

#define THREAD_NAME "(loom\\.[^/]+/)?(proc\\.[0-9]+/)?thread\\.[0-9]+"

const Reader ovni_reader = {
    .name = "ovni",
    .description = "ovni traces, from 2021 to 1.14",
    .options = format_options,
    .needs_one_process = needs_one_process,
    .probe = probe,
    .names = {.members = THREAD_NAME "(\\.obs|/stream\\.obs)?",
              .side_files = THREAD_NAME "(\\.json|/stream\\.json)|proc\\.[0-9]+/metadata\\.json|"
                                        "clock-offsets\\.txt",
              .identify = true,
              .resynchronises = true},
#ifdef HAVE_JSON_C
    .open = open_trace,
    .list_shards = list_shards,
    .read_shard = read_shard,
    .finish = finish_trace,
    .list_raw_shards = list_raw_shards,
    .read_raw_shard = read_raw_shard,
    .close = close_trace,
#else
    .lacks = "json-c",
#endif
};
