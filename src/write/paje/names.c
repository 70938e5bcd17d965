/* Chooses the aliases of types, and the numbers and field names of event definitions. The schema's
 * hints are used wherever they do not clash. */
#include "write/paje/paje.h"

enum { FIRST_LAYOUT_EVENT = 20, FIELD_NAME_MAX = 64 };

/* ViTE and pj_dump would mistake an extra field with one of these names for a standard field. */
static const char *const reserved_fields[] = {"Time",
                                              "Type",
                                              "Container",
                                              "Value",
                                              "Key",
                                              "Name",
                                              "Alias",
                                              "Color",
                                              "File",
                                              "Line",
                                              "EndContainer",
                                              "StartContainer",
                                              "StartContainerType",
                                              "EndContainerType",
                                              NULL};

void paje_name_types(PajeWriter *paje)
{
    const GPtrArray *types = paje->schema->sorted_types;
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(owners, "0", paje); /* the root of the tree */
    for (guint i = 0; i < types->len; i++) {
        const Type *type = types->pdata[i];
        if (type->alias && type->kind != TYPE_CHANNEL &&
            !g_hash_table_contains(owners, type->alias))
            g_hash_table_insert(owners, (char *)type->alias, (Type *)type);
    }
    paje->type_aliases = g_new(const char *, paje->schema->types->len);
    for (guint i = 0; i < types->len; i++) {
        const Type *type = types->pdata[i];
        const char *alias = type->alias;
        if (!alias || g_hash_table_lookup(owners, alias) != type) {
            alias = text_pool_printf(paje->pool, "t.%u", i)->bytes;
            while (g_hash_table_contains(owners, alias))
                alias = text_pool_printf(paje->pool, "t%s", alias)->bytes;
        }
        paje->type_aliases[type->id] = alias;
    }
}

/* Hinted layouts come last in the schema's order, in the order of their hints. */
void paje_number_layouts(PajeWriter *paje)
{
    const GPtrArray *layouts = paje->schema->sorted_layouts;
    const Layout *last = layouts->len ? layouts->pdata[layouts->len - 1] : NULL;
    uint32_t spare = MAX(last ? last->paje_event + 1 : 0, FIRST_LAYOUT_EVENT);
    uint32_t taken = FIRST_LAYOUT_EVENT - 1;
    paje->layout_events = g_new(uint32_t, layouts->len);
    for (guint i = 0; i < layouts->len; i++) {
        const Layout *layout = layouts->pdata[i];
        paje->layout_events[layout->id] = layout->paje_event > taken ? layout->paje_event : spare++;
        taken = MAX(taken, layout->paje_event);
    }
}

char **paje_field_names(const Layout *layout)
{
    size_t own = paje_own_fields(layout);
    char **names = g_new0(char *, own + 2);
    for (size_t i = 0; i < own + (own < layout->count); i++) {
        const char *wanted = i < own ? layout->fields[i].name : "MoreFields";
        char *name = g_strcanon(g_strndup(wanted, FIELD_NAME_MAX),
                                G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-", '_');
        while (!*name || g_strv_contains(reserved_fields, name) ||
               g_strv_contains((const char *const *)names, name)) {
            g_autofree char *taken = name;
            name = g_strconcat(taken, "_", NULL);
        }
        names[i] = name;
    }
    return names;
}
