#include "model/schema.h"

#include <string.h>

#include "util/lock.h"

enum { SCHEMA_LIMIT = 8000000 };
_Static_assert((int)SCHEMA_LIMIT < (int)VALUE_INDEX, "ids must fit in a record");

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

static void container_free(void *data)
{
    Container *container = data;
    g_ptr_array_unref(container->children);
    g_ptr_array_unref(container->tracks);
    g_free(container);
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
        .types = g_ptr_array_new_with_free_func(g_free),
        .containers = g_ptr_array_new_with_free_func(container_free),
        .values = g_ptr_array_new(),
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .layouts = g_ptr_array_new_with_free_func(g_free),
        .known_types = g_hash_table_new(g_str_hash, g_str_equal),
        .known_values = g_hash_table_new(value_hash, value_equal),
        .sorted_types = g_ptr_array_new(),
        .sorted_containers = g_ptr_array_new(),
        .sorted_values = g_ptr_array_new(),
    };
    g_ptr_array_add(schema->values, NULL);
    return schema;
}

void schema_free(Schema *schema)
{
    GPtrArray *arrays[] = {schema->types,         schema->containers,       schema->values,
                           schema->tracks,        schema->layouts,          schema->sorted_types,
                           schema->sorted_values, schema->sorted_containers};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_hash_table_unref(schema->known_types);
    g_hash_table_unref(schema->known_values);
    arena_clear(&schema->arena);
    g_free(schema);
}

static const char *schema_keep(Schema *schema, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    return text ? memcpy(arena_allocate(&schema->arena, size), text, size) : NULL;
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
    Type *type = g_hash_table_lookup(schema->known_types, wanted->alias);
    if (type)
        return type;
    type = g_memdup2(wanted, sizeof *wanted);
    type->alias = schema_keep(schema, wanted->alias);
    type->name = schema_keep(schema, wanted->name);
    type->view = schema_keep(schema, wanted->view);
    type->id = schema_add(schema, schema->types, type, "kinds of track");
    g_hash_table_insert(schema->known_types, (char *)type->alias, type);
    return type;
}

ValueId schema_value(Schema *schema, const Value *wanted)
{
    LOCK(&schema->mutex);
    Value *value = g_hash_table_lookup(schema->known_values, wanted);
    if (!value) {
        value = memcpy(arena_allocate(&schema->arena, sizeof *wanted), wanted, sizeof *wanted);
        value->alias = schema_keep(schema, wanted->alias);
        value->name = schema_keep(schema, wanted->name);
        value->index = schema_add(schema, schema->values, value, "different names");
        g_hash_table_add(schema->known_values, value);
    } else if (wanted->shard < value->shard) {
        value->shard = wanted->shard;
        value->colour = wanted->colour;
    }
    return value->index | (value->activity == ACTIVITY_TASK ? VALUE_TASK : 0);
}

Container *schema_container(Schema *schema, const Container *wanted)
{
    LOCK(&schema->mutex);
    Container *container = g_memdup2(wanted, sizeof *wanted);
    container->alias = schema_keep(schema, wanted->alias);
    container->name = schema_keep(schema, wanted->name);
    container->host = schema_keep(schema, wanted->host);
    container->id_prefix = schema_keep(schema, wanted->id_prefix);
    if (!container->id_prefix)
        container->id_prefix = container->parent ? container->parent->id_prefix : "";
    container->children = g_ptr_array_new();
    container->tracks = g_ptr_array_new();
    container->id = schema_add(schema, schema->containers, container, "containers");
    if (container->parent)
        g_ptr_array_add(container->parent->children, container);
    return container;
}

void schema_rename(Schema *schema, Container *container, const char *name)
{
    LOCK(&schema->mutex);
    container->name = schema_keep(schema, name);
}

Track *schema_track(Schema *schema, Container *container, const Type *type)
{
    g_assert(type->parent == container->type);
    LOCK(&schema->mutex);
    Track *track = g_new(Track, 1);
    *track = (Track){.type = type, .container = container};
    track->id = schema_add(schema, schema->tracks, track, "tracks");
    return track;
}

const Layout *schema_layout(Schema *schema, const Layout *wanted)
{
    Layout *layout = g_memdup2(wanted, sizeof *wanted);
    layout->id = schema_add(schema, schema->layouts, layout, "layouts");
    return layout;
}

void schema_extend(Schema *schema, int64_t end)
{
    LOCK(&schema->mutex);
    schema->duration = MAX(schema->duration, end);
}

#define COMPARE(a, b) \
    do { \
        if ((a) != (b)) \
            return (a) < (b) ? -1 : 1; \
    } while (0)

static unsigned type_depth(const Type *type)
{
    return type ? 1 + type_depth(type->parent) : 0;
}

static int type_order(const Type *a, const Type *b)
{
    COMPARE(a->kind, b->kind);
    if (a->kind == TYPE_CONTAINER)
        COMPARE(type_depth(a), type_depth(b));
    COMPARE(a->number, b->number);
    return strcmp(a->alias, b->alias);
}

static int type_compare(const void *a, const void *b)
{
    return type_order(*(const Type *const *)a, *(const Type *const *)b);
}

static int track_compare(const void *a, const void *b)
{
    return type_order((*(const Track *const *)a)->type, (*(const Track *const *)b)->type);
}

static int value_compare(const void *left, const void *right)
{
    const Value *a = *(const Value *const *)left;
    const Value *b = *(const Value *const *)right;
    COMPARE(a->type->kind, b->type->kind);
    COMPARE(a->activity == ACTIVITY_TASK, b->activity == ACTIVITY_TASK);
    int order = strcmp(a->name, b->name);
    COMPARE(order, 0);
    COMPARE(a->colour, b->colour);
    COMPARE(a->number, b->number);
    order = type_order(a->type, b->type);
    return order ? order : g_strcmp0(a->alias, b->alias);
}

static int container_compare(const void *left, const void *right)
{
    const Container *a = *(const Container *const *)left;
    const Container *b = *(const Container *const *)right;
    COMPARE(a->order, b->order);
    COMPARE(a->id, b->id);
    return 0;
}

static void schema_walk(Schema *schema, GPtrArray *siblings)
{
    guint shown = 0;
    for (guint i = 0; i < siblings->len; i++)
        if (!((const Container *)siblings->pdata[i])->hidden)
            siblings->pdata[shown++] = siblings->pdata[i];
    g_ptr_array_set_size(siblings, (gint)shown);
    g_ptr_array_sort(siblings, container_compare);
    for (guint i = 0; i < siblings->len; i++) {
        Container *container = siblings->pdata[i];
        g_ptr_array_add(schema->sorted_containers, container);
        g_ptr_array_sort(container->tracks, track_compare);
        schema_walk(schema, container->children);
    }
}

void schema_freeze(Schema *schema)
{
    g_ptr_array_extend(schema->sorted_types, schema->types, NULL, NULL);
    g_ptr_array_sort(schema->sorted_types, type_compare);
    g_ptr_array_extend(schema->sorted_values, schema->values, NULL, NULL);
    g_ptr_array_remove_index(schema->sorted_values, 0);
    g_ptr_array_sort(schema->sorted_values, value_compare);

    for (guint i = 0; i < schema->tracks->len; i++) {
        Track *track = schema->tracks->pdata[i];
        if (track->used)
            g_ptr_array_add(track->container->tracks, track);
    }
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (guint i = 0; i < schema->containers->len; i++) {
        Container *container = schema->containers->pdata[i];
        if (!container->parent)
            g_ptr_array_add(roots, container);
    }
    schema_walk(schema, roots);
}
