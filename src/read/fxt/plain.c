#include "read/fxt/plain.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/machine.h"
#include "read/fxt/codes.h"
#include "read/fxt/flushes.h"
#include "read/shards.h"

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
    Lane **lanes;
} Plain;

static Track *add_thread(const Plain *plain, size_t index, uint64_t id)
{
    const char *prefix = ((const FxtFile *)plain->files->pdata[index])->prefix;
    g_autofree char *alias = g_strdup_printf("%st%" PRIx64, prefix, id);
    g_autofree char *name = g_strdup_printf("%sthread %" PRIx64, prefix, id);
    Container *thread = schema_container(
        plain->schema, &(Container){plain->thread_type, plain->processes[index], alias, name,
                                    .tid = (int64_t)id, .has_tid = true});
    return schema_track(plain->schema, thread, plain->event_type);
}

static ValueId add_code(const Plain *plain, uint32_t code)
{
    const FxtMeaning *meaning = fxt_own_meaning(code);
    g_autofree char *name = meaning ? g_strdup(meaning->name) : g_strdup_printf("0x%x", code);
    return schema_value(plain->schema, &(Value){plain->event_type, .name = name});
}

static void show_event(const Plain *plain, Machine *machine, Track *track, int64_t time,
                       ValueId value, const FxtEvent *event)
{
    char words[FXT_WORDS_MOST * NUMBER_ROOM];
    char *p = words;
    for (unsigned i = 0; i < event->count; i++)
        p = put_hex(i ? put_char(p, ' ') : p, fxt_word(event, i), 1);
    FieldValue values[] = {{fxt_long(event, 0), NULL}, {p - words, words}};
    machine_event(machine, track, time, value,
                  event->count ? &(Fields){plain->layout, values} : NULL);
}

static uint64_t weigh_file(void *data, size_t index)
{
    return ((const FxtFile *)((const Plain *)data)->files->pdata[index])->input->size;
}

static void read_file(void *data, size_t index)
{
    const Plain *plain = data;
    FxtFile *file = plain->files->pdata[index];
    FlushLog flushes = {.file = file, .process = plain->processes[index]};
    FxtCursor cursor;
    Machine machine;
    Map threads = {0};
    Map codes = {0};
    fxt_open(&cursor, file, plain->schema->report);
    machine_init(&machine, plain->schema, plain->lanes[index], &cursor.place);
    uint64_t count = 0;
    for (const FxtEvent *event = &cursor.event; fxt_next(&cursor); count++) {
        if (!map_get(&threads, event->thread))
            map_add(&threads, event->thread, add_thread(plain, index, event->thread));
        if (!map_get(&codes, event->code))
            map_add(&codes, event->code, GUINT_TO_POINTER(add_code(plain, event->code)));
        show_event(plain, &machine, map_get(&threads, event->thread), fxt_time(file, event->time),
                   GPOINTER_TO_UINT(map_get(&codes, event->code)), event);
        if (event->code == FXT_FLUSH_START || event->code == FXT_FLUSH_STOP)
            flush_log_add(&flushes, &machine, event);
    }
    report_count_events(plain->schema->report, count);
    machine_finish(&machine, 0);
    fxt_close(&cursor);
    map_clear(&threads, NULL);
    map_clear(&codes, NULL);
}

static void convey_file(void *data, size_t index, Parcel *parcel)
{
    flushes_convey(((const Plain *)data)->files->pdata[index], parcel);
}

void plain_read(T2pConversion *conversion, const GPtrArray *files)
{
    Schema *schema = conversion->schema;
    const Type *process_type =
        schema_type(schema, &(Type){TYPE_CONTAINER, NULL, "FxtP", "Process", .is_process = true});
    const Type *thread_type =
        schema_type(schema, &(Type){TYPE_CONTAINER, process_type, "FxtT", "Thread", .number = 0});
    g_autofree Container **processes = g_new(Container *, files->len);
    g_autofree Lane **lanes = g_new(Lane *, files->len);
    for (guint i = 0; i < files->len; i++) {
        const FxtFile *file = files->pdata[i];
        g_autofree char *name = g_strconcat(file->prefix, "program", NULL);
        processes[i] = schema_container(
            schema, &(Container){process_type, NULL, name, name, .host = file->host});
        lanes[i] = sorter_add_lane(conversion->records);
    }
    Plain plain = {
        schema,
        files,
        thread_type,
        schema_type(schema, &(Type){TYPE_EVENT, thread_type, "FxtE", "FxT event", .number = 3900}),
        schema_layout(schema, &(Layout){RECORD_EVENT, 30, payload_fields,
                                        .count = G_N_ELEMENTS(payload_fields)}),
        processes,
        lanes,
    };
    shards_run(conversion,
               &(Shards){files->len, &plain, weigh_file, .run = read_file, .convey = convey_file});
}
