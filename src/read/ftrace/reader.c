/* Linux's trace.dat, as trace-cmd writes it. Each file is a shard. */
#include "read/reader.h"

#include "read/ftrace/dump.h"
#include "read/ftrace/interpret.h"
#include "read/ftrace/merge.h"
#include "read/ftrace/runs.h"

static bool recognises(const uint8_t *head, size_t length)
{
    return length >= DAT_MAGIC_SIZE && memcmp(head, "\027\010Dtracing", DAT_MAGIC_SIZE) == 0;
}

#ifdef HAVE_TRACEEVENT

static void tell_facts(Diagnostics *diag, const DatFile *file)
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

/* Damage, if there is any, is the cause to name. A full walk finds it. */
static void refuse_empty(T2pConversion *conversion, DatFile *file)
{
    DatMerge merge;
    dat_merge_init(&merge, file, conversion->thread_pool, 0);
    while (dat_merge_next(&merge))
        continue;
    dat_merge_clear(&merge);
    const char *path = file->source.input->path;
    g_auto(GStrv) warnings = diag_warnings(conversion->diag);
    for (char **line = warnings; *line; line++)
        if (g_str_has_prefix(*line, path))
            diag_fail(conversion->diag, T2P_ERROR_FAILED, "%s, and no events are left", *line);
    diag_fail(conversion->diag, T2P_ERROR_FAILED, "%s: the trace has no events", path);
}

/* The DatFiles, or NULL if there is nothing to do. */
static GPtrArray *open_files(T2pConversion *conversion, const GPtrArray *inputs, int64_t *origin)
{
    Diagnostics *diag = conversion->diag;
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)dat_file_free);
    *origin = DAT_NEVER;
    for (guint i = 0; i < inputs->len; i++) {
        DatFile *file = dat_file_open(conversion, inputs->pdata[i]);
        g_ptr_array_add(files, file);
        if (diag_failed(diag))
            return NULL;
        int64_t first = dat_first_time(file);
        *origin = MIN(*origin, first);
    }
    if (*origin == DAT_NEVER) {
        refuse_empty(conversion, files->pdata[0]);
        return NULL;
    }
    if (conversion->options->clock != T2P_CLOCK_RAW)
        dat_check_one_run(files, diag);
    if (!conversion_set_origin(conversion, origin))
        return NULL;
    for (guint i = 0; i < files->len; i++)
        tell_facts(diag, files->pdata[i]);
    diag_step(diag, "reading", inputs_size(inputs));
    return g_steal_pointer(&files);
}

static void read_inputs(T2pConversion *conversion, const GPtrArray *inputs)
{
    int64_t origin;
    g_autoptr(GPtrArray) files = open_files(conversion, inputs, &origin);
    if (files)
        linux_interpret(conversion, files, origin);
}

static void dump_inputs(T2pConversion *conversion, const GPtrArray *inputs, Dump *dump)
{
    int64_t origin;
    GPtrArray *files = open_files(conversion, inputs, &origin);
    if (!files)
        return;
    dump_keep(dump, files, (GDestroyNotify)g_ptr_array_unref);
    dat_dump(conversion, files, origin, dump);
}

#endif

const Reader ftrace_reader = {
    .name = "ftrace",
    .description = "Linux's trace.dat, versions 6 and 7",
    .recognises = recognises,
    .names = {.members = "trace(-[^/ ]+)?\\.dat(\\.[0-9]+)?"},
#ifdef HAVE_TRACEEVENT
    .read = read_inputs,
    .dump = dump_inputs,
    .renames = true,
#else
    .lacks = "libtraceevent",
#endif
};
