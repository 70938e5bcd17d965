/* The JSON writer: the Trace Event Format, as Perfetto reads it. The writer is read-only after
 * json_begin(), so that threads can format batches in parallel.
 *
 * Slices are written as begin (B) and end (E) events, never as complete (X) events. A single X
 * event makes Perfetto sort each E before the B with the same timestamp, which unbalances the
 * states of zero duration. */
#include "util/memory.h"
#include "util/text_pool.h"
#include "write/labels.h"
#include "write/writer.h"

/* The maximum size of a record, which can be three events, not counting its names and fields. */
enum { RECORD_ROOM = 1024 };

typedef struct {
    const Text *thread; /* ,"pid":P,"tid":T,"ts": */
    const Text *name;   /* the JSON members that name the track's events */
    const Type *type;
    const char *id_prefix;
} JsonTrack;

typedef struct {
    Output *output;
    const Schema *schema;
    TextPool *pool;
    JsonTrack *tracks;    /* by id */
    const Text **threads; /* by container id: where its events and links go */
    const Text **values;  /* ,"name":"NAME" by index */
    size_t longest;       /* the length of the longest rendered name */
} JsonWriter;

/* The state while the metadata events are written. Pids and tids come from one counter, `count`,
 * because Perfetto treats a thread whose tid equals its pid as the main thread. */
typedef struct {
    JsonWriter *json;
    GString *out;
    GPtrArray *labels;
    guint *pids; /* by container id */
    guint count;
} JsonHeader;

#define OPENING "{\"displayTimeUnit\":\"ns\",\"traceEvents\":["

/* Matches only our own files. A Trace Event file from a profiler is a recording, and must not be
 * overwritten. */
static const Signature signature = {.description = "a JSON trace that trace2paje wrote",
                                    .pattern = "\\Q" OPENING};

static void *json_open(const WriteContext *context, const char *path)
{
    Output *output = outputs_open(context->outputs, path, &signature);
    return output ? memory_copy(&(JsonWriter){.output = output, .pool = text_pool_new()},
                                sizeof(JsonWriter))
                  : NULL;
}

static void json_free(void *self)
{
    JsonWriter *json = self;
    text_pool_free(json->pool);
    g_free(json->tracks);
    g_free(json->threads);
    g_free(json->values);
    g_free(json);
}

/* Clean text has no control characters to escape. */
static char *put_quoted(char *p, const char *text, size_t length)
{
    p = put_char(p, '"');
    for (const char *end = text + length; text < end; text++) {
        if (*text == '"' || *text == '\\')
            p = put_char(p, '\\');
        p = put_char(p, *text);
    }
    return put_char(p, '"');
}

static char *quote(const char *name)
{
    name = visible_name(name);
    char *quoted = g_malloc(2 * strlen(name) + 3);
    *put_quoted(quoted, name, strlen(name)) = '\0';
    return quoted;
}

/* Writes the metadata events with the name and sort index of the newest process or thread. */
static void append_metadata(JsonHeader *header, const char *what, guint pid, const char *name)
{
    g_autofree char *quoted = quote(name);
    g_autofree char *start = g_strdup_printf("\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s",
                                             pid, header->count, what);
    g_string_append_printf(header->out, "%s%s_name\",\"args\":{\"name\":%s}},",
                           header->count > 1 ? "," : "", start, quoted);
    g_string_append_printf(header->out, "%s_sort_index\",\"args\":{\"sort_index\":%u}}", start,
                           header->count);
}

static guint process_number(JsonHeader *header, const Container *container)
{
    const Container *process = container_process(container);
    guint *pid = &header->pids[process->id];
    if (*pid == 0) {
        *pid = ++header->count;
        append_metadata(header, "process", *pid, label_of(header->labels, process));
    }
    return *pid;
}

static const Text *add_thread(JsonHeader *header, const Container *container, const char *name)
{
    guint pid = process_number(header, container);
    header->count++;
    append_metadata(header, "thread", pid, name);
    return text_pool_printf(header->json->pool, ",\"pid\":%u,\"tid\":%u,\"ts\":", pid,
                            header->count);
}

static const Text *own_thread(JsonHeader *header, const Container *container)
{
    const Text **thread = &header->json->threads[container->id];
    if (!*thread)
        *thread = add_thread(header, container, label_of(header->labels, container));
    return *thread;
}

static void add_track(JsonHeader *header, const Track *track)
{
    JsonWriter *json = header->json;
    const Container *container = track->container;
    const char *label = label_of(header->labels, container);
    const Type *type = track->type;
    g_autofree char *row = quote(label);
    g_autofree char *name = quote(type->name);
    JsonTrack *own = &json->tracks[track->id];
    *own = (JsonTrack){.type = type, .id_prefix = container->id_prefix};
    if (type->kind == TYPE_COUNTER) {
        /* Perfetto attaches counters to the process, and names them "NAME KEY". */
        own->thread =
            text_pool_printf(json->pool, ",\"pid\":%u,\"ts\":", process_number(header, container));
        own->name = text_pool_printf(json->pool, ",\"name\":%s,\"args\":{%s:", row, name);
    } else if (type->kind == TYPE_LINK) {
        /* A flow is identified by its name, its category and its id. */
        own->name = text_pool_printf(json->pool, ",\"name\":%s,\"cat\":%s", name, row);
    } else if (type->kind == TYPE_EVENT) {
        own->thread = own_thread(header, container);
        own->name = text_pool_printf(json->pool, ",\"%s\":%s",
                                     type->format == EVENT_NAMED ? "cat" : "name", name);
    } else if (track == container_states(container)) {
        own->thread = own_thread(header, container);
    } else if (type->kind == TYPE_STATE) {
        g_autofree char *both = g_strconcat(label, " ", type->name, NULL);
        own->thread = add_thread(header, container, both);
    }
    json->longest = MAX(json->longest, own->name ? own->name->length : 0);
}

static void json_begin(void *self, const Schema *schema)
{
    JsonWriter *json = self;
    json->schema = schema;
    json->tracks = g_new0(JsonTrack, schema->tracks->len);
    json->threads = g_new0(const Text *, schema->containers->len);
    json->values = g_new0(const Text *, schema->values->len);
    for (guint i = 0; i < schema->sorted_values->len; i++) {
        const Value *value = schema->sorted_values->pdata[i];
        g_autofree char *name = quote(value->name);
        json->values[value->index] = text_pool_printf(json->pool, ",\"name\":%s", name);
        json->longest = MAX(json->longest, json->values[value->index]->length);
    }

    g_autoptr(GString) out = g_string_new(OPENING);
    g_autoptr(GPtrArray) labels = labels_new(schema);
    g_autofree guint *pids = g_new0(guint, schema->containers->len);
    JsonHeader header = {.json = json, .out = out, .labels = labels, .pids = pids, .count = 0};
    for (guint i = 0; i < schema->sorted_containers->len; i++) {
        const Container *container = schema->sorted_containers->pdata[i];
        for (guint j = 0; j < container->tracks->len; j++)
            add_track(&header, container->tracks->pdata[j]);
        if (container->linked)
            own_thread(&header, container);
    }
    output_append(json->output, out);
}

static void json_end(void *self)
{
    g_autoptr(GString) footer = g_string_new("\n]}\n");
    output_append(((JsonWriter *)self)->output, footer);
}

/* Writes an event up to its timestamp, in microseconds, and leaves the object open. The leading
 * comma is always right, because the header has at least one metadata event. */
static inline char *put_head(char *p, char phase, const Text *thread, TimeCache *time_cache,
                             int64_t time)
{
    p = put_char(put_char(put_string(p, ",\n{\"ph\":\""), phase), '"');
    p = put_text(p, thread);
    if (G_UNLIKELY(time < NS_PER_MS))
        return put_fixed(p, time, 3);
    p = put_whole_ms(p, time_cache, (uint64_t)time);
    uint32_t rest = (uint32_t)((uint64_t)time - time_cache->floor);
    memcpy(p, text_triples[rest / 1000], 4);
    memcpy(put_char(p + 3, '.'), text_triples[rest % 1000], 4);
    return p + 7;
}

/* Writes the fields and closes the event. `p` follows the opening brace or a member of "args". */
static char *put_fields(char *p, const JsonWriter *json, const Record *record)
{
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(json->schema, record, values);
    const char *id_prefix = json->tracks[record->track].id_prefix;
    for (size_t i = 0; layout && i < layout->count; i++) {
        const Field *field = &layout->fields[i];
        if (p[-1] != '{')
            p = put_char(p, ',');
        p = put_char(put_quoted(p, field->name, strlen(field->name)), ':');
        if (field->format == FIELD_TEXT)
            p = put_quoted(p, values[i].text, (size_t)values[i].number);
        else if (field_is_number(field, id_prefix, values[i].number))
            p = put_field(p, field, id_prefix, values[i].number);
        else
            p = put_char(put_field(put_char(p, '"'), field, id_prefix, values[i].number), '"');
    }
    return put_string(p, "}}");
}

static char *put_any_fields(char *p, const JsonWriter *json, const Record *record)
{
    if (G_LIKELY(record->words == 0))
        return put_char(p, '}');
    return put_fields(put_string(p, ",\"args\":{"), json, record);
}

static char *put_state(char *p, const JsonWriter *json, TimeCache *time_cache, const Record *record,
                       uint32_t depth)
{
    const Text *thread = json->tracks[record->track].thread;
    if (record->kind != RECORD_PUSH && depth > 0)
        p = put_char(put_head(p, 'E', thread, time_cache, record->key), '}');
    if (record->kind == RECORD_POP)
        return p;
    p = put_head(p, 'B', thread, time_cache, record->key);
    return put_any_fields(put_text(p, json->values[record->value & VALUE_INDEX]), json, record);
}

static char *put_event(char *p, const JsonWriter *json, TimeCache *time_cache, const Record *record)
{
    const JsonTrack *track = &json->tracks[record->track];
    p = put_text(put_head(p, 'i', track->thread, time_cache, record->key), track->name);
    if (track->type->format == EVENT_NAMED)
        return put_any_fields(put_text(p, json->values[record->value & VALUE_INDEX]), json, record);
    p = put_string(p, ",\"args\":{\"value\":");
    if (track->type->format == EVENT_HEX)
        p = put_char(put_hex(put_string(p, "\"0x"), (uint64_t)record->number, 1), '"');
    else
        p = put_unsigned(p, (uint64_t)record->number);
    return put_fields(p, json, record);
}

static char *put_level(char *p, const JsonWriter *json, TimeCache *time_cache, const Record *record)
{
    const JsonTrack *track = &json->tracks[record->track];
    p = put_text(put_head(p, 'C', track->thread, time_cache, record->key), track->name);
    return put_string(put_fixed(p, record->number, track->type->decimals), "}}");
}

/* Writes one end of a link. A flow event must be bound to a slice, so each end gets a slice of zero
 * duration. Flows cannot go back in time, so a link that ends before it starts gets only the
 * slices. */
static char *put_link_end(char *p, const JsonWriter *json, TimeCache *time_cache,
                          const Record *record)
{
    const Text *name = json->tracks[record->track].name;
    const Text *thread = json->threads[record->value];
    bool starts = record->kind == RECORD_LINK_START;
    LinkData link = record_link(record);
    p = put_text(put_head(p, 'B', thread, time_cache, record->key), name);
    p = put_unsigned(put_string(p, ",\"args\":{\"bytes\":"), link.size);
    p = starts ? put_fields(p, json, record) : put_string(p, "}}");
    if (starts ? record->key <= record->number : record->number <= record->key) {
        p = put_text(put_head(p, starts ? 's' : 'f', thread, time_cache, record->key), name);
        p = put_hex(put_string(p, ",\"id\":\"0x"), link.key, 1);
        p = put_string(p, starts ? "\"}" : "\",\"bp\":\"e\"}");
    }
    return put_char(put_head(p, 'E', thread, time_cache, record->key), '}');
}

static void json_write(const void *self, const Batch *batch)
{
    const JsonWriter *json = self;
    GString *out = g_string_truncate(batch->text, 0);
    TimeCache time_cache = {0};
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        char *p = text_reserve(out, RECORD_ROOM + 2 * json->longest +
                                        record_fields_room(json->schema, record));
        if (record_is_state(record))
            p = put_state(p, json, &time_cache, record, batch->depths[i]);
        else if (record->kind == RECORD_EVENT)
            p = put_event(p, json, &time_cache, record);
        else if (record->kind == RECORD_LEVEL || record->kind == RECORD_ADD)
            p = put_level(p, json, &time_cache, record);
        else if (record_is_link(record))
            p = put_link_end(p, json, &time_cache, record);
        text_commit(out, p);
        output_drain(json->output, batch->index, out);
    }
    output_write(json->output, batch->index, out);
}

const Writer json_writer = {.name = "json",
                            .suffix = ".json",
                            .open = json_open,
                            .begin = json_begin,
                            .write = json_write,
                            .end = json_end,
                            .free = json_free,
                            .needs = NEEDS_DEPTHS,
                            .viewer = "Perfetto",
                            .lists_records = true};
