#include "read/hpctoolkit/rows.h"

#include <inttypes.h>

#include "read/common/type_table.h"

enum { FUNCTION_PARAVER_TYPE = 6000 };

static int line_compare(const void *a, const void *b)
{
    return hpc_line_compare(*(const HpcLine *const *)a, *(const HpcLine *const *)b, HPC_PARTS);
}

/* Returns whether the line has the part. */
static bool append_part(GString *name, const HpcLine *line, HpcPart part, const char *before,
                        const char *after)
{
    if (line->parts[part] != HPC_ABSENT)
        g_string_append_printf(name, "%s%" PRId64 "%s", before, line->parts[part], after);
    return line->parts[part] != HPC_ABSENT;
}

/* Names are short, because ViTE cuts them after a dozen letters: 3_T0 for a thread, or 3_GPU1.7 for
 * stream 7 of GPU context 1. */
static void append_thread(GString *name, const HpcLine *line)
{
    bool gpu = false;
    for (HpcPart part = HPC_GPU_DEVICE; part <= HPC_GPU_STREAM; part++)
        gpu |= append_part(name, line, part, gpu ? "." : "GPU", "");
    if (!gpu)
        append_part(g_string_append_c(name, 'T'), line, HPC_THREAD, "", "");
}

static void name_line(HpcLine *line, const char *prefix, bool ranks, bool pids)
{
    int64_t host = line->parts[HPC_HOST];
    line->node = host == HPC_ABSENT ? g_strconcat(prefix, "node", NULL)
                                    : g_strdup_printf("%s%08" PRIx64, prefix, host);
    GString *process = g_string_new(prefix);
    GString *name = g_string_new(prefix);
    ranks = ranks && append_part(process, line, HPC_RANK, "rank ", "");
    pids = pids && append_part(process, line, HPC_PID, ranks ? " pid " : "pid ", "");
    if (ranks)
        append_part(name, line, HPC_RANK, "", "_");
    if (pids)
        append_part(name, line, HPC_PID, "p", "_");
    append_thread(name, line);
    line->process = g_string_free(g_string_append(process, ranks || pids ? "" : "process"), FALSE);
    line->name = g_string_free(name, FALSE);
}

void hpc_rows_arrange(const HpcRun *run, bool several)
{
    g_ptr_array_sort(run->lines, line_compare);
    HpcLine **lines = (HpcLine **)run->lines->pdata;
    /* A program without MPI may have rank 0. Pids show only where ranks are shared. */
    int64_t last_rank = lines[run->lines->len - 1]->parts[HPC_RANK];
    bool ranks = last_rank > 0 || last_rank != lines[0]->parts[HPC_RANK];
    bool pids = false;
    for (guint i = 1; i < run->lines->len; i++)
        pids |= lines[i]->parts[HPC_RANK] == lines[i - 1]->parts[HPC_RANK] &&
                lines[i]->parts[HPC_PID] != lines[i - 1]->parts[HPC_PID];
    g_autofree char *directory = g_path_get_basename(run->directory->path);
    g_autofree char *clean = text_clean(directory);
    g_autofree char *prefix = several ? g_strconcat(clean, "_", NULL) : g_strdup("");
    for (guint i = 0, duplicates = 0; i < run->lines->len; i++) {
        name_line(lines[i], prefix, ranks, pids);
        /* A database does not tell a forked process from its parent. */
        duplicates = i > 0 && line_compare(&lines[i - 1], &lines[i]) == 0 ? duplicates + 1 : 0;
        if (duplicates) {
            g_autofree char *name = lines[i]->name;
            lines[i]->name = g_strdup_printf("%s (%u)", name, duplicates + 1);
        }
    }
}

const Type *hpc_rows_state_type(Schema *schema)
{
    enum { NODE, PROCESS, THREAD, FUNCTION, COUNT };
    static const TypeRow rows[COUNT] = {
        [NODE] = {.parent = NO_PARENT,
                  .type = {.kind = TYPE_CONTAINER, .alias = "HpcN", .name = "HPCToolkit node"}},
        [PROCESS] = {.parent = NODE,
                     .type = {.kind = TYPE_CONTAINER,
                              .alias = "HpcP",
                              .name = "HPCToolkit process",
                              .is_process = true}},
        [THREAD] = {.parent = PROCESS,
                    .type = {.kind = TYPE_CONTAINER,
                             .alias = "HpcT",
                             .name = "HPCToolkit thread",
                             .keeps_row = true}},
        [FUNCTION] = {.parent = THREAD,
                      .type = {.kind = TYPE_STATE,
                               .alias = "HpcF",
                               .name = "Function",
                               .paraver_type = FUNCTION_PARAVER_TYPE}},
    };
    const Type *types[COUNT];
    type_table_declare(schema, rows, COUNT, types);
    return types[FUNCTION];
}

Container **hpc_rows_create(Schema *schema, const GPtrArray *lines)
{
    const Type *thread_type = hpc_rows_state_type(schema)->parent;
    const Type *process_type = thread_type->parent;
    Container **threads = g_new(Container *, lines->len);
    Container *process = NULL;
    Map nodes = {0};
    for (guint i = 0; i < lines->len; i++) {
        const HpcLine *line = lines->pdata[i];
        const HpcLine *before = i > 0 ? lines->pdata[i - 1] : NULL;
        char alias[NUMBER_ROOM];
        g_snprintf(alias, sizeof alias, "hn%u", i);
        if (before && before->run != line->run)
            map_clear(&nodes, NULL);
        Container *node = map_get(&nodes, (uint64_t)line->parts[HPC_HOST]);
        if (!node) {
            node = schema_container(
                schema,
                &(Container){.type = process_type->parent, .alias = alias, .name = line->node});
            map_add(&nodes, (uint64_t)line->parts[HPC_HOST], node);
        }
        alias[1] = 'p';
        if (!before || before->run != line->run || hpc_line_compare(before, line, HPC_PID + 1) != 0)
            process = schema_container(schema, &(Container){.type = process_type,
                                                            .parent = node,
                                                            .alias = alias,
                                                            .name = line->process,
                                                            .host = line->node});
        alias[1] = 't';
        threads[i] =
            schema_container(schema, &(Container){.type = thread_type,
                                                  .parent = process,
                                                  .alias = alias,
                                                  .name = line->name,
                                                  .tid = line->parts[HPC_THREAD],
                                                  .has_tid = line->parts[HPC_THREAD] != HPC_ABSENT,
                                                  .is_worker = true});
    }
    map_clear(&nodes, NULL);
    return threads;
}
