/* Creates and frees the threads and CPUs of an interpreter. Their containers have the names and
 * the order of ovniemu's rows. */
#include "model/colour.h"
#include "read/ovni/interpreter.h"

static int cpu_compare(const void *a, const void *b, void *ids)
{
    int left = g_array_index((GArray *)ids, int, *(const guint *)a);
    int right = g_array_index((GArray *)ids, int, *(const guint *)b);
    return (left > right) - (left < right);
}

static void add_cpu(OvniInterpreter *interpreter, Container *loom, guint index, const char *name,
                    int64_t row)
{
    const OvniTypes *types = interpreter->types;
    g_autofree char *alias = g_strdup_printf("oc%" G_GINT64_FORMAT, row);
    interpreter->cpus[index] = (OvniCpu){
        .container = schema_container(
            types->schema,
            &(Container){.type = types->cpu_type, .parent = loom, .alias = alias, .name = name}),
        .row = row,
        .is_virtual = index == interpreter->loom->cpus->len,
        .tracks = g_new0(Track *, types->channel_count)};
    ovni_types_label(types, types->channel_info[CHANNEL_AFFINITY].on_thread, row, name,
                     colour_of_name(name));
}

static void add_cpus(OvniInterpreter *interpreter, Container *loom, guint number, int64_t *rows)
{
    GArray *ids = interpreter->loom->cpus;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < ids->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, cpu_compare, ids);
    interpreter->cpus = g_new(OvniCpu, ids->len + 1);
    for (guint i = 0; i < ids->len; i++) {
        guint index = g_array_index(order, guint, i);
        g_autofree char *name =
            g_strdup_printf("%sCPU %u.%d", interpreter->types->timeline ? "" : " ", number,
                            g_array_index(ids, int, index));
        add_cpu(interpreter, loom, index, name, ++*rows);
    }
    g_autofree char *name = g_strdup_printf("vCPU %u.*", number);
    add_cpu(interpreter, loom, ids->len, name, ++*rows);
}

static void add_thread(OvniInterpreter *interpreter, Container *process, const OvniThreadFile *file,
                       OvniTaskTable *tasks)
{
    const OvniTypes *types = interpreter->types;
    g_autofree char *alias =
        g_strdup_printf("%st%zu", process->parent->alias, interpreter->thread_count);
    g_autofree char *name = g_strdup_printf("TH %d.%d", file->process->app, file->tid);
    OvniThread *thread = &interpreter->threads[interpreter->thread_count++];
    *thread = (OvniThread){
        .slots = g_new0(OvniSlot, types->channel_count),
        .state_mask = 1 << THREAD_UNKNOWN,
        .drawn = g_new0(Track *, types->channel_count - FIXED_CHANNELS),
        .tasks = tasks,
        .file = file,
        .container = schema_container(types->schema, &(Container){.type = types->thread_type,
                                                                  .parent = process,
                                                                  .alias = alias,
                                                                  .name = name,
                                                                  .tid = file->tid,
                                                                  .has_tid = true,
                                                                  .is_worker = true}),
    };
    thread->slots[CHANNEL_TID].top = file->tid;
    thread->slots[CHANNEL_PID].top = file->process->pid;
    for (unsigned channel = 0; channel < FIXED_CHANNELS; channel++)
        if (types->channel_info[channel].flags & IS_IDLE)
            thread->slots[channel].top = PROGRESSING;
    map_add(&interpreter->by_tid, thread_key(file->process, (uint32_t)file->tid), thread);
    if (!map_get(&interpreter->by_tid, thread_key(NULL, (uint32_t)file->tid)))
        map_add(&interpreter->by_tid, thread_key(NULL, (uint32_t)file->tid), thread);
}

static void add_process(OvniInterpreter *interpreter, Container *loom, guint index)
{
    const OvniTypes *types = interpreter->types;
    const OvniProcess *process = interpreter->loom->processes->pdata[index];
    g_autofree char *alias = g_strdup_printf("%sp%u", loom->alias, index);
    g_autofree char *name = process->rank == NO_RANK ? g_strdup_printf("process %d", process->pid)
                                                     : g_strdup_printf("rank %d", process->rank);
    Container *container = schema_container(types->schema, &(Container){.type = types->process_type,
                                                                        .parent = loom,
                                                                        .alias = alias,
                                                                        .name = name,
                                                                        .host = loom->host});
    for (guint i = 0; i < process->files->len; i++)
        add_thread(interpreter, container, process->files->pdata[i],
                   &interpreter->tasks[(size_t)index * TASK_MODELS]);
}

void ovni_interpreter_init(OvniInterpreter *interpreter, OvniTypes *types, guint number,
                           OvniRowCounts *counts)
{
    const OvniTrace *trace = types->trace;
    const OvniLoom *loom = trace->looms->pdata[number];
    size_t threads = 0;
    for (guint i = 0; i < loom->processes->len; i++)
        threads += ((const OvniProcess *)loom->processes->pdata[i])->files->len;
    *interpreter = (OvniInterpreter){
        .channel_info = types->channel_info,
        .types = types,
        .loom = loom,
        .wants_tasks = trace->context->wants_tasks,
        .threads = g_new(OvniThread, threads),
        .tasks = g_new0(OvniTaskTable, (size_t)loom->processes->len * TASK_MODELS),
        .mark_states = g_new0(ValueCache, types->first_counter - FIXED_CHANNELS)};
    g_autofree char *alias = g_strdup_printf("o%u", number);
    g_autofree char *host = g_strndup(loom->name, strcspn(loom->name, "."));
    Container *container = schema_container(types->schema, &(Container){.type = types->loom_type,
                                                                        .parent = types->root,
                                                                        .alias = alias,
                                                                        .name = loom->name,
                                                                        .host = host});
    add_cpus(interpreter, container, number, &counts->cpus);
    for (guint i = 0; i < loom->processes->len * TASK_MODELS; i++)
        interpreter->tasks[i].scope = trace->context->first_task_scope + counts->task_scopes++;
    for (guint i = 0; i < loom->processes->len; i++)
        add_process(interpreter, container, i);
}

void ovni_interpreter_clear(OvniInterpreter *interpreter)
{
    const OvniTypes *types = interpreter->types;
    if (!interpreter->cpus)
        return;
    for (OvniThread *thread = interpreter->threads;
         thread < interpreter->threads + interpreter->thread_count; thread++) {
        for (unsigned channel = 0; channel < types->channel_count; channel++)
            g_free(thread->slots[channel].below);
        for (OvniModelId model = 0; model < TASK_MODELS; model++)
            g_clear_pointer(&thread->bodies[model], g_array_unref);
        g_free(thread->slots);
        g_free(thread->layers);
        g_free(thread->drawn);
    }
    for (guint i = 0; i <= interpreter->loom->cpus->len; i++)
        g_free(interpreter->cpus[i].tracks);
    for (guint i = 0; i < interpreter->loom->processes->len * TASK_MODELS; i++)
        tasks_clear(&interpreter->tasks[i]);
    for (unsigned i = 0; i < types->first_counter - FIXED_CHANNELS; i++)
        value_cache_clear(&interpreter->mark_states[i]);
    map_clear(&interpreter->by_tid, NULL);
    value_cache_clear(&interpreter->unknown_events);
    g_free(interpreter->mark_states);
    g_free(interpreter->threads);
    g_clear_pointer(&interpreter->cpus, g_free);
    g_free(interpreter->tasks);
}
