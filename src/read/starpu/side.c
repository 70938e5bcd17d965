#include "read/starpu/side.h"

enum { UPDATE_BYTES_MAX = 256 * sizeof(StarpuBuffer) };

struct StarpuSideTables {
    SideTable *claimed[SIDE_FILES];
    GPtrArray *sides;
    GPtrArray *contexts; /* of the sides */
};

typedef struct {
    uint32_t code;
    int64_t count;
} StarpuCodeCount;

StarpuSideTables *side_tables_claim(const GPtrArray *requested)
{
    StarpuSideTables *tables = g_new(StarpuSideTables, 1);
    *tables = (StarpuSideTables){.sides = g_ptr_array_new_with_free_func(g_free),
                                 .contexts = g_ptr_array_new()};
    for (int i = 0; i < SIDE_FILES; i++)
        tables->claimed[i] = side_table_claim(requested, starpu_table_names[i]);
    if (tables->claimed[SIDE_TASKS])
        tables->claimed[SIDE_TASKS]->context = tables->contexts;
    return tables;
}

void side_tables_free(StarpuSideTables *tables)
{
    g_ptr_array_unref(tables->contexts);
    g_ptr_array_unref(tables->sides);
    g_free(tables);
}

StarpuSide *side_tables_add(StarpuSideTables *tables, const StarpuSideContext *context)
{
    StarpuSide *side = g_new(StarpuSide, 1);
    *side = (StarpuSide){.context = *context, .shard = tables->sides->len};
    g_ptr_array_add(tables->sides, side);
    g_ptr_array_add(tables->contexts, &side->context);
    for (int i = 0; i < SIDE_ENTRY_TABLES; i++)
        if (tables->claimed[i])
            side->parts[i] = deferred_writer_add_part(tables->claimed[i]->entries, &side->context);
    if (tables->claimed[SIDE_TASKS])
        side->updates = sorter_add_run_writer(tables->claimed[SIDE_TASKS]->records);
    if (tables->claimed[SIDE_COUNTS])
        side->counts = sorter_add_run_writer(tables->claimed[SIDE_COUNTS]->records);
    return side;
}

static void close_counts(StarpuSide *side)
{
    g_autoptr(GPtrArray) counts = map_values(&side->code_counts);
    for (guint i = 0; i < counts->len; i++) {
        const StarpuCodeCount *count = counts->pdata[i];
        run_writer_append(side->counts, 0, count->code, RECORD_RAW, 0, 0, count->count);
    }
    map_clear(&side->code_counts, g_free);
    run_writer_close(side->counts);
}

void side_close(StarpuSide *side)
{
    for (int i = 0; i < SIDE_ENTRY_TABLES; i++)
        if (side->parts[i])
            deferred_part_close(side->parts[i]);
    if (side->updates)
        run_writer_close(side->updates);
    if (side->counts)
        close_counts(side);
}

void side_count(StarpuSide *side, uint32_t code)
{
    StarpuCodeCount *count = map_get(&side->code_counts, code);
    if (!count) {
        count = g_new(StarpuCodeCount, 1);
        *count = (StarpuCodeCount){.code = code};
        map_add(&side->code_counts, code, count);
    }
    count->count++;
}

void side_update_bytes(StarpuSide *side, StarpuUpdateKind kind, uint64_t job, const void *data,
                       size_t size)
{
    for (size_t done = 0; side->updates && done < size; done += UPDATE_BYTES_MAX) {
        size_t piece = MIN(size - done, UPDATE_BYTES_MAX);
        memcpy(side_update(side, kind, job, (int64_t)piece, piece), (const char *)data + done,
               piece);
    }
}
