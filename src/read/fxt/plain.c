#include "read/fxt/plain.h"

#include <inttypes.h>

#include "driver/shards.h"
#include "model/emitter.h"
#include "read/fxt/codes.h"
#include "read/fxt/flushes.h"
#include "util/text.h"

static const Field payload_fields[] = {
    {"FirstWord", FIELD_SIGNED, 0, 1190},
    {"Words", FIELD_TEXT, 0, 0},
};

typedef struct {
    Schema *schema;
    const GPtrArray *files;
    const Type *thread_type, *event_type;
    const Layout *layout;
    Container **processes;
    RunWriter **run_writers;
} Plain;

static Track *add_thread(const Plain *plain, size_t index, uint64_t id)
{
    const char *prefix = ((const FxtFile *)plain->files->pdata[index])->prefix;
    g_autofree char *alias = g_strdup_printf("%st%" PRIx64, prefix, id);
    g_autofree char *name = g_strdup_printf("%sthread %" PRIx64, prefix, id);
    Container *thread =
        schema_container(plain->schema, &(Container){.type = plain->thread_type,
                                                     .parent = plain->processes[index],
                                                     .alias = alias,
                                                     .name = name,
                                                     .tid = (int64_t)id,
                                                     .has_tid = true});
    return schema_track(plain->schema, thread, plain->event_type);
}

static ValueId add_code(const Plain *plain, uint32_t code)
{
    const FxtMeaning *meaning = fxt_own_meaning(code);
    g_autofree char *name = meaning ? g_strdup(meaning->name) : g_strdup_printf("0x%x", code);
    return schema_value(plain->schema, &(Value){.type = plain->event_type, .name = name});
}

static void show_event(const Plain *plain, Emitter *emitter, Track *track, int64_t time,
                       ValueId value, const FxtEvent *event)
{
    char words[FXT_WORDS_MAX * NUMBER_ROOM];
    char *p = words;
    for (unsigned i = 0; i < event->count; i++)
        p = put_hex(i ? put_char(p, ' ') : p, fxt_word(event, i), 1);
    FieldValue values[] = {{fxt_long(event, 0), NULL}, {p - words, words}};
    emitter_event(emitter, track, time, value,
                  event->count ? &(Fields){.layout = plain->layout, .values = values} : NULL);
}

static uint64_t cost_of_file(void *data, size_t index)
{
    return ((const FxtFile *)((const Plain *)data)->files->pdata[index])->input->size;
}

static void read_file(void *data, size_t index)
{
    const Plain *plain = data;
    FxtFile *file = plain->files->pdata[index];
    FlushLog flushes = {.file = file, .process = plain->processes[index]};
    FxtCursor cursor;
    Emitter emitter;
    Map threads = {0};
    Map codes = {0};
    fxt_open(&cursor, file, plain->schema->diag);
    emitter_init(&emitter, plain->schema, plain->run_writers[index], &cursor.location);
    uint64_t count = 0;
    for (const FxtEvent *event = &cursor.event; fxt_next(&cursor); count++) {
        if (!map_get(&threads, event->thread))
            map_add(&threads, event->thread, add_thread(plain, index, event->thread));
        if (!map_get(&codes, event->code))
            map_add(&codes, event->code, GUINT_TO_POINTER(add_code(plain, event->code)));
        show_event(plain, &emitter, map_get(&threads, event->thread), fxt_time(file, event->time),
                   GPOINTER_TO_UINT(map_get(&codes, event->code)), event);
        if (event->code == FXT_FLUSH_START || event->code == FXT_FLUSH_STOP)
            flush_log_add(&flushes, &emitter, event);
    }
    diag_count_events(plain->schema->diag, count);
    emitter_finish(&emitter, 0);
    fxt_close(&cursor);
    map_clear(&threads, NULL);
    map_clear(&codes, NULL);
}

static void serialize_file(void *data, size_t index, Serializer *serializer)
{
    flushes_serialize(((const Plain *)data)->files->pdata[index], serializer);
}

void plain_read(T2pConversion *conversion, const GPtrArray *files)
{
    Schema *schema = conversion->schema;
    const Type *process_type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                           .parent = NULL,
                                                           .alias = "FxtP",
                                                           .name = "Process",
                                                           .is_process = true});
    const Type *thread_type = schema_type(schema, &(Type){.kind = TYPE_CONTAINER,
                                                          .parent = process_type,
                                                          .alias = "FxtT",
                                                          .name = "Thread",
                                                          .number = 0});
    g_autofree Container **processes = g_new(Container *, files->len);
    g_autofree RunWriter **run_writers = g_new(RunWriter *, files->len);
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
        processes[i] = schema_container(schema, &(Container){.type = process_type,
                                                             .parent = NULL,
                                                             .alias = name,
                                                             .name = name,
                                                             .host = file->host});
        run_writers[i] = sorter_add_run_writer(conversion->records);
    }
    Plain plain = {
        .schema = schema,
        .files = files,
        .thread_type = thread_type,
        .event_type = schema_type(schema, &(Type){.kind = TYPE_EVENT,
                                                  .parent = thread_type,
                                                  .alias = "FxtE",
                                                  .name = "FxT event",
                                                  .number = 3900}),
        .layout = schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                                  .number = 30,
                                                  .fields = payload_fields,
                                                  .count = G_N_ELEMENTS(payload_fields)}),
        .processes = processes,
        .run_writers = run_writers,
    };
    shards_run(conversion, &(Shards){.count = files->len,
                                     .data = &plain,
                                     .cost = cost_of_file,
                                     .run = read_file,
                                     .serialize = serialize_file});
}
