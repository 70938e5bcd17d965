/* The threads and CPUs of a loom's replay, with ovniemu's names and in its order. */
#include "model/colour.h"
#include "read/ovni/replay.h"

static int cpu_compare(const void *a, const void *b, void *ids)
{
    int left = g_array_index((GArray *)ids, int, *(const guint *)a);
    int right = g_array_index((GArray *)ids, int, *(const guint *)b);
    return (left > right) - (left < right);
}

static void add_cpu(Replay *replay, Container *loom, guint index, const char *name, int64_t row)
{
    const Catalogue *catalogue = replay->catalogue;
    g_autofree char *alias = g_strdup_printf("oc%" G_GINT64_FORMAT, row);
    replay->cpus[index] =
        (Cpu){.container = schema_container(
                  catalogue->schema,
                  &(Container){
                      .type = catalogue->cpu_type, .parent = loom, .alias = alias, .name = name}),
              .row = row,
              .is_virtual = index == replay->loom->cpus->len,
              .tracks = g_new0(Track *, catalogue->channel_count)};
    catalogue_label(catalogue, catalogue->shown[CHANNEL_AFFINITY].on_thread, row, name,
                    colour_of_name(name));
}

static void add_cpus(Replay *replay, Container *loom, guint number, int64_t *rows)
{
    GArray *ids = replay->loom->cpus;
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < ids->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, cpu_compare, ids);
    replay->cpus = g_new(Cpu, ids->len + 1);
    for (guint i = 0; i < ids->len; i++) {
        guint index = g_array_index(order, guint, i);
        g_autofree char *name =
            g_strdup_printf("%sCPU %u.%d", replay->catalogue->timeline ? "" : " ", number,
                            g_array_index(ids, int, index));
        add_cpu(replay, loom, index, name, ++*rows);
    }
    g_autofree char *name = g_strdup_printf("vCPU %u.*", number);
    add_cpu(replay, loom, ids->len, name, ++*rows);
}

static void add_thread(Replay *replay, Container *process, const ThreadFile *file, Tasks *tasks)
{
    const Catalogue *catalogue = replay->catalogue;
    g_autofree char *alias =
        g_strdup_printf("%st%zu", process->parent->alias, replay->thread_count);
    g_autofree char *name = g_strdup_printf("TH %d.%d", file->process->app, file->tid);
    Thread *thread = &replay->threads[replay->thread_count++];
    *thread = (Thread){
        .slots = g_new0(Slot, catalogue->channel_count),
        .standing = 1 << THREAD_UNKNOWN,
        .drawn = g_new0(Track *, catalogue->channel_count - FIXED_CHANNELS),
        .tasks = tasks,
        .file = file,
        .container =
            schema_container(catalogue->schema, &(Container){.type = catalogue->thread_type,
                                                             .parent = process,
                                                             .alias = alias,
                                                             .name = name,
                                                             .tid = file->tid,
                                                             .has_tid = true}),
    };
    thread->slots[CHANNEL_TID].top = file->tid;
    thread->slots[CHANNEL_PID].top = file->process->pid;
    for (unsigned channel = 0; channel < FIXED_CHANNELS; channel++)
        if (catalogue->shown[channel].flags & IS_IDLE)
            thread->slots[channel].top = PROGRESSING;
    map_add(&replay->by_tid, thread_key(file->process, (uint32_t)file->tid), thread);
    if (!map_get(&replay->by_tid, thread_key(NULL, (uint32_t)file->tid)))
        map_add(&replay->by_tid, thread_key(NULL, (uint32_t)file->tid), thread);
}

static void add_process(Replay *replay, Container *loom, guint index)
{
    const Catalogue *catalogue = replay->catalogue;
    const Process *process = replay->loom->processes->pdata[index];
    g_autofree char *alias = g_strdup_printf("%sp%u", loom->alias, index);
    g_autofree char *name = process->rank == NO_RANK ? g_strdup_printf("process %d", process->pid)
                                                     : g_strdup_printf("rank %d", process->rank);
    Container *container =
        schema_container(catalogue->schema, &(Container){.type = catalogue->process_type,
                                                         .parent = loom,
                                                         .alias = alias,
                                                         .name = name,
                                                         .host = loom->host});
    for (guint i = 0; i < process->files->len; i++)
        add_thread(replay, container, process->files->pdata[i],
                   &replay->tasks[(size_t)index * TASK_MODELS]);
}

void replay_init(Replay *replay, Catalogue *catalogue, guint number, int64_t *cpu_rows)
{
    const System *system = catalogue->system;
    const Loom *loom = system->looms->pdata[number];
    size_t threads = 0;
    for (guint i = 0; i < loom->processes->len; i++)
        threads += ((const Process *)loom->processes->pdata[i])->files->len;
    *replay = (Replay){.shown = catalogue->shown,
                       .catalogue = catalogue,
                       .loom = loom,
                       .run_writer = sorter_add_run_writer(system->conversion->records),
                       .threads = g_new(Thread, threads),
                       .tasks = g_new0(Tasks, (size_t)loom->processes->len * TASK_MODELS),
                       .mark_states = g_new0(Map, catalogue->first_counter - FIXED_CHANNELS)};
    g_autofree char *alias = g_strdup_printf("o%u", number);
    g_autofree char *host = g_strndup(loom->name, strcspn(loom->name, "."));
    Container *container =
        schema_container(catalogue->schema, &(Container){.type = catalogue->loom_type,
                                                         .parent = catalogue->root,
                                                         .alias = alias,
                                                         .name = loom->name,
                                                         .host = host});
    add_cpus(replay, container, number, cpu_rows);
    for (guint i = 0; i < loom->processes->len; i++)
        add_process(replay, container, i);
}

void replay_clear(Replay *replay)
{
    const Catalogue *catalogue = replay->catalogue;
    for (Thread *thread = replay->threads; thread < replay->threads + replay->thread_count;
         thread++) {
        for (unsigned channel = 0; channel < catalogue->channel_count; channel++)
            g_free(thread->slots[channel].below);
        for (ModelId model = 0; model < TASK_MODELS; model++)
            g_clear_pointer(&thread->bodies[model], g_array_unref);
        g_free(thread->slots);
        g_free(thread->layers);
        g_free(thread->drawn);
    }
    for (guint i = 0; i <= replay->loom->cpus->len; i++)
        g_free(replay->cpus[i].tracks);
    for (guint i = 0; i < replay->loom->processes->len * TASK_MODELS; i++)
        tasks_clear(&replay->tasks[i]);
    for (unsigned i = 0; i < catalogue->first_counter - FIXED_CHANNELS; i++)
        map_clear(&replay->mark_states[i], NULL);
    map_clear(&replay->by_tid, NULL);
    map_clear(&replay->unknown_events, NULL);
    g_free(replay->mark_states);
    g_free(replay->threads);
    g_free(replay->cpus);
    g_free(replay->tasks);
}
