/* The reader of Linux's trace.dat, as trace-cmd writes it. Each file is one shard.
 *
 * Names that begin with Dat decode the file: file.h has its metadata, page_reader.h loads a CPU's
 * pages, cursor.h decodes them, and merge.h orders the events of all CPUs. Names that begin with
 * Linux interpret the events: dispatch.c passes each to a handler, which updates the state in
 * interpreter.h. */
#include "read/reader.h"

#include "read/ftrace/consistency.h"
#include "read/ftrace/dispatch.h"
#include "read/ftrace/dump.h"
#include "read/ftrace/merge.h"

static ProbeScore probe(const uint8_t *head, size_t length)
{
    bool has_magic = length >= DAT_MAGIC_SIZE && memcmp(head, DAT_MAGIC, DAT_MAGIC_SIZE) == 0;
    return has_magic ? PROBE_CERTAIN : PROBE_NO;
}

#ifdef HAVE_TRACEEVENT

typedef struct {
    const ReadContext *context;
    GPtrArray *files; /* DatFiles; each is one shard */
    int64_t origin;
    LinuxTypes types;
    Container **hosts;       /* by file */
    uint32_t *first_streams; /* by file, for --dump */
} LinuxTrace;

static void add_info(Diagnostics *diag, const DatFile *file)
{
    g_autofree char *format = dat_file_format(file);
    diag_add_info(diag, "Format", "%s", format);
    if (file->host)
        diag_add_info(diag, "Kernel", "%s for %s, on %s", file->release, file->machine, file->host);
    for (guint i = 0; i < file->buffers->len; i++) {
        const DatBuffer *buffer = file->buffers->pdata[i];
        g_autofree char *name = text_clean(*buffer->name ? buffer->name : "top");
        g_autofree char *clock = text_clean(*buffer->clock ? buffer->clock : "not named");
        diag_add_info(diag, "Buffer", "%s, clock %s", name, clock);
    }
}

/* Fails for a trace without events. If damage is the cause, reading the whole file finds it, so
 * that the message can name it. */
static void refuse_empty(const ReadContext *context, DatFile *file)
{
    DatMerge merge;
    dat_merge_init(&merge, file, context->thread_pool, 0);
    while (dat_merge_next(&merge))
        continue;
    dat_merge_clear(&merge);
    const char *path = file->source.input->path;
    g_auto(GStrv) warnings = diag_warnings(context->diag);
    for (char **line = warnings; *line; line++)
        if (g_str_has_prefix(*line, path))
            diag_fail(context->diag, T2P_ERROR_FAILED, "%s, and no events are left", *line);
    diag_fail(context->diag, T2P_ERROR_FAILED, "%s: the trace has no events", path);
}

static void *open_trace(ReadContext *context, const GPtrArray *inputs, int64_t *first_time)
{
    Diagnostics *diag = context->diag;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)dat_file_free);
    *first_time = DAT_NEVER;
    for (guint i = 0; i < inputs->len; i++) {
        DatFile *file = dat_file_open(context, inputs->pdata[i]);
        g_ptr_array_add(files, file);
        if (diag_failed(diag))
            return NULL;
        int64_t first = dat_first_time(file);
        *first_time = MIN(*first_time, first);
    }
    if (*first_time == DAT_NEVER)
        refuse_empty(context, files->pdata[0]);
    else if (context->options->clock != T2P_CLOCK_RAW)
        dat_check_one_run(files, diag);
    if (diag_failed(diag))
        return NULL;
    for (guint i = 0; i < files->len; i++)
        add_info(diag, files->pdata[i]);
    LinuxTrace *trace = g_new(LinuxTrace, 1);
    *trace = (LinuxTrace){.context = context, .files = g_ptr_array_ref(files)};
    return trace;
}

static void list_shards(void *self, int64_t origin, ShardList *shards)
{
    LinuxTrace *trace = self;
    Schema *schema = trace->context->schema;
    trace->origin = origin;
    linux_types_declare(&trace->types, schema);
    trace->hosts = g_new(Container *, trace->files->len);
    for (guint i = 0; i < trace->files->len; i++) {
        const DatFile *file = trace->files->pdata[i];
        trace->hosts[i] = linux_add_host(&trace->types, schema, file, i, trace->files->len);
        shard_list_add(shards, file->source.size, 0);
    }
}

static int64_t read_shard(void *self, Shard *shard)
{
    const LinuxTrace *trace = self;
    return linux_interpret(trace->context, &trace->types, trace->files->pdata[shard->index],
                           trace->hosts[shard->index], trace->origin, shard);
}

static void list_raw_shards(void *self, int64_t origin, ShardList *shards)
{
    LinuxTrace *trace = self;
    trace->origin = origin;
    trace->first_streams = g_new(uint32_t, trace->files->len);
    for (guint i = 0; i < trace->files->len; i++) {
        const DatFile *file = trace->files->pdata[i];
        g_autofree char *prefix = trace->files->len > 1 ? g_strdup_printf("%u/", i) : g_strdup("");
        trace->first_streams[i] = dat_dump_add_streams(trace->context->raw, file, prefix);
        shard_list_add(shards, file->source.size, 0);
    }
}

static void read_raw_shard(void *self, size_t index, RunWriter *records)
{
    const LinuxTrace *trace = self;
    dat_dump_read(trace->context, trace->files->pdata[index], trace->first_streams[index],
                  trace->origin, records);
}

static void close_trace(void *self)
{
    LinuxTrace *trace = self;
    g_ptr_array_unref(trace->files);
    g_free(trace->hosts);
    g_free(trace->first_streams);
    g_free(trace);
}

#endif

const Reader ftrace_reader = {
    .name = "ftrace",
    .description = "Linux's trace.dat, versions 6 and 7",
    .names = {.members = "trace(-[^/ ]+)?\\.dat(\\.[0-9]+)?"},
    .probe = probe,
#ifdef HAVE_TRACEEVENT
    .renames = true,
    .open = open_trace,
    .list_shards = list_shards,
    .read_shard = read_shard,
    .list_raw_shards = list_raw_shards,
    .read_raw_shard = read_raw_shard,
    .close = close_trace,
#else
    .lacks = "libtraceevent",
#endif
};
