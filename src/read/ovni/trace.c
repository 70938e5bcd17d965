/* Builds an OvniTrace: groups the streams, prescans them, and sums up what they use. */
#include "read/ovni/trace.h"

#include "util/path.h"
#include "util/text.h"

static void file_free(void *data)
{
    ovni_stream_clear(&((OvniThreadFile *)data)->stream);
    g_free(data);
}

static void process_free(void *data)
{
    g_ptr_array_unref(((OvniProcess *)data)->files);
    g_free(((OvniProcess *)data)->directory);
    g_free(data);
}

static void loom_free(void *data)
{
    OvniLoom *loom = data;
    g_ptr_array_unref(loom->processes);
    g_array_unref(loom->cpus);
    g_free(loom->name);
    g_free(loom);
}

void ovni_trace_free(OvniTrace *trace)
{
    for (OvniMark *mark = trace->marks; mark < trace->marks + MARK_TYPES; mark++) {
        g_free(mark->title);
        g_clear_pointer(&mark->labels, g_hash_table_unref);
    }
    g_hash_table_unref(trace->known_looms);
    g_hash_table_unref(trace->known_processes);
    g_ptr_array_unref(trace->looms);
    g_ptr_array_unref(trace->files);
    g_ptr_array_unref(trace->counters);
    g_free(trace->library);
    g_free(trace->rules);
    g_free(trace);
}

static char *trace_directory(const Input *input)
{
    char *path = path_normalize(input->path, NULL);
    char *loom = g_strrstr(path, "/loom.");
    path[loom ? loom + 1 - path : 0] = '\0';
    return path;
}

OvniProcess *ovni_trace_process(OvniTrace *trace, const char *loom_name, int pid,
                                const Input *input)
{
    g_autofree char *name = text_clean(*loom_name ? loom_name : "unknown");
    g_autofree char *key = g_strdup_printf("%d %s", pid, name);
    OvniProcess *process = g_hash_table_lookup(trace->known_processes, key);
    if (process)
        return process;
    OvniLoom *loom = g_hash_table_lookup(trace->known_looms, name);
    if (!loom) {
        loom = g_new(OvniLoom, 1);
        *loom = (OvniLoom){.name = g_steal_pointer(&name),
                           .processes = g_ptr_array_new_with_free_func(process_free),
                           .cpus = g_array_new(FALSE, FALSE, sizeof(int)),
                           .input = input,
                           .first = INT64_MAX};
        g_hash_table_insert(trace->known_looms, loom->name, loom);
        g_ptr_array_add(trace->looms, loom);
    }
    process = g_new(OvniProcess, 1);
    *process = (OvniProcess){.loom = loom,
                             .pid = pid,
                             .rank = NO_RANK,
                             .files = g_ptr_array_new(),
                             .directory = trace_directory(input),
                             .finished = true,
                             .first = INT64_MAX};
    g_hash_table_insert(trace->known_processes, g_steal_pointer(&key), process);
    g_ptr_array_add(loom->processes, process);
    return process;
}

static void trace_add_stream(OvniTrace *trace, const Input *input)
{
    ReadContext *context = trace->context;
    OvniThreadFile *file = g_new0(OvniThreadFile, 1);
    ovni_stream_open(&file->stream, source_open(input, context->files, context->diag));
    if (!metadata_load(trace, file)) {
        Location location = input_location(input, NO_OFFSET);
        diag_add(context->diag, DIAG_NOTICE, &location,
                 "this stream is not a thread's, and is left out");
        file_free(file);
        return;
    }
    g_ptr_array_add(trace->files, file);
    g_ptr_array_add(file->process->files, file);
    trace->version = MAX(trace->version, file->version);
}

/* A stream whose name and metadata do not tell its version gets the version of the others. */
static void trace_add_inputs(OvniTrace *trace, const GPtrArray *inputs)
{
    Diagnostics *diag = trace->context->diag;
    for (guint i = 0; i < inputs->len && !diag_failed(diag); i++)
        if (!input_is_metadata(inputs->pdata[i]))
            trace_add_stream(trace, inputs->pdata[i]);
    ovni_check_missing_streams(inputs, diag);
    ovni_trace_check_layouts(trace);
    trace->version_known = trace->version != OVNI_VERSION_UNKNOWN;
    trace->version = trace->version_known ? trace->version : OVNI_VERSION_1_11;
    for (guint i = 0; i < trace->files->len; i++)
        ((OvniThreadFile *)trace->files->pdata[i])->version = trace->version;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int file_compare(const void *a, const void *b)
{
    return ORDER((*(const OvniThreadFile *const *)a)->tid,
                 (*(const OvniThreadFile *const *)b)->tid);
}

static int process_compare(const void *a, const void *b)
{
    const OvniProcess *left = *(const OvniProcess *const *)a;
    const OvniProcess *right = *(const OvniProcess *const *)b;
    int order = ORDER((unsigned)left->rank, (unsigned)right->rank);
    return order ? order : ORDER(left->pid, right->pid);
}

static int lowest_rank(const OvniLoom *loom)
{
    return ((const OvniProcess *)loom->processes->pdata[0])->rank;
}

static int loom_compare(const void *a, const void *b, void *ranked)
{
    const OvniLoom *left = *(const OvniLoom *const *)a;
    const OvniLoom *right = *(const OvniLoom *const *)b;
    int order = *(bool *)ranked ? ORDER(lowest_rank(left), lowest_rank(right)) : 0;
    return order ? order : strcmp(left->name, right->name);
}

static void process_sort(OvniProcess *process, Diagnostics *diag)
{
    g_ptr_array_sort(process->files, file_compare);
    for (guint i = 1; i < process->files->len; i++) {
        const OvniThreadFile *a = process->files->pdata[i - 1];
        const OvniThreadFile *b = process->files->pdata[i];
        if (a->tid == b->tid)
            diag_fail(diag, T2P_ERROR_FAILED,
                      "%s and %s are both thread %d of process %d; convert one run at a time",
                      a->stream.source.input->path, b->stream.source.input->path, a->tid,
                      process->pid);
    }
}

static void trace_sort(OvniTrace *trace)
{
    bool ranked = true;
    for (guint i = 0; i < trace->looms->len; i++) {
        OvniLoom *loom = trace->looms->pdata[i];
        g_ptr_array_sort(loom->processes, process_compare);
        ranked &= lowest_rank(loom) != NO_RANK;
        for (guint j = 0; j < loom->processes->len; j++)
            process_sort(loom->processes->pdata[j], trace->context->diag);
    }
    g_ptr_array_sort_with_data(trace->looms, loom_compare, &ranked);
}

static void prescan_file(void *data, size_t index)
{
    const OvniTrace *trace = data;
    ovni_stream_prescan(&((OvniThreadFile *)trace->files->pdata[index])->stream, trace->rules);
}

static void serialize_prescan(void *data, size_t index, Serializer *serializer)
{
    OvniStream *stream =
        &((OvniThreadFile *)((const OvniTrace *)data)->files->pdata[index])->stream;
    OvniStream own = *stream;
    SERIALIZE(serializer, *stream);
    stream->source = own.source;
    stream->extents = own.extents;
    serialize_array(serializer, stream->extents);
}

/* An MPI process scans the looms that it will interpret, so it finds them in its page cache. */
static void trace_prescan_files(OvniTrace *trace)
{
    for (guint i = 0; i < trace->looms->len; i++)
        ((OvniLoom *)trace->looms->pdata[i])->group = i + 1;
    g_autofree WorkItem *items = g_new(WorkItem, trace->files->len);
    for (guint i = 0; i < trace->files->len; i++) {
        const OvniThreadFile *file = trace->files->pdata[i];
        items[i] =
            (WorkItem){.cost = file->stream.source.size, .group = file->process->loom->group};
    }
    read_prescan(trace->context, &(Work){.items = items,
                                         .count = trace->files->len,
                                         .data = trace,
                                         .run = prescan_file,
                                         .serialize = serialize_prescan});
}

static void trace_add_usage(OvniTrace *trace, const OvniThreadFile *file, unsigned stated)
{
    const OvniStream *stream = &file->stream;
    OvniLoom *loom = file->process->loom;
    Location location = input_location(stream->source.input, NO_OFFSET);
    for (OvniModelId id = 0; id < MODELS; id++)
        if (stream->models & ~stated & 1U << id && !loom->lossy)
            diag_add(trace->context->diag, DIAG_WARNING, &location,
                     "it has events of the %s model, which no thread asks for", models[id].name);
    trace->models |= stream->models;
    trace->damaged |= stream->damaged;
    trace->has_flushes |= stream->flushes.count > 0;
    stalls_merge(&loom->flushes, &stream->flushes);
    loom->events += stream->count;
    for (unsigned type = 0; type < MARK_TYPES; type++)
        if (!trace->marks[type].title && (stream->marks[type] || trace->marks[type].defined))
            trace->marks[type].title = g_strdup_printf("Mark %u", type);
    while (trace->counters->len < stream->counters)
        g_ptr_array_add(trace->counters, g_strdup_printf("Counter %u", trace->counters->len));
    while (loom->cpus->len < stream->cpus)
        g_array_append_vals(loom->cpus, &(int){NO_CPU}, 1);
    if (stream->count > 0) {
        file->process->first = MIN(file->process->first, stream->first);
        file->process->last = MAX(file->process->last, stream->last);
        loom->first = MIN(loom->first, stream->first);
        loom->last = MAX(loom->last, stream->last);
    }
}

static void loom_complete_cpus(OvniLoom *loom, Diagnostics *diag)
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

static void trace_prescan(OvniTrace *trace)
{
    const T2pOptions *options = trace->context->options;
    Diagnostics *diag = trace->context->diag;
    trace->rules = rules_new(trace->version);
    trace_prescan_files(trace);
    for (guint i = 0; i < trace->looms->len; i++)
        loom_check_edges(trace->looms->pdata[i]);

    /* The emulators of these releases turned all models on if a thread named none. */
    bool all =
        options->all_models || (trace->models_unstated && trace->version >= OVNI_VERSION_1_5 &&
                                trace->version < OVNI_VERSION_1_11);
    for (OvniModelId id = 0; id < MODELS; id++)
        if (model_exists(id, trace->version) && (all || id == MODEL_OVNI))
            trace->models |= 1U << id;
    unsigned stated = trace->version < OVNI_VERSION_1_5 ? ~0U : trace->models;
    ovni_check_missing_parts(trace);
    for (guint i = 0; i < trace->files->len; i++)
        trace_add_usage(trace, trace->files->pdata[i], stated);
    for (guint i = 0; i < trace->looms->len; i++)
        loom_complete_cpus(trace->looms->pdata[i], diag);
}

static void trace_set_times(OvniTrace *trace)
{
    ovni_trace_apply_offsets(trace);
    ovni_trace_check_runs(trace);
    ovni_trace_align(trace);
    int64_t origin = INT64_MAX;
    for (guint i = 0; i < trace->looms->len; i++) {
        const OvniLoom *loom = trace->looms->pdata[i];
        if (loom->first <= loom->last)
            origin = MIN(origin, loom->first + loom->shift);
    }
    if (trace->files->len == 0)
        diag_fail(trace->context->diag, T2P_ERROR_FAILED,
                  "%s: the trace has metadata, but no readable stream of a thread",
                  trace->context->options->inputs[0]);
    if (origin == INT64_MAX)
        diag_fail(trace->context->diag, T2P_ERROR_FAILED,
                  "%s: no stream of the trace holds an event; a run that is killed loses up to "
                  "2 MiB of them for each thread",
                  trace->context->options->inputs[0]);
    trace->first_time = origin;
}

void ovni_trace_set_origin(OvniTrace *trace, int64_t origin)
{
    for (guint i = 0; i < trace->looms->len; i++) {
        OvniLoom *loom = trace->looms->pdata[i];
        loom->shift -= origin;
        if (loom->first <= loom->last)
            trace->duration = MAX(trace->duration, loom->last + loom->shift);
    }
}

OvniTrace *ovni_trace_new(ReadContext *context, const GPtrArray *inputs)
{
    g_autoptr(OvniTrace) trace = g_new(OvniTrace, 1);
    *trace = (OvniTrace){
        .context = context,
        .files = g_ptr_array_new_with_free_func(file_free),
        .looms = g_ptr_array_new_with_free_func(loom_free),
        .known_looms = g_hash_table_new(g_str_hash, g_str_equal),
        .known_processes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .counters = g_ptr_array_new_with_free_func(g_free),
    };
    trace_add_inputs(trace, inputs);
    trace_sort(trace);
    diag_step(context->diag, "scanning", inputs_size(inputs));
    trace_prescan(trace);
    trace_set_times(trace);
    return diag_failed(context->diag) ? NULL : g_steal_pointer(&trace);
}
