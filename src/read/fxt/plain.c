/* The FxT files of an unknown program: each record becomes a point event on its thread.
 *
 * This is the smallest interpreter, and a model for a new format. It has the two parts that every
 * reader has. The trace is made once, in list_shards, and is read-only afterwards. An interpreter
 * holds all that changes while one shard is read, so shards need no locks. reader.c, beside this
 * file, connects them to the contract of read/reader.h. */
#include "read/fxt/plain.h"

#include <inttypes.h>

#include "read/common/value_cache.h"
#include "read/fxt/flushes.h"

struct FxtPlainTrace {
    const ReadContext *context;
    const GPtrArray *files;
    const Type *thread_type, *event_type;
    const Layout *layout;
    Container **processes; /* by shard */
};

typedef struct {
    const FxtPlainTrace *trace;
    const FxtFile *file;
    Container *process;
    Emitter *emitter;
    Map tracks;        /* by thread id */
    ValueCache values; /* by event code */
} FxtPlainInterpreter;

/* The extra fields of an event. The numbers and aliases in this file are hints, which keep the
 * outputs the same for users' scripts and views. A new format may leave them out. */
static const Field payload_fields[] = {
    {.name = "FirstWord", .format = FIELD_SIGNED, .paraver_type = 1190},
    {.name = "Words", .format = FIELD_TEXT},
};

FxtPlainTrace *fxt_plain_new(const ReadContext *context, const GPtrArray *files)
{
    Schema *schema = context->schema;
    FxtPlainTrace *trace = g_new(FxtPlainTrace, 1);
    *trace = (FxtPlainTrace){
        .context = context, .files = files, .processes = g_new(Container *, files->len)};

    /* The types form a tree: a process has threads, and a thread has a track of events. */
    const Type *process_type = schema_type(
        schema,
        &(Type){.kind = TYPE_CONTAINER, .alias = "FxtP", .name = "Process", .is_process = true});
    trace->thread_type = schema_type(
        schema,
        &(Type){.kind = TYPE_CONTAINER, .parent = process_type, .alias = "FxtT", .name = "Thread"});
    trace->event_type = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                    .parent = trace->thread_type,
                                                    .alias = "FxtE",
                                                    .name = "FxT event",
                                                    .paraver_type = 3900});
    trace->layout = schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                                    .paje_event = 30,
                                                    .fields = payload_fields,
                                                    .count = G_N_ELEMENTS(payload_fields)});

    /* The processes are added here, so that their order does not depend on the timing of shards. */
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
        trace->processes[i] = schema_container(
            schema,
            &(Container){.type = process_type, .alias = name, .name = name, .host = file->host});
    }
    return trace;
}

void fxt_plain_free(FxtPlainTrace *trace)
{
    g_free(trace->processes);
    g_free(trace);
}

/* A thread is added when its first event is met. The schema takes a lock, so the track is
 * cached. */
static Track *thread_track(FxtPlainInterpreter *interpreter, uint64_t id)
{
    Track *track = map_get(&interpreter->tracks, id);
    if (track)
        return track;
    const FxtPlainTrace *trace = interpreter->trace;
    Schema *schema = trace->context->schema;
    g_autofree char *alias = g_strdup_printf("%st%" PRIx64, interpreter->file->prefix, id);
    g_autofree char *name = g_strdup_printf("%sthread %" PRIx64, interpreter->file->prefix, id);
    Container *thread = schema_container(schema, &(Container){.type = trace->thread_type,
                                                              .parent = interpreter->process,
                                                              .alias = alias,
                                                              .name = name,
                                                              .tid = (int64_t)id,
                                                              .has_tid = true,
                                                              .is_worker = true});
    track = schema_track(schema, thread, trace->event_type);
    map_add(&interpreter->tracks, id, track);
    return track;
}

/* Records hold a ValueId in place of a name. These are cached for the same reason. */
static ValueId code_value(FxtPlainInterpreter *interpreter, uint32_t code)
{
    ValueId value = value_cache_get(&interpreter->values, code);
    if (value)
        return value;
    const FxtMeaning *meaning = fxt_own_meaning(code);
    g_autofree char *name = meaning ? g_strdup(meaning->name) : g_strdup_printf("0x%x", code);
    return value_cache_add(&interpreter->values, code, interpreter->trace->context->schema,
                           &(Value){.type = interpreter->trace->event_type, .name = name});
}

static void emit_event(FxtPlainInterpreter *interpreter, const FxtEvent *event)
{
    char words[FXT_WORDS_MAX * NUMBER_ROOM];
    char *p = words;
    for (unsigned i = 0; i < event->count; i++)
        p = put_hex(i ? put_char(p, ' ') : p, fxt_word(event, i), 1);
    FieldValue values[] = {{.number = fxt_long(event, 0)}, {.number = p - words, .text = words}};
    Fields fields = {.layout = interpreter->trace->layout, .values = values};
    emitter_event(interpreter->emitter, thread_track(interpreter, event->thread),
                  fxt_time(interpreter->file, event->time), code_value(interpreter, event->code),
                  event->count ? &fields : NULL);
}

int64_t fxt_plain_read_shard(const FxtPlainTrace *trace, Shard *shard)
{
    FxtPlainInterpreter interpreter = {.trace = trace,
                                       .file = trace->files->pdata[shard->index],
                                       .process = trace->processes[shard->index],
                                       .emitter = &shard->emitter};
    FxtFlushLog flushes = {
        .file = interpreter.file, .stalls = &shard->result.stalls, .process = interpreter.process};
    FxtCursor cursor;
    fxt_open(&cursor, interpreter.file, trace->context->diag);
    shard->emitter.location = &cursor.location; /* so that its warnings give a file and an offset */

    /* The events need not be in time order, because the driver sorts the records. */
    for (const FxtEvent *event = &cursor.event; fxt_next(&cursor); shard->result.events++) {
        emit_event(&interpreter, event);
        if (event->code == FXT_FLUSH_START || event->code == FXT_FLUSH_STOP)
            flush_log_add(&flushes, &shard->emitter, event);
    }

    fxt_close(&cursor);
    map_clear(&interpreter.tracks, NULL);
    value_cache_clear(&interpreter.values);
    return shard->emitter.end;
}
