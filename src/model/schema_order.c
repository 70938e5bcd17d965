/* Freezing the schema: an order for its items that does not depend on the timing of threads. */
#include "model/schema.h"

#include <string.h>

/* Returns from a comparison function if `a` and `b` differ. */
#define COMPARE(a, b) \
    do { \
        if ((a) != (b)) \
            return (a) < (b) ? -1 : 1; \
    } while (0)

static unsigned type_depth(const Type *type)
{
    return type ? 1 + type_depth(type->parent) : 0;
}

int type_compare(const Type *a, const Type *b)
{
    if (a == b || !a || !b)
        return (a != NULL) - (b != NULL);
    COMPARE(a->kind, b->kind);
    if (a->kind == TYPE_CONTAINER)
        COMPARE(type_depth(a), type_depth(b));
    COMPARE(a->order, b->order);
    COMPARE(a->paraver_type, b->paraver_type);
    COMPARE(g_strcmp0(a->alias, b->alias), 0);
    COMPARE(strcmp(a->name, b->name), 0);
    return type_compare(a->parent, b->parent);
}

int layout_compare(const Layout *a, const Layout *b)
{
    COMPARE(a->paje_event, b->paje_event);
    COMPARE(a->kind, b->kind);
    for (size_t i = 0; i < MIN(a->count, b->count); i++) {
        COMPARE(strcmp(a->fields[i].name, b->fields[i].name), 0);
        COMPARE(a->fields[i].format, b->fields[i].format);
        COMPARE(a->fields[i].digits, b->fields[i].digits);
        COMPARE(a->fields[i].paraver_type, b->fields[i].paraver_type);
    }
    COMPARE(a->count, b->count);
    return 0;
}

static int sort_types(const void *a, const void *b)
{
    return type_compare(*(const Type *const *)a, *(const Type *const *)b);
}

static int sort_layouts(const void *a, const void *b)
{
    return layout_compare(*(const Layout *const *)a, *(const Layout *const *)b);
}

static int sort_tracks(const void *a, const void *b)
{
    return type_compare((*(const Track *const *)a)->type, (*(const Track *const *)b)->type);
}

static int sort_values(const void *left, const void *right)
{
    const Value *a = *(const Value *const *)left;
    const Value *b = *(const Value *const *)right;
    COMPARE(a->type->kind, b->type->kind);
    COMPARE(a->activity == ACTIVITY_TASK, b->activity == ACTIVITY_TASK);
    int order = strcmp(a->name, b->name);
    COMPARE(order, 0);
    COMPARE(a->colour, b->colour);
    COMPARE(a->number, b->number);
    order = type_compare(a->type, b->type);
    return order ? order : g_strcmp0(a->alias, b->alias);
}

static int sort_containers(const void *left, const void *right)
{
    const Container *a = *(const Container *const *)left;
    const Container *b = *(const Container *const *)right;
    COMPARE(a->order, b->order);
    COMPARE(a->id, b->id);
    return 0;
}

/* Makes `sorted` the items of `all` that are not NULL, in order. */
static void sort_into(GPtrArray *sorted, const GPtrArray *all, GCompareFunc compare)
{
    g_ptr_array_set_size(sorted, 0);
    for (guint i = 0; i < all->len; i++)
        if (all->pdata[i])
            g_ptr_array_add(sorted, all->pdata[i]);
    g_ptr_array_sort(sorted, compare);
}

static void list_used_tracks(Container *container)
{
    g_ptr_array_set_size(container->tracks, 0);
    for (Track *track = container->latest_track; track; track = track->previous)
        if (track->used)
            g_ptr_array_add(container->tracks, track);
    g_ptr_array_sort(container->tracks, sort_tracks);
}

/* Removes the hidden containers from `siblings`, and lists the others with their descendants. */
static void list_containers(Schema *schema, GPtrArray *siblings)
{
    guint shown = 0;
    for (guint i = 0; i < siblings->len; i++)
        if (!((const Container *)siblings->pdata[i])->hidden)
            siblings->pdata[shown++] = siblings->pdata[i];
    g_ptr_array_set_size(siblings, (gint)shown);
    g_ptr_array_sort(siblings, sort_containers);
    for (guint i = 0; i < siblings->len; i++) {
        Container *container = siblings->pdata[i];
        g_ptr_array_add(schema->sorted_containers, container);
        list_used_tracks(container);
        list_containers(schema, container->children);
    }
}

void schema_freeze(Schema *schema)
{
    sort_into(schema->sorted_types, schema->types, sort_types);
    sort_into(schema->sorted_values, schema->values, sort_values);
    sort_into(schema->sorted_layouts, schema->layouts, sort_layouts);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (guint i = 0; i < schema->containers->len; i++) {
        Container *container = schema->containers->pdata[i];
        if (!container->parent)
            g_ptr_array_add(roots, container);
    }
    g_ptr_array_set_size(schema->sorted_containers, 0);
    list_containers(schema, roots);
}
