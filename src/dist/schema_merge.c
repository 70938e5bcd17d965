/* Each process in turn broadcasts the items that it has added, and the others add them too. Every
 * process sees the broadcasts in the same order, so that order gives the items their final ids.
 *
 * Each serialize_* function below both packs and unpacks. Its argument `own` is the item on the
 * sender, and NULL on a receiver. It returns the item in this process's schema. */
#include "dist/schema_merge.h"

#include "model/task.h"

/* An item refers only to items of its own part or of earlier ones. */
typedef enum { TYPES, VALUES, LAYOUTS, CONTAINERS, TRACKS, PARTS } SchemaPartId;

typedef struct {
    GPtrArray *all;      /* the schema's array */
    size_t id_offset;    /* of the id in an item */
    guint common;        /* the length of `all` when the merge began */
    guint own;           /* its length before the broadcasts */
    GPtrArray *received; /* the additions of the current sender, in the order of its ids */
    GPtrArray *ordered;  /* the additions of all senders so far, each once */
    GHashTable *is_ordered;
} SchemaPart;

struct SchemaMerge {
    Schema *schema;
    Comm *comm;
    SchemaPart parts[PARTS];
    /* For the common tracks and then the common containers, the flags that all processes know. */
    guint8 *known_flags;
};

/* What a shard can change in a track or a container that it did not add. */
enum { FLAG_USED = 1, FLAG_RAN_TASKS = 2, FLAG_LINKED = 1, FLAG_RENAMED = 2 };

typedef struct {
    IdRemap remap;
    const Schema *schema;
    uint32_t *new_ids[PARTS]; /* by the old id */
} SchemaRemap;

static uint32_t *id_of(const SchemaPart *part, const void *item)
{
    return G_STRUCT_MEMBER_P(item, part->id_offset);
}

static guint8 track_flags(const Track *track)
{
    return (track->used ? FLAG_USED : 0) | (track->ran_tasks ? FLAG_RAN_TASKS : 0);
}

static guint8 container_flags(const Container *container)
{
    return (container->linked ? FLAG_LINKED : 0) | (container->renamed ? FLAG_RENAMED : 0);
}

/* `index` counts through the common tracks, and then the common containers. */
static guint8 common_flags(const SchemaMerge *merge, guint index)
{
    guint tracks = merge->parts[TRACKS].common;
    return index < tracks ? track_flags(merge->schema->tracks->pdata[index])
                          : container_flags(merge->schema->containers->pdata[index - tracks]);
}

static SchemaPart part_of(GPtrArray *all, size_t id_offset)
{
    return (SchemaPart){.all = all,
                        .id_offset = id_offset,
                        .common = all->len,
                        .received = g_ptr_array_new(),
                        .ordered = g_ptr_array_new(),
                        .is_ordered = g_hash_table_new(NULL, NULL)};
}

SchemaMerge *schema_merge_begin(Schema *schema, Comm *comm)
{
    if (comm->size == 1)
        return NULL;
    guint flags = schema->tracks->len + schema->containers->len;
    SchemaMerge *merge = g_new(SchemaMerge, 1);
    *merge =
        (SchemaMerge){.schema = schema,
                      .comm = comm,
                      .parts = {[TYPES] = part_of(schema->types, offsetof(Type, id)),
                                [VALUES] = part_of(schema->values, offsetof(Value, index)),
                                [LAYOUTS] = part_of(schema->layouts, offsetof(Layout, id)),
                                [CONTAINERS] = part_of(schema->containers, offsetof(Container, id)),
                                [TRACKS] = part_of(schema->tracks, offsetof(Track, id))},
                      .known_flags = g_new(guint8, flags)};
    for (guint i = 0; i < flags; i++)
        merge->known_flags[i] = common_flags(merge, i);
    return merge;
}

/* A pointer to an item travels as the sender's id plus 1, or as 0 for NULL. */
static void *serialize_pointer(const SchemaPart *part, Serializer *serializer, const void *item)
{
    bool sends = item && !serializer->unpacking;
    size_t id = serialize_number(serializer, sends ? *id_of(part, item) + 1 : 0);
    if (id-- == 0)
        return NULL;
    return id < part->common ? part->all->pdata[id] : part->received->pdata[id - part->common];
}

static void *serialize_type(SchemaMerge *merge, Serializer *serializer, void *own)
{
    Type type = own ? *(Type *)own : (Type){0};
    SERIALIZE(serializer, type);
    const Type **types[] = {&type.parent, &type.labels, &type.from_type, &type.to_type};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        *types[i] = serialize_pointer(&merge->parts[TYPES], serializer, *types[i]);
    const char **strings[] = {&type.alias, &type.name, &type.view, &type.row_set, &type.key_prefix};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = serialize_string(serializer, *strings[i]);
    return own ? own : (void *)schema_type(merge->schema, &type);
}

static void *serialize_value(SchemaMerge *merge, Serializer *serializer, void *own)
{
    Value value = own ? *(Value *)own : (Value){0};
    SERIALIZE(serializer, value);
    value.type = serialize_pointer(&merge->parts[TYPES], serializer, value.type);
    value.alias = serialize_string(serializer, value.alias);
    value.name = serialize_string(serializer, value.name);
    ValueId id = own ? value.index : schema_value(merge->schema, &value);
    return merge->schema->values->pdata[id & VALUE_INDEX];
}

static void *serialize_layout(SchemaMerge *merge, Serializer *serializer, void *own)
{
    Layout layout = own ? *(Layout *)own : (Layout){0};
    SERIALIZE(serializer, layout);
    g_autofree Field *fields = g_new0(Field, layout.count);
    for (size_t i = 0; i < layout.count; i++) {
        fields[i] = own ? layout.fields[i] : fields[i];
        SERIALIZE(serializer, fields[i]);
        fields[i].name = serialize_string(serializer, fields[i].name);
    }
    layout.fields = fields;
    return own ? own : (void *)schema_layout(merge->schema, &layout);
}

static void *serialize_container(SchemaMerge *merge, Serializer *serializer, void *own)
{
    Container container = own ? *(Container *)own : (Container){0};
    SERIALIZE(serializer, container);
    container.type = serialize_pointer(&merge->parts[TYPES], serializer, container.type);
    container.parent = serialize_pointer(&merge->parts[CONTAINERS], serializer, container.parent);
    const char **strings[] = {&container.alias, &container.name, &container.host,
                              &container.id_prefix};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        *strings[i] = serialize_string(serializer, *strings[i]);
    return own ? own : schema_container(merge->schema, &container);
}

/* These two add the sender's flags to the item, and return them. */
static guint8 serialize_track_flags(Serializer *serializer, Track *track)
{
    size_t flags = serialize_number(serializer, track_flags(track));
    track->used |= (flags & FLAG_USED) != 0;
    track->ran_tasks |= (flags & FLAG_RAN_TASKS) != 0;
    return (guint8)flags;
}

static guint8 serialize_container_flags(Serializer *serializer, Schema *schema,
                                        Container *container)
{
    size_t flags = serialize_number(serializer, container_flags(container));
    const char *name = serialize_string(serializer, flags & FLAG_RENAMED ? container->name : NULL);
    container->linked |= (flags & FLAG_LINKED) != 0;
    if (name && serializer->unpacking)
        schema_rename(schema, container, name);
    return (guint8)flags;
}

static void *serialize_track(SchemaMerge *merge, Serializer *serializer, void *own)
{
    Track *track = own;
    Container *container =
        serialize_pointer(&merge->parts[CONTAINERS], serializer, own ? track->container : NULL);
    const Type *type =
        serialize_pointer(&merge->parts[TYPES], serializer, own ? track->type : NULL);
    track = own ? own : schema_track(merge->schema, container, type);
    serialize_track_flags(serializer, track);
    return track;
}

/* The common tracks and containers whose flags the sender has changed. */
static void serialize_changed_flags(SchemaMerge *merge, Serializer *serializer)
{
    Schema *schema = merge->schema;
    guint tracks = merge->parts[TRACKS].common;
    guint count = tracks + merge->parts[CONTAINERS].common;
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < count && !serializer->unpacking; i++)
        if (merge->known_flags[i] != common_flags(merge, i))
            g_array_append_val(changed, i);
    serialize_array(serializer, changed);
    for (guint j = 0; j < changed->len; j++) {
        guint i = g_array_index(changed, guint, j);
        merge->known_flags[i] |=
            i < tracks ? serialize_track_flags(serializer, schema->tracks->pdata[i])
                       : serialize_container_flags(serializer, schema,
                                                   schema->containers->pdata[i - tracks]);
    }
}

static void serialize_additions(void *data, Serializer *serializer)
{
    static void *(*const serialize_item[PARTS])(SchemaMerge *, Serializer *,
                                                void *) = {[TYPES] = serialize_type,
                                                           [VALUES] = serialize_value,
                                                           [LAYOUTS] = serialize_layout,
                                                           [CONTAINERS] = serialize_container,
                                                           [TRACKS] = serialize_track};
    SchemaMerge *merge = data;
    for (SchemaPartId id = 0; id < PARTS; id++) {
        SchemaPart *part = &merge->parts[id];
        size_t end = serialize_number(serializer, part->own);
        g_ptr_array_set_size(part->received, 0);
        for (size_t i = part->common; i < end; i++) {
            void *own = serializer->unpacking ? NULL : part->all->pdata[i];
            void *item = serialize_item[id](merge, serializer, own);
            g_ptr_array_add(part->received, item);
            if (g_hash_table_add(part->is_ordered, item))
                g_ptr_array_add(part->ordered, item);
        }
    }
    serialize_changed_flags(merge, serializer);
    int64_t duration = merge->schema->duration;
    SERIALIZE(serializer, duration);
    schema_extend(merge->schema, duration);
}

static uint32_t new_value(const SchemaRemap *remap, uint64_t value)
{
    return remap->new_ids[VALUES][value & VALUE_INDEX] | (value & VALUE_TASK);
}

static void remap_record(const SchemaRemap *remap, Record *record)
{
    const uint32_t *tracks = remap->new_ids[TRACKS];
    const uint32_t *containers = remap->new_ids[CONTAINERS];
    RecordKind kind = record->kind;
    uint32_t track = kind == RECORD_TASK || kind == RECORD_ENDPOINT ? 0 : tracks[record->track];
    uint32_t value = record->value;
    int64_t number = record->number;
    if (kind == RECORD_CHANNEL) {
        if (((const Track *)remap->schema->tracks->pdata[track])->type->format == EVENT_NAMED)
            number = new_value(remap, (uint64_t)number);
        value = value ? tracks[value - 1] + 1 : 0;
    } else if (kind == RECORD_ENDPOINT) {
        value = value ? containers[value - 1] + 1 : 0;
    } else if (record_is_link(record)) {
        value = containers[value];
        uint64_t *peer = &record->data[offsetof(LinkData, peer) / sizeof(uint64_t)];
        *peer = containers[*peer];
    } else {
        value = new_value(remap, value);
        number = kind == RECORD_EVENT && value ? value : number;
    }
    if (kind == RECORD_TASK) {
        TaskData task = record_task(record);
        task.container = containers[task.container];
        memcpy(record->data, &task, sizeof(uint64_t));
    }
    size_t fields = record_fields_start(record);
    if (fields < record->words)
        record->data[fields] = remap->new_ids[LAYOUTS][record->data[fields]];
    record_init(record, record->words, record->key, kind, record->flag, track, value, number);
}

static void remap_records(const IdRemap *remap, Record *record, const Record *end)
{
    for (; record < end; record = record_next(record))
        remap_record((const SchemaRemap *)remap, record);
}

/* Gives the additions their final ids. Returns NULL if this process's additions keep theirs. */
static const IdRemap *assign_ids(SchemaMerge *merge)
{
    Arena *arena = &merge->schema->arena;
    SchemaRemap *remap = arena_allocate(arena, sizeof *remap);
    *remap = (SchemaRemap){.remap = {.apply = remap_records}, .schema = merge->schema};
    bool changed = false;
    for (SchemaPartId id = 0; id < PARTS; id++) {
        const SchemaPart *part = &merge->parts[id];
        uint32_t *ids = remap->new_ids[id] = arena_allocate(arena, (part->own + 1) * sizeof *ids);
        for (guint i = 0; i < part->common; i++)
            ids[i] = i;
        for (guint i = part->common; i < part->all->len; i++) {
            void *item = part->all->pdata[i] = part->ordered->pdata[i - part->common];
            uint32_t old = *id_of(part, item);
            *id_of(part, item) = i;
            if (old < part->own) {
                ids[old] = i;
                changed |= old != i;
            }
        }
    }
    return changed ? &remap->remap : NULL;
}

const IdRemap *schema_merge_end(SchemaMerge *merge)
{
    if (!merge)
        return NULL;
    for (SchemaPartId id = 0; id < PARTS; id++)
        merge->parts[id].own = merge->parts[id].all->len;
    bool merged = comm_allgather(merge->comm, serialize_additions, merge);
    const IdRemap *remap = merged ? assign_ids(merge) : NULL;
    for (SchemaPart *part = merge->parts; part < merge->parts + PARTS; part++) {
        g_ptr_array_unref(part->received);
        g_ptr_array_unref(part->ordered);
        g_hash_table_unref(part->is_ordered);
    }
    g_free(merge->known_flags);
    g_free(merge);
    return remap;
}
