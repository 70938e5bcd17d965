#include "read/ovni/system.h"

#include "driver/shards.h"
#include "util/text.h"

static void file_free(void *data)
{
    obs_clear(&((ThreadFile *)data)->obs);
    g_free(data);
}

static void process_free(void *data)
{
    g_ptr_array_unref(((Process *)data)->files);
    g_free(((Process *)data)->directory);
    g_free(data);
}

static void loom_free(void *data)
{
    Loom *loom = data;
    g_ptr_array_unref(loom->processes);
    g_array_unref(loom->cpus);
    g_free(loom->name);
    g_free(loom);
}

void system_free(System *system)
{
    for (Mark *mark = system->marks; mark < system->marks + MARK_TYPES; mark++) {
        g_free(mark->title);
        g_clear_pointer(&mark->labels, g_hash_table_unref);
    }
    g_hash_table_unref(system->known_looms);
    g_hash_table_unref(system->known_processes);
    g_ptr_array_unref(system->looms);
    g_ptr_array_unref(system->files);
    g_ptr_array_unref(system->counters);
    g_free(system->library);
    g_free(system->rules);
    g_free(system);
}

static char *trace_directory(const Input *input)
{
    char *path = g_canonicalize_filename(input->path, NULL);
    char *loom = g_strrstr(path, "/loom.");
    path[loom ? loom + 1 - path : 0] = '\0';
    return path;
}

Process *system_process(System *system, const char *loom_name, int pid, const Input *input)
{
    g_autofree char *name = text_clean(*loom_name ? loom_name : "unknown");
    g_autofree char *key = g_strdup_printf("%d %s", pid, name);
    Process *process = g_hash_table_lookup(system->known_processes, key);
    if (process)
        return process;
    Loom *loom = g_hash_table_lookup(system->known_looms, name);
    if (!loom) {
        loom = g_new(Loom, 1);
        *loom = (Loom){.name = g_steal_pointer(&name),
                       .processes = g_ptr_array_new_with_free_func(process_free),
                       .cpus = g_array_new(FALSE, FALSE, sizeof(int)),
                       .input = input,
                       .first = INT64_MAX};
        g_hash_table_insert(system->known_looms, loom->name, loom);
        g_ptr_array_add(system->looms, loom);
    }
    process = g_new(Process, 1);
    *process = (Process){.loom = loom,
                         .pid = pid,
                         .rank = NO_RANK,
                         .files = g_ptr_array_new(),
                         .directory = trace_directory(input),
                         .finished = true,
                         .first = INT64_MAX};
    g_hash_table_insert(system->known_processes, g_steal_pointer(&key), process);
    g_ptr_array_add(loom->processes, process);
    return process;
}

static void system_add_stream(System *system, const Input *input)
{
    T2pConversion *conversion = system->conversion;
    ThreadFile *file = g_new0(ThreadFile, 1);
    obs_open(&file->obs, source_open(input, conversion->files, conversion->diag));
    if (!metadata_load(system, file)) {
        Location location = input_location(input, NO_OFFSET);
        diag_add(conversion->diag, DIAG_NOTICE, &location,
                 "this stream is not a thread's, and is left out");
        file_free(file);
        return;
    }
    g_ptr_array_add(system->files, file);
    g_ptr_array_add(file->process->files, file);
    system->era = MAX(system->era, file->era);
}

/* A stream whose name and metadata leave its release open is of the same as the others. */
static void system_add_inputs(System *system, const GPtrArray *inputs)
{
    Diagnostics *diag = system->conversion->diag;
    for (guint i = 0; i < inputs->len && !diag_failed(diag); i++)
        if (!input_is_metadata(inputs->pdata[i]))
            system_add_stream(system, inputs->pdata[i]);
    members_check_streams(inputs, diag);
    system_check_layouts(system);
    system->era_known = system->era != ERA_UNKNOWN;
    system->era = system->era_known ? system->era : ERA_1_11;
    for (guint i = 0; i < system->files->len; i++)
        ((ThreadFile *)system->files->pdata[i])->era = system->era;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int file_compare(const void *a, const void *b)
{
    return ORDER((*(const ThreadFile *const *)a)->tid, (*(const ThreadFile *const *)b)->tid);
}

static int process_compare(const void *a, const void *b)
{
    const Process *left = *(const Process *const *)a;
    const Process *right = *(const Process *const *)b;
    int order = ORDER((unsigned)left->rank, (unsigned)right->rank);
    return order ? order : ORDER(left->pid, right->pid);
}

static int lowest_rank(const Loom *loom)
{
    return ((const Process *)loom->processes->pdata[0])->rank;
}

static int loom_compare(const void *a, const void *b, void *ranked)
{
    const Loom *left = *(const Loom *const *)a;
    const Loom *right = *(const Loom *const *)b;
    int order = *(bool *)ranked ? ORDER(lowest_rank(left), lowest_rank(right)) : 0;
    return order ? order : strcmp(left->name, right->name);
}

static void process_sort(Process *process, Diagnostics *diag)
{
    g_ptr_array_sort(process->files, file_compare);
    for (guint i = 1; i < process->files->len; i++) {
        const ThreadFile *a = process->files->pdata[i - 1];
        const ThreadFile *b = process->files->pdata[i];
        if (a->tid == b->tid)
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s and %s are both thread %d of process %d; convert one run at a time",
                      a->obs.source.input->path, b->obs.source.input->path, a->tid, process->pid);
    }
}

static void system_sort(System *system)
{
    bool ranked = true;
    for (guint i = 0; i < system->looms->len; i++) {
        Loom *loom = system->looms->pdata[i];
        g_ptr_array_sort(loom->processes, process_compare);
        ranked &= lowest_rank(loom) != NO_RANK;
        for (guint j = 0; j < loom->processes->len; j++)
            process_sort(loom->processes->pdata[j], system->conversion->diag);
    }
    g_ptr_array_sort_with_data(system->looms, loom_compare, &ranked);
}

static void scan_file(void *data, size_t index)
{
    const System *system = data;
    obs_scan(&((ThreadFile *)system->files->pdata[index])->obs, system->rules);
}

static void serialize_scan(void *data, size_t index, Serializer *serializer)
{
    Obs *obs = &((ThreadFile *)((const System *)data)->files->pdata[index])->obs;
    Obs own = *obs;
    SERIALIZE(serializer, *obs);
    obs->source = own.source;
    obs->extents = own.extents;
    serialize_array(serializer, obs->extents);
}

static uint64_t cost_of_loom(void *data, size_t index)
{
    const Loom *loom = ((const System *)data)->looms->pdata[index];
    uint64_t size = 0;
    for (guint i = 0; i < loom->processes->len; i++) {
        const GPtrArray *files = ((const Process *)loom->processes->pdata[i])->files;
        for (guint j = 0; j < files->len; j++)
            size += ((const ThreadFile *)files->pdata[j])->obs.source.size;
    }
    return size;
}

/* A process scans the streams of the looms that it will replay. */
static void system_scan_files(System *system)
{
    g_autofree unsigned *of_loom =
        shards_assign(system->conversion->comm,
                      &(Shards){.count = system->looms->len, .data = system, .cost = cost_of_loom});
    for (guint i = 0; i < system->looms->len; i++)
        ((Loom *)system->looms->pdata[i])->owner = of_loom[i];
    g_autofree unsigned *owners = g_new(unsigned, system->files->len);
    for (guint i = 0; i < system->files->len; i++)
        owners[i] = ((const ThreadFile *)system->files->pdata[i])->process->loom->owner;
    shards_run_assigned(system->conversion,
                        &(Shards){.count = system->files->len,
                                  .data = system,
                                  .run = scan_file,
                                  .serialize = serialize_scan},
                        owners);
}

static void system_take_needs(System *system, const ThreadFile *file, unsigned stated)
{
    const Obs *obs = &file->obs;
    Loom *loom = file->process->loom;
    Location location = input_location(obs->source.input, NO_OFFSET);
    for (ModelId id = 0; id < MODELS; id++)
        if (obs->models & ~stated & 1U << id && !loom->lossy)
            diag_add(system->conversion->diag, DIAG_WARNING, &location,
                     "it has events of the %s model, which no thread asks for", models[id].name);
    system->models |= obs->models;
    system->damaged |= obs->damaged;
    stalls_merge(&system->flushes, &obs->flushes);
    for (unsigned type = 0; type < MARK_TYPES; type++)
        if (!system->marks[type].title && (obs->marks[type] || system->marks[type].defined))
            system->marks[type].title = g_strdup_printf("Mark %u", type);
    while (system->counters->len < obs->counters)
        g_ptr_array_add(system->counters, g_strdup_printf("Counter %u", system->counters->len));
    while (loom->cpus->len < obs->cpus)
        g_array_append_vals(loom->cpus, &(int){NO_CPU}, 1);
    if (obs->count > 0) {
        file->process->first = MIN(file->process->first, obs->first);
        file->process->last = MAX(file->process->last, obs->last);
        loom->first = MIN(loom->first, obs->first);
        loom->last = MAX(loom->last, obs->last);
    }
    diag_count_events(system->conversion->diag, obs->count);
}

static void loom_complete_cpus(Loom *loom, Diagnostics *diag)
{
    unsigned missing = 0;
    for (guint i = 0; i < loom->cpus->len; i++) {
        int *id = &g_array_index(loom->cpus, int, i);
        missing += *id == NO_CPU;
        *id = *id == NO_CPU ? (int)i : *id;
    }
    Location location = input_location(loom->input, NO_OFFSET);
    if (missing > 0)
        diag_add(diag, DIAG_WARNING, &location,
                 "the list of CPUs of loom %s lacks %u, which are named by their index", loom->name,
                 missing);
}

static void system_scan(System *system)
{
    const T2pOptions *options = system->conversion->options;
    Diagnostics *diag = system->conversion->diag;
    system->rules = rules_new(system->era);
    system_scan_files(system);
    for (guint i = 0; i < system->looms->len; i++)
        loom_check_edges(system->looms->pdata[i]);

    /* The emulators of these releases turned all models on if a thread named none. */
    bool all = options->all_models ||
               (system->models_unstated && system->era >= ERA_1_5 && system->era < ERA_1_11);
    for (ModelId id = 0; id < MODELS; id++)
        if (model_exists(id, system->era) && (all || id == MODEL_OVNI))
            system->models |= 1U << id;
    unsigned stated = system->era < ERA_1_5 ? ~0U : system->models;
    members_check_files(system);
    for (guint i = 0; i < system->files->len; i++)
        system_take_needs(system, system->files->pdata[i], stated);
    for (guint i = 0; i < system->looms->len; i++)
        loom_complete_cpus(system->looms->pdata[i], diag);
}

static bool system_set_times(System *system)
{
    system_apply_offsets(system);
    system_check_runs(system);
    system_align(system);
    int64_t origin = INT64_MAX;
    for (guint i = 0; i < system->looms->len; i++) {
        const Loom *loom = system->looms->pdata[i];
        if (loom->first <= loom->last)
            origin = MIN(origin, loom->first + loom->shift);
    }
    if (system->files->len == 0)
        diag_fail(system->conversion->diag, T2P_ERROR_FAILED,
                  "%s: the trace has metadata, but no readable stream of a thread",
                  system->conversion->options->inputs[0]);
    if (origin == INT64_MAX)
        diag_fail(system->conversion->diag, T2P_ERROR_FAILED,
                  "%s: no stream of the trace holds an event; a run that is killed loses up to "
                  "2 MiB of them for each thread",
                  system->conversion->options->inputs[0]);
    if (!conversion_set_origin(system->conversion, &origin))
        return false;
    for (guint i = 0; i < system->looms->len; i++) {
        Loom *loom = system->looms->pdata[i];
        loom->shift -= origin;
        if (loom->first <= loom->last)
            system->duration = MAX(system->duration, loom->last + loom->shift);
    }
    return true;
}

System *system_new(T2pConversion *conversion, const GPtrArray *inputs)
{
    g_autoptr(System) system = g_new(System, 1);
    *system = (System){
        .conversion = conversion,
        .files = g_ptr_array_new_with_free_func(file_free),
        .looms = g_ptr_array_new_with_free_func(loom_free),
        .known_looms = g_hash_table_new(g_str_hash, g_str_equal),
        .known_processes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counters = g_ptr_array_new_with_free_func(g_free),
    };
    system_add_inputs(system, inputs);
    system_sort(system);
    diag_step(conversion->diag, "scanning", inputs_size(inputs));
    system_scan(system);
    return system_set_times(system) ? g_steal_pointer(&system) : NULL;
}
