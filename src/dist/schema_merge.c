/* Each process in turn tells what it has added, and the others add that too. The order in which the
 * items were told is the same everywhere, and gives them their ids. */
#include "dist/schema_merge.h"

#include "model/emitter.h"

typedef enum { TYPES, VALUES, CONTAINERS, TRACKS, PARTS } PartId;

typedef struct {
    GPtrArray *all;      /* the schema's */
    size_t id_offset;    /* in an item */
    guint common, own;   /* how many it had at the beginning, and then at the end */
    GPtrArray *received; /* the additions of the process whose turn it is */
    GPtrArray *ordered;  /* those of all so far */
    GHashTable *is_ordered;
} SchemaPart;

enum { USED = 1, RAN_TASKS = 2 };

struct SchemaMerge {
    Schema *schema;
    Comm *comm;
    SchemaPart parts[PARTS];
    guint8 *flags; /* of the common tracks and then containers, as all know them */
};

typedef struct {
    IdRemap remap;
    const Schema *schema;
    uint32_t *ids[PARTS]; /* by the old id */
    uint32_t room[];
} SchemaRemap;

static uint32_t *id_of(const SchemaPart *part, const void *item)
{
    return G_STRUCT_MEMBER_P(item, part->id_offset);
}

static guint8 track_flags(const Track *track)
{
    return (track->used ? USED : 0) | (track->ran_tasks ? RAN_TASKS : 0);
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
    SchemaMerge *self = g_new(SchemaMerge, 1);
    *self = (SchemaMerge){.schema = schema,
                          .comm = comm,
                          .parts = {part_of(schema->types, offsetof(Type, id)),
                                    part_of(schema->values, offsetof(Value, index)),
                                    part_of(schema->containers, offsetof(Container, id)),
                                    part_of(schema->tracks, offsetof(Track, id))},
                          .flags = g_new(guint8, schema->tracks->len + schema->containers->len)};
    for (guint i = 0; i < schema->tracks->len; i++)
        self->flags[i] = track_flags(schema->tracks->pdata[i]);
    for (guint i = 0; i < schema->containers->len; i++)
        self->flags[schema->tracks->len + i] = ((Container *)schema->containers->pdata[i])->linked;
    return self;
}

/* Returns the item here that the sender's `item` is. That may be NULL. */
static void *serialize_pointer(const SchemaPart *part, Serializer *serializer, const void *item)
{
    size_t place =
        serialize_number(serializer, item && !serializer->unpacking ? *id_of(part, item) + 1 : 0);
    if (place-- == 0)
        return NULL;
    return place < part->common ? part->all->pdata[place]
                                : part->received->pdata[place - part->common];
}

static void *serialize_type(SchemaMerge *self, Serializer *serializer, void *own)
{
    Type type = own ? *(Type *)own : (Type){0};
    SERIALIZE(serializer, type);
    type.parent = serialize_pointer(&self->parts[TYPES], serializer, type.parent);
    type.labels = serialize_pointer(&self->parts[TYPES], serializer, type.labels);
    type.ends = serialize_pointer(&self->parts[TYPES], serializer, type.ends);
    type.alias = serialize_string(serializer, type.alias);
    type.name = serialize_string(serializer, type.name);
    type.view = serialize_string(serializer, type.view);
    type.row_set = g_intern_string(serialize_string(serializer, type.row_set));
    type.key_prefix = g_intern_string(serialize_string(serializer, type.key_prefix));
    return own ? own : (void *)schema_type(self->schema, &type);
}

static void *serialize_value(SchemaMerge *self, Serializer *serializer, void *own)
{
    Value value = own ? *(Value *)own : (Value){0};
    SERIALIZE(serializer, value);
    value.type = serialize_pointer(&self->parts[TYPES], serializer, value.type);
    value.alias = serialize_string(serializer, value.alias);
    value.name = serialize_string(serializer, value.name);
    ValueId id = own ? value.index : schema_value(self->schema, &value);
    return self->schema->values->pdata[id & VALUE_INDEX];
}

static void *serialize_container(SchemaMerge *self, Serializer *serializer, void *own)
{
    Container container = own ? *(Container *)own : (Container){0};
    SERIALIZE(serializer, container);
    container.type = serialize_pointer(&self->parts[TYPES], serializer, container.type);
    container.parent = serialize_pointer(&self->parts[CONTAINERS], serializer, container.parent);
    container.alias = serialize_string(serializer, container.alias);
    container.name = serialize_string(serializer, container.name);
    container.host = serialize_string(serializer, container.host);
    container.id_prefix = serialize_string(serializer, container.id_prefix);
    return own ? own : schema_container(self->schema, &container);
}

static void serialize_flags(Serializer *serializer, Track *track)
{
    size_t flags = serialize_number(serializer, track_flags(track));
    track->used |= (flags & USED) != 0;
    track->ran_tasks |= (flags & RAN_TASKS) != 0;
}

static void *serialize_track(SchemaMerge *self, Serializer *serializer, void *own)
{
    Track *track = own;
    Container *container =
        serialize_pointer(&self->parts[CONTAINERS], serializer, own ? track->container : NULL);
    const Type *type = serialize_pointer(&self->parts[TYPES], serializer, own ? track->type : NULL);
    track = own ? own : schema_track(self->schema, container, type);
    serialize_flags(serializer, track);
    return track;
}

/* The tracks and containers that all had, and that the sender was the first to use. */
static void serialize_uses(SchemaMerge *self, Serializer *serializer)
{
    guint tracks = self->parts[TRACKS].common;
    guint count = tracks + self->parts[CONTAINERS].common;
    Track **track = (Track **)self->schema->tracks->pdata;
    Container **container = (Container **)self->schema->containers->pdata;
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < count && !serializer->unpacking; i++)
        if (self->flags[i] != (i < tracks ? track_flags(track[i]) : container[i - tracks]->linked))
            g_array_append_val(changed, i);
    serialize_array(serializer, changed);
    for (guint j = 0; j < changed->len; j++) {
        guint i = g_array_index(changed, guint, j);
        if (i < tracks)
            serialize_flags(serializer, track[i]);
        else
            container[i - tracks]->linked = true;
        self->flags[i] = i < tracks ? track_flags(track[i]) : true;
    }
}

static void serialize_additions(void *data, Serializer *serializer)
{
    static void *(*const serialize[PARTS])(SchemaMerge *, Serializer *, void *) = {
        serialize_type, serialize_value, serialize_container, serialize_track};
    SchemaMerge *self = data;
    for (PartId id = 0; id < PARTS; id++) {
        SchemaPart *part = &self->parts[id];
        size_t end = serialize_number(serializer, part->own);
        g_ptr_array_set_size(part->received, 0);
        for (size_t i = part->common; i < end; i++) {
            void *item =
                serialize[id](self, serializer, serializer->unpacking ? NULL : part->all->pdata[i]);
            g_ptr_array_add(part->received, item);
            if (g_hash_table_add(part->is_ordered, item))
                g_ptr_array_add(part->ordered, item);
        }
    }
    serialize_uses(self, serializer);
    int64_t duration = self->schema->duration;
    SERIALIZE(serializer, duration);
    schema_extend(self->schema, duration);
}

static uint32_t new_value(const SchemaRemap *schema_remap, uint64_t value)
{
    return schema_remap->ids[VALUES][value & VALUE_INDEX] | (value & VALUE_TASK);
}

static void remap_records(const IdRemap *remap, Record *record, const Record *end)
{
    const SchemaRemap *schema_remap = (const SchemaRemap *)remap;
    const uint32_t *tracks = schema_remap->ids[TRACKS];
    const uint32_t *containers = schema_remap->ids[CONTAINERS];
    for (; record < end; record = record_next(record)) {
        RecordKind kind = record->kind;
        uint32_t track = tracks[record->track];
        uint32_t value = record->value;
        int64_t number = record->number;
        if (kind == RECORD_CHANNEL) {
            const Track *own = schema_remap->schema->tracks->pdata[track];
            if (own->type->format == EVENT_NAMED)
                number = new_value(schema_remap, (uint64_t)number);
            value = value ? tracks[value - 1] + 1 : 0;
        } else if (kind == RECORD_LINK_START || kind == RECORD_LINK_END) {
            value = containers[value];
            uint64_t *peer = &record->data[offsetof(LinkData, peer) / sizeof(uint64_t)];
            *peer = containers[*peer];
        } else {
            value = new_value(schema_remap, value);
            number = kind == RECORD_EVENT && value ? value : number;
        }
        record_init(record, record->words, record->key, kind, record->ends_task, track, value,
                    number);
    }
}

/* Puts the additions in their order. Returns NULL if this process's keep their ids. */
static IdRemap *schema_merge_reorder(SchemaMerge *self)
{
    size_t room = 0;
    for (PartId id = 0; id < PARTS; id++)
        room += self->parts[id].own;
    g_autofree SchemaRemap *schema_remap = g_malloc(sizeof(SchemaRemap) + room * sizeof(uint32_t));
    *schema_remap = (SchemaRemap){.remap = {.apply = remap_records}, .schema = self->schema};
    uint32_t *ids = schema_remap->room;
    bool moved = false;
    for (PartId id = 0; id < PARTS; ids += self->parts[id++].own) {
        const SchemaPart *part = &self->parts[id];
        schema_remap->ids[id] = ids;
        for (guint i = 0; i < part->common; i++)
            ids[i] = i;
        for (guint i = part->common; i < part->all->len; i++) {
            void *item = part->all->pdata[i] = part->ordered->pdata[i - part->common];
            uint32_t old = *id_of(part, item);
            *id_of(part, item) = i;
            if (old < part->own) {
                ids[old] = i;
                moved |= old != i;
            }
        }
    }
    return moved ? (IdRemap *)g_steal_pointer(&schema_remap) : NULL;
}

void schema_merge_end(SchemaMerge *self, Sorter *records)
{
    if (!self)
        return;
    for (PartId id = 0; id < PARTS; id++)
        self->parts[id].own = self->parts[id].all->len;
    if (comm_allgather(self->comm, serialize_additions, self))
        sorter_set_remap(records, schema_merge_reorder(self));
    for (SchemaPart *part = self->parts; part < self->parts + PARTS; part++) {
        g_ptr_array_unref(part->received);
        g_ptr_array_unref(part->ordered);
        g_hash_table_unref(part->is_ordered);
    }
    g_free(self->flags);
    g_free(self);
}
