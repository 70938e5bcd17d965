#include "write/labels.h"

/* Counts one more use of `name`, and returns the count. */
static guint count_use(GHashTable *uses, const char *name)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name)) + 1;
    g_hash_table_insert(uses, g_strdup(name), GUINT_TO_POINTER(count));
    return count;
}

GPtrArray *labels_new(const Schema *schema)
{
    const GPtrArray *containers = schema->sorted_containers;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < containers->len; i++)
        count_use(names, ((const Container *)containers->pdata[i])->name);

    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(labels, (gint)schema->containers->len);
    for (guint i = 0; i < containers->len; i++) {
        const Container *container = containers->pdata[i];
        const char *name = visible_name(container->name);
        bool shared = GPOINTER_TO_UINT(g_hash_table_lookup(names, container->name)) > 1;
        char *label = shared && container->parent
                          ? g_strconcat(label_of(labels, container->parent), "/", name, NULL)
                          : g_strdup(name);
        for (guint count; (count = count_use(given, label)) > 1;) {
            g_autofree char *taken = label;
            label = g_strdup_printf("%s #%u", taken, count);
        }
        labels->pdata[container->id] = label;
    }
    return labels;
}

const Container *container_process(const Container *container)
{
    while (!container->type->is_process && container->parent)
        container = container->parent;
    return container;
}

const Track *container_states(const Container *container)
{
    const Track *first = container->tracks->len ? container->tracks->pdata[0] : NULL;
    return first && first->type->kind == TYPE_STATE ? first : NULL;
}
