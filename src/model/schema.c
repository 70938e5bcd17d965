/* Adding to the schema. Freezing it is in schema_order.c. */
#include "model/schema.h"

#include <string.h>

#include "util/lock.h"

enum { SCHEMA_LIMIT = 8000000 };
_Static_assert((int)SCHEMA_LIMIT < (int)VALUE_INDEX, "ids must fit in a record");

static guint type_hash(const void *key)
{
    const Type *type = key;
    return g_str_hash(type->name) ^ g_direct_hash(type->parent);
}

static gboolean type_equal(const void *a, const void *b)
{
    const Type *left = a;
    const Type *right = b;
    return left->kind == right->kind && left->parent == right->parent &&
           strcmp(left->name, right->name) == 0 && g_strcmp0(left->alias, right->alias) == 0;
}

static guint value_hash(const void *key)
{
    const Value *value = key;
    return g_str_hash(value->name) ^ g_direct_hash(value->type) ^ (guint)value->number;
}

static gboolean value_equal(const void *a, const void *b)
{
    const Value *left = a;
    const Value *right = b;
    return left->type == right->type && left->number == right->number &&
           strcmp(left->name, right->name) == 0 && g_strcmp0(left->alias, right->alias) == 0;
}

static guint layout_hash(const void *key)
{
    const Layout *layout = key;
    guint hash = layout->kind;
    for (size_t i = 0; i < layout->count; i++)
        hash = 31 * hash + g_str_hash(layout->fields[i].name) + layout->fields[i].format;
    return hash;
}

static gboolean layout_equal(const void *a, const void *b)
{
    return layout_compare(a, b) == 0;
}

static void container_clear(void *data)
{
    Container *container = data;
    g_ptr_array_unref(container->children);
    g_ptr_array_unref(container->tracks);
}

static void track_free(void *data)
{
    Track *track = data;
    g_free(track->held);
    g_free(track->below);
    g_free(track);
}

Schema *schema_new(Diagnostics *diag)
{
    Schema *schema = g_new(Schema, 1);
    *schema = (Schema){
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .diag = diag,
        .types = g_ptr_array_new(),
        .containers = g_ptr_array_new_with_free_func(container_clear),
        .values = g_ptr_array_new(),
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .layouts = g_ptr_array_new(),
        .known_types = g_hash_table_new(type_hash, type_equal),
        .known_values = g_hash_table_new(value_hash, value_equal),
        .known_layouts = g_hash_table_new(layout_hash, layout_equal),
        .sorted_types = g_ptr_array_new(),
        .sorted_containers = g_ptr_array_new(),
        .sorted_values = g_ptr_array_new(),
        .sorted_layouts = g_ptr_array_new(),
    };
    g_ptr_array_add(schema->values, NULL);
    return schema;
}

void schema_free(Schema *schema)
{
    GPtrArray *arrays[] = {
        schema->types,         schema->containers,     schema->values,
        schema->tracks,        schema->layouts,        schema->sorted_types,
        schema->sorted_values, schema->sorted_layouts, schema->sorted_containers};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_hash_table_unref(schema->known_types);
    g_hash_table_unref(schema->known_values);
    g_hash_table_unref(schema->known_layouts);
    arena_clear(&schema->arena);
    g_free(schema);
}

static void *schema_copy(Schema *schema, const void *bytes, size_t size)
{
    return size ? memcpy(arena_allocate(&schema->arena, size), bytes, size) : NULL;
}

static const char *schema_copy_string(Schema *schema, const char *text)
{
    return schema_copy(schema, text, text ? strlen(text) + 1 : 0);
}

/* Returns the new item's index. Past the limit the conversion fails before anything is written. */
static uint32_t schema_add(Schema *schema, GPtrArray *array, void *item, const char *what)
{
    if (array->len == SCHEMA_LIMIT)
        diag_fail(schema->diag, T2P_ERROR_FAILED, "the trace has more than %d %s, the limit",
                  SCHEMA_LIMIT, what);
    g_ptr_array_add(array, item);
    return array->len - 1;
}

const Type *schema_type(Schema *schema, const Type *wanted)
{
    LOCK(&schema->mutex);
    Type *type = g_hash_table_lookup(schema->known_types, wanted);
    if (type)
        return type;
    type = schema_copy(schema, wanted, sizeof *wanted);
    type->name = schema_copy_string(schema, wanted->name);
    type->alias = schema_copy_string(schema, wanted->alias);
    type->key_prefix = schema_copy_string(schema, wanted->key_prefix);
    type->row_set = schema_copy_string(schema, wanted->row_set);
    type->view = schema_copy_string(schema, wanted->view);
    type->id = schema_add(schema, schema->types, type, "kinds of track");
    g_hash_table_add(schema->known_types, type);
    return type;
}

ValueId schema_value(Schema *schema, const Value *wanted)
{
    LOCK(&schema->mutex);
    Value *value = g_hash_table_lookup(schema->known_values, wanted);
    if (!value) {
        value = schema_copy(schema, wanted, sizeof *wanted);
        value->alias = schema_copy_string(schema, wanted->alias);
        value->name = schema_copy_string(schema, wanted->name);
        value->index = schema_add(schema, schema->values, value, "different names");
        g_hash_table_add(schema->known_values, value);
    } else if (wanted->shard < value->shard) {
        value->shard = wanted->shard;
        value->colour = wanted->colour;
    }
    return value->index | (value->activity == ACTIVITY_TASK ? VALUE_TASK : 0);
}

/* A trace may give one name to several fields, which would then share a column or a JSON key. So a
 * repeat gets underscores appended. `names` owns the names that the result points to. */
static Field *fields_with_unique_names(const Layout *layout, GHashTable *names)
{
    Field *fields = g_new(Field, layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        GString *name = g_string_new(layout->fields[i].name);
        while (g_hash_table_contains(names, name->str))
            g_string_append_c(name, '_');
        fields[i] = layout->fields[i];
        fields[i].name = name->str;
        g_hash_table_add(names, g_string_free(name, FALSE));
    }
    return fields;
}

const Layout *schema_layout(Schema *schema, const Layout *wanted)
{
    g_assert(wanted->count <= FIELDS_MAX);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree Field *unique = fields_with_unique_names(wanted, names);
    Layout key = *wanted;
    key.fields = unique;
    LOCK(&schema->mutex);
    Layout *layout = g_hash_table_lookup(schema->known_layouts, &key);
    if (layout)
        return layout;
    layout = schema_copy(schema, &key, sizeof key);
    Field *fields = schema_copy(schema, unique, key.count * sizeof(Field));
    layout->fields = fields;
    layout->name_bytes = 0;
    for (size_t i = 0; i < key.count; i++) {
        fields[i].name = schema_copy_string(schema, fields[i].name);
        layout->name_bytes += strlen(fields[i].name);
    }
    layout->id = schema_add(schema, schema->layouts, layout, "different sets of fields");
    g_hash_table_add(schema->known_layouts, layout);
    return layout;
}

Container *schema_container(Schema *schema, const Container *wanted)
{
    LOCK(&schema->mutex);
    Container *container = schema_copy(schema, wanted, sizeof *wanted);
    container->alias = schema_copy_string(schema, wanted->alias);
    container->name = schema_copy_string(schema, wanted->name);
    container->host = schema_copy_string(schema, wanted->host);
    container->id_prefix = schema_copy_string(schema, wanted->id_prefix);
    if (!container->id_prefix)
        container->id_prefix = container->parent ? container->parent->id_prefix : "";
    container->children = g_ptr_array_new();
    container->latest_track = NULL;
    container->tracks = g_ptr_array_new();
    container->id = schema_add(schema, schema->containers, container, "containers");
    if (container->parent)
        g_ptr_array_add(container->parent->children, container);
    return container;
}

void schema_rename(Schema *schema, Container *container, const char *name)
{
    LOCK(&schema->mutex);
    container->name = schema_copy_string(schema, name);
    container->renamed = true;
}

Track *schema_track(Schema *schema, Container *container, const Type *type)
{
    g_assert(type->parent == container->type);
    LOCK(&schema->mutex);
    for (Track *track = container->latest_track; track; track = track->previous)
        if (track->type == type)
            return track;
    Track *track = g_new(Track, 1);
    *track = (Track){.type = type, .container = container, .previous = container->latest_track};
    track->id = schema_add(schema, schema->tracks, track, "tracks");
    return container->latest_track = track;
}

void schema_extend(Schema *schema, int64_t end)
{
    LOCK(&schema->mutex);
    schema->duration = MAX(schema->duration, end);
}
