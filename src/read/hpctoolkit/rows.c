#include "read/hpctoolkit/rows.h"

#include <inttypes.h>

enum { FUNCTION_NUMBER = 6000 };

static int parts_compare(const HpcLine *a, const HpcLine *b, HpcPart end)
{
    for (HpcPart part = 0; part < end; part++)
        if (a->parts[part] != b->parts[part])
            return a->parts[part] < b->parts[part] ? -1 : 1;
    return 0;
}

static int line_compare(const void *a, const void *b)
{
    return parts_compare(*(const HpcLine *const *)a, *(const HpcLine *const *)b, HPC_PARTS);
}

static void append_part(GString *name, const HpcLine *line, HpcPart part, const char *word)
{
    if (line->parts[part] != HPC_ABSENT)
        g_string_append_printf(name, "%s%s %" PRId64, name->len ? " " : "", word,
                               line->parts[part]);
}

static void append_word(GString *name, const char *word)
{
    g_string_append_printf(name, "%s%s", name->len ? " " : "", word);
}

/* `name` starts as that of the process, if the run has more than one. */
static void name_thread(GString *name, const HpcLine *line)
{
    const int64_t *parts = line->parts;
    if (MAX(MAX(parts[HPC_GPU_DEVICE], parts[HPC_GPU_CONTEXT]), parts[HPC_GPU_STREAM]) >= 0) {
        append_word(name, "GPU");
        append_part(name, line, HPC_GPU_DEVICE, "device");
        append_part(name, line, HPC_GPU_CONTEXT, "context");
        append_part(name, line, HPC_GPU_STREAM, "stream");
    } else if (parts[HPC_THREAD] != HPC_ABSENT) {
        append_part(name, line, HPC_THREAD, "thread");
    } else {
        append_word(name, "thread");
    }
}

static char *join(const char *prefix, const char *name)
{
    return g_strconcat(prefix, *prefix ? " " : "", name, NULL);
}

/* A process is named by its rank, and by its pid too where ranks do not tell all apart. */
static void name_line(HpcLine *line, const char *prefix, bool ranks, bool pids)
{
    g_autofree char *node = line->parts[HPC_HOST] == HPC_ABSENT
                                ? g_strdup("node")
                                : g_strdup_printf("node %08" PRIx64, line->parts[HPC_HOST]);
    g_autoptr(GString) name = g_string_new(prefix);
    if (ranks)
        append_part(name, line, HPC_RANK, "rank");
    if (pids)
        append_part(name, line, HPC_PID, "pid");
    line->node = join(prefix, node);
    line->process = name->len > strlen(prefix) ? g_strdup(name->str) : join(prefix, "process");
    name_thread(name, line);
    line->name = g_strdup(name->str);
}

void hpc_rows_arrange(const HpcRun *run, bool several)
{
    g_ptr_array_sort(run->lines, line_compare);
    HpcLine **lines = (HpcLine **)run->lines->pdata;
    /* Outside version 4, a program without MPI has rank 0. */
    bool ranks = run->version_4 || lines[run->lines->len - 1]->parts[HPC_RANK] > 0;
    bool pids = false;
    for (guint i = 1; i < run->lines->len; i++)
        pids |= lines[i]->parts[HPC_RANK] == lines[i - 1]->parts[HPC_RANK] &&
                lines[i]->parts[HPC_PID] != lines[i - 1]->parts[HPC_PID];
    g_autofree char *folder = g_path_get_basename(run->folder->path);
    g_autofree char *prefix = text_clean(several ? folder : "");
    for (guint i = 0, twins = 0; i < run->lines->len; i++) {
        name_line(lines[i], prefix, ranks, pids);
        /* A database does not tell a forked process from its parent. */
        twins = i > 0 && line_compare(&lines[i - 1], &lines[i]) == 0 ? twins + 1 : 0;
        if (twins) {
            g_autofree char *name = lines[i]->name;
            lines[i]->name = g_strdup_printf("%s (%u)", name, twins + 1);
        }
    }
}

const Type *hpc_rows_state_type(Schema *schema)
{
    const Type *node =
        schema_type(schema, &(Type){TYPE_CONTAINER, NULL, "HpcN", "HPCToolkit node", .number = 0});
    const Type *process = schema_type(
        schema, &(Type){TYPE_CONTAINER, node, "HpcP", "HPCToolkit process", .is_process = true});
    const Type *thread = schema_type(
        schema, &(Type){TYPE_CONTAINER, process, "HpcT", "HPCToolkit thread", .number = 0});
    return schema_type(schema,
                       &(Type){TYPE_STATE, thread, "HpcF", "Function", .number = FUNCTION_NUMBER});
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
                schema, &(Container){process_type->parent, NULL, alias, line->node, .order = 0});
            map_add(&nodes, (uint64_t)line->parts[HPC_HOST], node);
        }
        alias[1] = 'p';
        if (!before || before->run != line->run || parts_compare(before, line, HPC_PID + 1) != 0)
            process = schema_container(
                schema, &(Container){process_type, node, alias, line->process, .host = line->node});
        alias[1] = 't';
        threads[i] = schema_container(schema, &(Container){thread_type, process, alias, line->name,
                                                           .tid = line->parts[HPC_THREAD]});
    }
    map_clear(&nodes, NULL);
    return threads;
}
