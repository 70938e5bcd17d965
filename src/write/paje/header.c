/* Writes the header of a Paje file: events, types, values and containers. All containers are
 * created at the start of the trace and destroyed at its end, because ViTE orders rows by
 * creation. */
#include "write/paje/paje.h"

enum { READABLE_ALIAS_MIN = 4, READABLE_ALIAS_MAX = 32 };

typedef struct {
    const char *kind;
    uint32_t number;
    const char *fields;
} PajeEventDef;

static const PajeEventDef definitions[] = {
    {"DefineContainerType", 1, "Alias Type Name"},
    {"DefineEventType", 2, "Alias Type Name"},
    {"DefineStateType", 3, "Alias Type Name"},
    {"DefineVariableType", 4, "Alias Type Name"},
    {"DefineLinkType", 5, "Alias Type StartContainerType EndContainerType Name"},
    {"DefineEntityValue", 6, "Alias Type Name Color"},
    {"CreateContainer", 7, "Time Alias Type Container Name"},
    {"DestroyContainer", 8, "Time Name Type"},
};

static const PajeEventDef records[] = {
    [RECORD_SET] = {"SetState", 10, "Time Container Type Value"},
    [RECORD_PUSH] = {"PushState", 11, "Time Container Type Value"},
    [RECORD_POP] = {"PopState", 12, "Time Container Type"},
    [RECORD_EVENT] = {"NewEvent", 9, "Time Type Container Value"},
    [RECORD_LEVEL] = {"SetVariable", 13, "Time Container Type Value"},
    [RECORD_LINK_START] = {"StartLink", 18, "Time Type Container Value StartContainer Key"},
    [RECORD_LINK_END] = {"EndLink", 19, "Time Type Container Value EndContainer Key"},
};

typedef struct {
    PajeWriter *paje;
    GString *out;
    GHashTable *aliases; /* the container aliases that are in use */
    bool *nested;        /* by type id: this state type is moved to a child container */
    GPtrArray *created;  /* the lines that destroy the containers, in the order of creation */
} PajeHeader;

static const char *alias_of(const PajeHeader *header, const Type *type)
{
    return header->paje->type_aliases[type->id];
}

static const char *field_type(const PajeEventDef *def, const char *field)
{
    if (strcmp(field, "Time") == 0)
        return "date";
    if (strcmp(field, "Color") == 0)
        return "color";
    return def == &records[RECORD_LEVEL] && strcmp(field, "Value") == 0 ? "double" : "string";
}

static void define_event(GString *out, const PajeEventDef *def, uint32_t number,
                         const Layout *layout)
{
    g_string_append_printf(out, "%%EventDef\tPaje%s\t%u\n", def->kind, number);
    g_auto(GStrv) fields = g_strsplit(def->fields, " ", 0);
    for (char **field = fields; *field; field++)
        g_string_append_printf(out, "%%\t%s\t%s\n", *field, field_type(def, *field));
    g_auto(GStrv) more = layout ? paje_field_names(layout) : NULL;
    for (char **field = more; field && *field; field++)
        g_string_append_printf(out, "%%\t%s\tstring\n", *field);
    g_string_append(out, "%EndEventDef\n");
}

static void define_events(GString *out, const PajeWriter *paje)
{
    const GPtrArray *layouts = paje->schema->sorted_layouts;
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        define_event(out, &definitions[i], definitions[i].number, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        if (records[i].kind)
            define_event(out, &records[i], records[i].number, NULL);
    for (guint i = 0; i < layouts->len; i++) {
        const Layout *layout = layouts->pdata[i];
        define_event(out, &records[layout->kind], paje->layout_events[layout->id], layout);
    }
}

/* ViTE keeps one stack for all state types of a container. So each state type after the first is
 * moved to a child container of its own. */
static void define_types(PajeHeader *header)
{
    static const char events[] = {[TYPE_CONTAINER] = '1',
                                  [TYPE_EVENT] = '2',
                                  [TYPE_STATE] = '3',
                                  [TYPE_COUNTER] = '4',
                                  [TYPE_LINK] = '5'};
    const GPtrArray *types = header->paje->schema->sorted_types;
    g_autoptr(GHashTable) has_states = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < types->len; i++) {
        const Type *type = types->pdata[i];
        if (type->kind == TYPE_CHANNEL)
            continue;
        const char *parent = type->parent ? alias_of(header, type->parent) : "0";
        const char *name = paje_name(header->paje->pool, type->name)->bytes;
        if (type->kind == TYPE_STATE && !g_hash_table_add(has_states, (void *)type->parent)) {
            header->nested[type->id] = true;
            const char *row =
                text_pool_printf(header->paje->pool, "%s.row", alias_of(header, type))->bytes;
            g_string_append_printf(header->out, "1\t%s\t%s\t%s\n", row, parent,
                                   paje_name(header->paje->pool, row)->bytes);
            parent = row;
        }
        g_string_append_printf(header->out, "%c\t%s\t%s\t", events[type->kind],
                               alias_of(header, type), parent);
        if (type->kind == TYPE_LINK)
            g_string_append_printf(header->out, "%s\t%s\t", alias_of(header, type->from_type),
                                   alias_of(header, type->to_type));
        g_string_append_printf(header->out, "%s\n", name);
    }
}

/* Chooses the alias of a state value. Without a hint, a simple name is its own alias, so that the
 * file is easy to search. The minimum length avoids clashes with hints, which are shorter. `names`
 * maps each state name to the hinted alias of a value with that name, or to NULL. */
static const Text *value_alias(TextPool *pool, const Value *value, GHashTable *names, guint serial)
{
    if (value->alias)
        return text_pool_printf(pool, "%s", value->alias);
    size_t length = strlen(value->name);
    if (length >= READABLE_ALIAS_MIN && length <= READABLE_ALIAS_MAX &&
        strspn(value->name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") == length &&
        !g_hash_table_lookup(names, value->name))
        return text_pool_add(pool, value->name, length);
    const Text *alias = text_pool_printf(pool, "v.%u", serial);
    while (g_hash_table_contains(names, alias->bytes))
        alias = text_pool_printf(pool, "v%s", alias->bytes);
    return alias;
}

static void append_colour(GString *out, uint32_t colour)
{
    char *p = put_char(text_reserve(out, NUMBER_ROOM), '"');
    for (int shift = 16; shift >= 0; shift -= 8) {
        p = put_fixed(p, ((colour >> shift & 0xff) * 1000 + 127) / 255, 3);
        p = put_char(p, shift ? ' ' : '"');
    }
    text_commit(out, p);
}

/* pj_dump rejects a value whose name equals the alias of an earlier value. So generated aliases
 * avoid all names, and values with hinted aliases are defined last. */
static void define_values(PajeHeader *header)
{
    PajeWriter *paje = header->paje;
    const GPtrArray *values = paje->schema->sorted_values;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        if (value->type->kind == TYPE_STATE && !g_hash_table_lookup(names, value->name))
            g_hash_table_insert(names, (char *)value->name, (char *)value->alias);
    }
    g_autoptr(GString) last = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        const Value *value = values->pdata[i];
        const Text *name = paje_name(paje->pool, value->name);
        /* ViTE prints a notice for each value defined on an event type. */
        if (value->type->kind != TYPE_STATE) {
            paje->values[value->index] = name;
            continue;
        }
        const Text *alias = paje->values[value->index] = value_alias(paje->pool, value, names, i);
        GString *out = value->alias ? last : header->out;
        const char *cells[] = {"6", alias->bytes, alias_of(header, value->type), name->bytes};
        for (size_t j = 0; j < G_N_ELEMENTS(cells); j++)
            g_string_append_c(g_string_append(out, cells[j]), '\t');
        append_colour(out, value->colour);
        g_string_append_c(out, '\n');
    }
    g_string_append(header->out, last->str);
}

/* Writes a CreateContainer line, and returns the alias: `wanted` if it is free, else a unique
 * one. */
static const Text *create_container(PajeHeader *header, const char *wanted, const char *type,
                                    const char *parent, const char *name)
{
    TextPool *pool = header->paje->pool;
    const Text *alias = wanted ? text_pool_printf(pool, "%s", wanted)
                               : text_pool_printf(pool, "c.%u", header->created->len);
    while (g_hash_table_contains(header->aliases, alias->bytes) || strcmp(alias->bytes, "0") == 0)
        alias = text_pool_printf(pool, "%s-%u", alias->bytes, header->created->len);
    g_hash_table_add(header->aliases, (char *)alias->bytes);
    char *p = put_string(text_reserve(header->out, 2 + NUMBER_ROOM), "7\t");
    text_commit(header->out, put_ms(p, &(TimeCache){0}, header->paje->schema->start));
    g_string_append_printf(header->out, "\t%s\t%s\t%s\t%s\n", alias->bytes, type, parent,
                           paje_name(pool, name)->bytes);
    g_ptr_array_add(header->created, g_strdup_printf("\t%s\t%s\n", alias->bytes, type));
    return alias;
}

static void render_track(PajeHeader *header, const Track *track)
{
    PajeWriter *paje = header->paje;
    const Type *type = track->type;
    const char *container_alias = paje->containers[track->container->id]->bytes;
    if (header->nested[type->id]) {
        g_autofree char *alias = g_strdup_printf("%s.%s", container_alias, alias_of(header, type));
        g_autofree char *row_type = g_strdup_printf("%s.row", alias_of(header, type));
        g_autofree char *name = g_strdup_printf("%s %s", track->container->name, type->name);
        container_alias = create_container(header, alias, row_type, container_alias, name)->bytes;
    }
    bool type_first = type->kind == TYPE_EVENT || type->kind == TYPE_LINK;
    paje->tracks[track->id] = (PajeTrack){
        .target = text_pool_printf(paje->pool, "\t%s\t%s\t",
                                   type_first ? alias_of(header, type) : container_alias,
                                   type_first ? container_alias : alias_of(header, type)),
        .type = type,
        .id_prefix = track->container->id_prefix,
        .key_prefix = type->key_prefix ? type->key_prefix : ""};
}

/* Returns false for a container that exists only to keep Paraver's row numbers or to hold channels.
 * ViTE would show it as an empty row. */
static bool is_drawn(const Container *container)
{
    const GPtrArray *tracks = container->tracks;
    return !container->type->keeps_row ||
           (tracks->len > 0 && ((const Track *)tracks->pdata[0])->type->kind != TYPE_CHANNEL);
}

static void create_containers(PajeHeader *header)
{
    PajeWriter *paje = header->paje;
    const GPtrArray *containers = paje->schema->sorted_containers;
    for (guint i = 0; i < containers->len; i++) {
        const Container *container = containers->pdata[i];
        if (!is_drawn(container))
            continue;
        const char *parent =
            container->parent ? paje->containers[container->parent->id]->bytes : "0";
        paje->containers[container->id] = create_container(
            header, container->alias, alias_of(header, container->type), parent, container->name);
        for (guint j = 0; j < container->tracks->len; j++)
            render_track(header, container->tracks->pdata[j]);
    }
}

GString *paje_define(PajeWriter *paje)
{
    const Schema *schema = paje->schema;
    paje->tracks = g_new0(PajeTrack, schema->tracks->len);
    paje->containers = g_new0(const Text *, schema->containers->len);
    paje->values = g_new0(const Text *, schema->values->len);

    g_autoptr(GHashTable) aliases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *nested = g_new0(bool, schema->types->len);
    g_autoptr(GPtrArray) created = g_ptr_array_new_with_free_func(g_free);
    PajeHeader header = {.paje = paje,
                         .out = g_string_new(NULL),
                         .aliases = aliases,
                         .nested = nested,
                         .created = created};
    paje_name_types(paje);
    paje_number_layouts(paje);
    define_events(header.out, paje);
    define_types(&header);
    define_values(&header);
    create_containers(&header);

    /* Destroy children first, because ViTE does not destroy them with their parent. */
    TimeCache time_cache = {0};
    for (guint i = created->len; i-- > 0;) {
        char *p = put_string(text_reserve(paje->footer, 2 + NUMBER_ROOM), "8\t");
        text_commit(paje->footer, put_ms(p, &time_cache, schema->duration));
        g_string_append(paje->footer, created->pdata[i]);
    }
    return header.out;
}
