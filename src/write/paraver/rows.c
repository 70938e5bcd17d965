/* Flattens the container tree into Paraver's tasks and threads, nodes and CPUs. */
#include "write/paraver/paraver.h"

static bool has_track(const Container *container, bool states_only)
{
    for (guint i = 0; i < container->tracks->len; i++) {
        TypeKind kind = ((const Track *)container->tracks->pdata[i])->type->kind;
        if (states_only ? kind == TYPE_STATE : kind != TYPE_LINK)
            return true;
    }
    return false;
}

static bool has_something_to_show(const Container *container)
{
    return container->type->keeps_row || container->linked || has_track(container, false);
}

/* If the container has no states and only wraps one child that has, as a thread wraps its worker,
 * returns that child: the two share a row. Otherwise returns NULL. */
static const Container *shown_with(const Container *container)
{
    if (container->children->len != 1 || has_track(container, true) || container->type->is_process)
        return NULL;
    const Container *child = container->children->pdata[0];
    bool one_row_set = g_strcmp0(child->type->row_set, container->type->row_set) == 0;
    return has_track(child, true) && !child->type->is_process && one_row_set ? child : NULL;
}

static int row_compare(const void *a, const void *b)
{
    uint32_t left = (*(const PrvRow *const *)a)->container->type->order;
    uint32_t right = (*(const PrvRow *const *)b)->container->type->order;
    return (left > right) - (left < right);
}

/* Adds the rows of the container and its descendants to `into`, except those of nested
 * processes. */
static void prv_rows_collect(PrvRows *rows, const Container *container, GPtrArray *into)
{
    bool on_row_set = g_strcmp0(container->type->row_set, rows->row_set) == 0;
    if (on_row_set && has_something_to_show(container) && !shown_with(container)) {
        PrvRow *row = g_new0(PrvRow, 1);
        row->container = container;
        rows->of_container[container->id] = row;
        g_ptr_array_add(into, row);
    }
    for (guint i = 0; i < container->children->len; i++) {
        const Container *child = container->children->pdata[i];
        if (!child->type->is_process)
            prv_rows_collect(rows, child, into);
    }
    if (shown_with(container))
        rows->of_container[container->id] = rows->of_container[shown_with(container)->id];
}

static void prv_rows_add_process(PrvRows *rows, const Container *container, GHashTable *hosts)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    prv_rows_collect(rows, container, own);
    if (own->len == 0)
        return;
    g_ptr_array_sort(own, row_compare);

    const char *host = container->host ? container->host : "unknown host";
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(hosts, host));
    if (number == 0) {
        number =
            g_array_append_vals(rows->nodes, &(PrvNode){.name = host, .cpus = 1, .first_cpu = 0}, 1)
                ->len;
        g_hash_table_insert(hosts, (char *)host, GUINT_TO_POINTER(number));
    }
    PrvNode *node = &g_array_index(rows->nodes, PrvNode, number - 1);
    for (guint i = 0; i < own->len; i++)
        node->cpus = MAX(node->cpus, ((PrvRow *)own->pdata[i])->container->cpu);
    rows->count += own->len;
    PrvProcess process = {.container = container, .node = number, .rows = g_steal_pointer(&own)};
    g_array_append_val(rows->processes, process);
}

static void prv_rows_number(PrvRows *rows, TextPool *pool)
{
    uint64_t cpus = 0;
    for (guint i = 0; i < rows->nodes->len; i++) {
        PrvNode *node = &g_array_index(rows->nodes, PrvNode, i);
        node->first_cpu = (uint32_t)cpus;
        cpus += node->cpus;
    }
    if (cpus > OBJECTS_MAX)
        g_array_set_size(rows->nodes, 0);
    for (guint i = 0; i < rows->processes->len; i++) {
        const PrvProcess *process = &g_array_index(rows->processes, PrvProcess, i);
        for (guint j = 0; j < process->rows->len; j++) {
            PrvRow *row = process->rows->pdata[j];
            uint32_t cpu = rows->nodes->len ? row->container->cpu : 0;
            if (cpu)
                cpu += g_array_index(rows->nodes, PrvNode, process->node - 1).first_cpu;
            row->object = text_pool_printf(pool, "%u:1:%u:%u", cpu, i + 1, j + 1);
        }
    }
}

void prv_rows_init(PrvRows *rows, const Schema *schema, const char *row_set, TextPool *pool)
{
    *rows = (PrvRows){.row_set = row_set,
                      .processes = g_array_new(FALSE, FALSE, sizeof(PrvProcess)),
                      .nodes = g_array_new(FALSE, FALSE, sizeof(PrvNode)),
                      .of_container = g_new0(const PrvRow *, schema->containers->len)};
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < schema->sorted_containers->len; i++) {
        const Container *container = schema->sorted_containers->pdata[i];
        if (container->type->is_process || !container->parent)
            prv_rows_add_process(rows, container, hosts);
    }
    prv_rows_number(rows, pool);
}

void prv_rows_clear(PrvRows *rows)
{
    for (guint i = 0; i < rows->processes->len; i++)
        g_ptr_array_unref(g_array_index(rows->processes, PrvProcess, i).rows);
    g_array_unref(rows->processes);
    g_array_unref(rows->nodes);
    g_free(rows->of_container);
}

void prv_rows_append_header(const PrvRows *rows, GString *out)
{
    g_string_append_printf(out, ":%u", rows->nodes->len);
    for (guint i = 0; i < rows->nodes->len; i++)
        g_string_append_printf(out, "%c%u", i ? ',' : '(',
                               g_array_index(rows->nodes, PrvNode, i).cpus);
    g_string_append_printf(out, "%s:1:%u", rows->nodes->len ? ")" : "", rows->processes->len);
    for (guint i = 0; i < rows->processes->len; i++) {
        const PrvProcess *process = &g_array_index(rows->processes, PrvProcess, i);
        g_string_append_printf(out, "%c%u:%u", i ? ',' : '(', process->rows->len,
                               rows->nodes->len ? process->node : 1);
    }
    g_string_append(out, ")\n");
}

static void prv_rows_append_resources(const PrvRows *rows, GString *out)
{
    const PrvNode *last = &g_array_index(rows->nodes, PrvNode, rows->nodes->len - 1);
    const PrvNode *first = &g_array_index(rows->nodes, PrvNode, 0);
    g_string_append_printf(out, "LEVEL CPU SIZE %u\n", last->first_cpu + last->cpus);
    for (const PrvNode *node = first; node <= last; node++)
        for (uint32_t cpu = 0; cpu < node->cpus; cpu++)
            g_string_append_printf(out, "%s CPU %u\n", node->name, cpu);
    g_string_append_printf(out, "\nLEVEL NODE SIZE %u\n", rows->nodes->len);
    for (const PrvNode *node = first; node <= last; node++)
        g_string_append_printf(out, "%s\n", node->name);
    g_string_append_c(out, '\n');
}

void prv_rows_append_names(const PrvRows *rows, GString *out)
{
    if (rows->nodes->len > 0)
        prv_rows_append_resources(rows, out);
    g_string_append_printf(out, "LEVEL TASK SIZE %u\n", rows->processes->len);
    for (guint i = 0; i < rows->processes->len; i++)
        g_string_append_printf(out, "%s\n",
                               g_array_index(rows->processes, PrvProcess, i).container->name);
    g_string_append_printf(out, "\nLEVEL THREAD SIZE %u\n", rows->count);
    for (guint i = 0; i < rows->processes->len; i++) {
        const GPtrArray *own = g_array_index(rows->processes, PrvProcess, i).rows;
        for (guint j = 0; j < own->len; j++)
            g_string_append_printf(out, "%s\n", ((const PrvRow *)own->pdata[j])->container->name);
    }
}
