/* Each process in turn tells what it has added, and the others add that too. The order in which the
 * items were told is the same everywhere, and gives them their ids. */
#include "model/union.h"

#include "model/machine.h"

typedef enum { TYPES, VALUES, CONTAINERS, TRACKS, PARTS } PartId;

typedef struct {
    GPtrArray *all;     /* the schema's */
    size_t id_offset;   /* in an item */
    guint common, own;  /* how many it had at the beginning, and then at the end */
    GPtrArray *told;    /* the additions of the process whose turn it is */
    GPtrArray *ordered; /* those of all so far */
    GHashTable *is_ordered;
} Part;

enum { USED = 1, RAN_TASKS = 2 };

struct Union {
    Schema *schema;
    Team *team;
    Part parts[PARTS];
    guint8 *flags; /* of the common tracks and then containers, as all know them */
};

typedef struct {
    Translation translation;
    const Schema *schema;
    uint32_t *ids[PARTS]; /* by the old id */
    uint32_t room[];
} Renumbering;

static uint32_t *id_of(const Part *part, const void *item)
{
    return G_STRUCT_MEMBER_P(item, part->id_offset);
}

static guint8 track_flags(const Track *track)
{
    return (track->used ? USED : 0) | (track->ran_tasks ? RAN_TASKS : 0);
}

static Part part_of(GPtrArray *all, size_t id_offset)
{
    return (Part){all,
                  id_offset,
                  all->len,
                  .told = g_ptr_array_new(),
                  .ordered = g_ptr_array_new(),
                  .is_ordered = g_hash_table_new(NULL, NULL)};
}

Union *union_begin(Schema *schema, Team *team)
{
    if (team->size == 1)
        return NULL;
    Union *self = g_new(Union, 1);
    *self = (Union){schema,
                    team,
                    {part_of(schema->types, offsetof(Type, id)),
                     part_of(schema->values, offsetof(Value, index)),
                     part_of(schema->containers, offsetof(Container, id)),
                     part_of(schema->tracks, offsetof(Track, id))},
                    g_new(guint8, schema->tracks->len + schema->containers->len)};
    for (guint i = 0; i < schema->tracks->len; i++)
        self->flags[i] = track_flags(schema->tracks->pdata[i]);
    for (guint i = 0; i < schema->containers->len; i++)
        self->flags[schema->tracks->len + i] = ((Container *)schema->containers->pdata[i])->linked;
    return self;
}

/* Returns the item here that the sender's `item` is. That may be NULL. */
static void *convey_pointer(const Part *part, Parcel *parcel, const void *item)
{
    size_t place = parcel_number(parcel, item && !parcel->arriving ? *id_of(part, item) + 1 : 0);
    if (place-- == 0)
        return NULL;
    return place < part->common ? part->all->pdata[place] : part->told->pdata[place - part->common];
}

static void *convey_type(Union *self, Parcel *parcel, void *own)
{
    Type type = own ? *(Type *)own : (Type){0};
    PARCEL(parcel, type);
    type.parent = convey_pointer(&self->parts[TYPES], parcel, type.parent);
    type.labels = convey_pointer(&self->parts[TYPES], parcel, type.labels);
    type.ends = convey_pointer(&self->parts[TYPES], parcel, type.ends);
    type.alias = parcel_string(parcel, type.alias);
    type.name = parcel_string(parcel, type.name);
    type.view = parcel_string(parcel, type.view);
    type.sheet = g_intern_string(parcel_string(parcel, type.sheet));
    type.key_prefix = g_intern_string(parcel_string(parcel, type.key_prefix));
    return own ? own : (void *)schema_type(self->schema, &type);
}

static void *convey_value(Union *self, Parcel *parcel, void *own)
{
    Value value = own ? *(Value *)own : (Value){0};
    PARCEL(parcel, value);
    value.type = convey_pointer(&self->parts[TYPES], parcel, value.type);
    value.alias = parcel_string(parcel, value.alias);
    value.name = parcel_string(parcel, value.name);
    ValueId id = own ? value.index : schema_value(self->schema, &value);
    return self->schema->values->pdata[id & VALUE_INDEX];
}

static void *convey_container(Union *self, Parcel *parcel, void *own)
{
    Container container = own ? *(Container *)own : (Container){0};
    PARCEL(parcel, container);
    container.type = convey_pointer(&self->parts[TYPES], parcel, container.type);
    container.parent = convey_pointer(&self->parts[CONTAINERS], parcel, container.parent);
    container.alias = parcel_string(parcel, container.alias);
    container.name = parcel_string(parcel, container.name);
    container.host = parcel_string(parcel, container.host);
    container.id_prefix = parcel_string(parcel, container.id_prefix);
    return own ? own : schema_container(self->schema, &container);
}

static void convey_flags(Parcel *parcel, Track *track)
{
    size_t flags = parcel_number(parcel, track_flags(track));
    track->used |= (flags & USED) != 0;
    track->ran_tasks |= (flags & RAN_TASKS) != 0;
}

static void *convey_track(Union *self, Parcel *parcel, void *own)
{
    Track *track = own;
    Container *container =
        convey_pointer(&self->parts[CONTAINERS], parcel, own ? track->container : NULL);
    const Type *type = convey_pointer(&self->parts[TYPES], parcel, own ? track->type : NULL);
    track = own ? own : schema_track(self->schema, container, type);
    convey_flags(parcel, track);
    return track;
}

/* The tracks and containers that all had, and that the sender was the first to use. */
static void convey_uses(Union *self, Parcel *parcel)
{
    guint tracks = self->parts[TRACKS].common;
    guint count = tracks + self->parts[CONTAINERS].common;
    Track **track = (Track **)self->schema->tracks->pdata;
    Container **container = (Container **)self->schema->containers->pdata;
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < count && !parcel->arriving; i++)
        if (self->flags[i] != (i < tracks ? track_flags(track[i]) : container[i - tracks]->linked))
            g_array_append_val(changed, i);
    parcel_array(parcel, changed);
    for (guint j = 0; j < changed->len; j++) {
        guint i = g_array_index(changed, guint, j);
        if (i < tracks)
            convey_flags(parcel, track[i]);
        else
            container[i - tracks]->linked = true;
        self->flags[i] = i < tracks ? track_flags(track[i]) : true;
    }
}

static void convey_additions(void *data, Parcel *parcel)
{
    static void *(*const convey[PARTS])(Union *, Parcel *, void *) = {
        convey_type, convey_value, convey_container, convey_track};
    Union *self = data;
    for (PartId id = 0; id < PARTS; id++) {
        Part *part = &self->parts[id];
        size_t end = parcel_number(parcel, part->own);
        g_ptr_array_set_size(part->told, 0);
        for (size_t i = part->common; i < end; i++) {
            void *item = convey[id](self, parcel, parcel->arriving ? NULL : part->all->pdata[i]);
            g_ptr_array_add(part->told, item);
            if (g_hash_table_add(part->is_ordered, item))
                g_ptr_array_add(part->ordered, item);
        }
    }
    convey_uses(self, parcel);
    int64_t duration = self->schema->duration;
    PARCEL(parcel, duration);
    schema_extend(self->schema, duration);
}

static uint32_t new_value(const Renumbering *renumbering, uint64_t value)
{
    return renumbering->ids[VALUES][value & VALUE_INDEX] | (value & VALUE_TASK);
}

static void renumber(const Translation *translation, Record *record, const Record *end)
{
    const Renumbering *renumbering = (const Renumbering *)translation;
    const uint32_t *tracks = renumbering->ids[TRACKS];
    const uint32_t *containers = renumbering->ids[CONTAINERS];
    for (; record < end; record = record_next(record)) {
        RecordKind kind = record->kind;
        uint32_t track = tracks[record->track];
        uint32_t value = record->value;
        int64_t number = record->number;
        if (kind == RECORD_CHANNEL) {
            const Track *own = renumbering->schema->tracks->pdata[track];
            if (own->type->format == EVENT_NAMED)
                number = new_value(renumbering, (uint64_t)number);
            value = value ? tracks[value - 1] + 1 : 0;
        } else if (kind == RECORD_LINK_START || kind == RECORD_LINK_END) {
            value = containers[value];
            uint64_t *peer = &record->data[offsetof(LinkData, peer) / sizeof(uint64_t)];
            *peer = containers[*peer];
        } else {
            value = new_value(renumbering, value);
            number = kind == RECORD_EVENT && value ? value : number;
        }
        record_init(record, record->words, record->key, kind, record->ends_task, track, value,
                    number);
    }
}

/* Puts the additions in their order. Returns NULL if this process's keep their ids. */
static Translation *union_reorder(Union *self)
{
    size_t room = 0;
    for (PartId id = 0; id < PARTS; id++)
        room += self->parts[id].own;
    g_autofree Renumbering *renumbering = g_malloc(sizeof(Renumbering) + room * sizeof(uint32_t));
    *renumbering = (Renumbering){{renumber}, .schema = self->schema};
    uint32_t *ids = renumbering->room;
    bool moved = false;
    for (PartId id = 0; id < PARTS; ids += self->parts[id++].own) {
        const Part *part = &self->parts[id];
        renumbering->ids[id] = ids;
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
    return moved ? (Translation *)g_steal_pointer(&renumbering) : NULL;
}

void union_end(Union *self, Sorter *records)
{
    if (!self)
        return;
    for (PartId id = 0; id < PARTS; id++)
        self->parts[id].own = self->parts[id].all->len;
    if (team_share(self->team, convey_additions, self))
        sorter_translate(records, union_reorder(self));
    for (Part *part = self->parts; part < self->parts + PARTS; part++) {
        g_ptr_array_unref(part->told);
        g_ptr_array_unref(part->ordered);
        g_hash_table_unref(part->is_ordered);
    }
    g_free(self->flags);
    g_free(self);
}
