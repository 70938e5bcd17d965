/* Gives each type of track and each numeric field its event type in Paraver.
 *
 * A hint is followed unless an item with another name already has that number in the same row set.
 * Items without a usable hint get spare numbers. Fields are numbered first, and are in every row
 * set. Items with the same name and the same hint share their number. */
#include "write/paraver/paraver.h"

#include "util/map.h"

enum { FIRST_SPARE_TYPE = 200000 };

typedef struct {
    Map hinted;         /* the numbers that any hint asks for */
    GHashTable *owners; /* from "NUMBER ROW_SET" to the name of the item that has the number */
    GHashTable *fields; /* from "HINT NAME" to the number of such fields */
    uint32_t next_spare;
} PrvNumbering;

static uint32_t take_spare(PrvNumbering *numbering)
{
    while (map_get(&numbering->hinted, numbering->next_spare))
        numbering->next_spare++;
    return numbering->next_spare++;
}

/* Returns the hinted number if the item may have it, and otherwise a spare one. `row_set` is "*"
 * for an item that is in all row sets. */
static uint32_t claim(PrvNumbering *numbering, uint32_t hint, const char *name, const char *row_set)
{
    if (hint == 0 || hint == PARAVER_TYPE_ANY)
        return take_spare(numbering);
    g_autofree char *everywhere = g_strdup_printf("%u *", hint);
    g_autofree char *here = g_strdup_printf("%u %s", hint, row_set);
    const char *owner = g_hash_table_lookup(numbering->owners, everywhere);
    owner = owner ? owner : g_hash_table_lookup(numbering->owners, here);
    if (!owner)
        g_hash_table_insert(numbering->owners, g_steal_pointer(&here), (char *)name);
    return !owner || strcmp(owner, name) == 0 ? hint : take_spare(numbering);
}

static uint32_t number_field(PrvNumbering *numbering, const Field *field)
{
    if (field->paraver_type == 0 || field->format == FIELD_TEXT)
        return 0;
    char *key = g_strdup_printf("%u %s", field->paraver_type, field->name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->fields, key));
    number = number ? number : claim(numbering, field->paraver_type, field->name, "*");
    g_hash_table_insert(numbering->fields, key, GUINT_TO_POINTER(number));
    return number;
}

static const char *row_set_of(const Type *type)
{
    while (type && !type->row_set)
        type = type->parent;
    return type ? type->row_set : "";
}

static void list_hints(PrvWriter *paraver, PrvNumbering *numbering)
{
    const Schema *schema = paraver->schema;
    for (guint i = 0; i < schema->types->len; i++)
        map_set(&numbering->hinted, ((const Type *)schema->types->pdata[i])->paraver_type, paraver);
    for (guint i = 0; i < schema->layouts->len; i++) {
        const Layout *layout = schema->layouts->pdata[i];
        paraver->first_field[i] = paraver->field_count;
        paraver->field_count += layout->count;
        for (size_t j = 0; j < layout->count; j++)
            map_set(&numbering->hinted, layout->fields[j].paraver_type, paraver);
    }
}

void paraver_number_types(PrvWriter *paraver)
{
    const Schema *schema = paraver->schema;
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PrvNumbering numbering = {.owners = owners, .fields = fields, .next_spare = FIRST_SPARE_TYPE};
    paraver->first_field = g_new(size_t, schema->layouts->len);
    list_hints(paraver, &numbering);
    claim(&numbering, TASK_TYPE, "Task", "*");

    paraver->field_numbers = g_new(uint32_t, paraver->field_count);
    for (guint i = 0; i < schema->sorted_layouts->len; i++) {
        const Layout *layout = schema->sorted_layouts->pdata[i];
        for (size_t j = 0; j < layout->count; j++)
            paraver->field_numbers[paraver->first_field[layout->id] + j] =
                number_field(&numbering, &layout->fields[j]);
    }
    paraver->type_numbers = g_new0(uint32_t, schema->types->len);
    for (guint i = 0; i < schema->sorted_types->len; i++) {
        const Type *type = schema->sorted_types->pdata[i];
        if (type->kind != TYPE_CONTAINER && type->kind != TYPE_LINK)
            paraver->type_numbers[type->id] =
                claim(&numbering, type->paraver_type, type->name, row_set_of(type));
    }
    map_clear(&numbering.hinted, NULL);
}
