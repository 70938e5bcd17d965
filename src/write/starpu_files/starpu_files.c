/* The files that starpu_fxt_tool writes beside its trace. They are made from the side tables of
 * model/starpu_tables.h, and not from the records. Most are written while the input is read. In
 * each file the ranks follow one another, as StarPU's scripts expect. */
#include <inttypes.h>

#include "write/starpu_files/format.h"
#include "write/writer.h"

#define COUNTS_HEADER \
    "# The number of events of each code; starpu_fxt_number_events_to_names.py names them.\n"

static const StarpuSideFormat *const formats[SIDE_ENTRY_TABLES] = {
    [SIDE_STATES] = &states_format,     [SIDE_DAG] = &dag_format,
    [SIDE_DATA] = &data_format,         [SIDE_MESSAGES] = &messages_format,
    [SIDE_QUEUE] = &queue_format,       [SIDE_PAPI] = &papi_format,
    [SIDE_ACTIVITY] = &activity_format, [SIDE_DISTRIBUTION] = &distribution_format,
    [SIDE_PAGE] = &page_format,
};

#define SIGNATURE(start) \
    { \
        .description = "a StarPU side file", .pattern = (start) \
    }
#define REC_COMMENTS "(?:\\s|[#%].*)*+"

/* How each file begins, whether this program or starpu_fxt_tool wrote it. */
static const Signature signatures[SIDE_FILES] = {
    [SIDE_STATES] = SIGNATURE("# Changes of state|#\n# E: |" REC_COMMENTS "E: "),
    [SIDE_DAG] = SIGNATURE("digraph G \\{\\s+color=white"),
    [SIDE_DATA] = SIGNATURE(REC_COMMENTS "Handle: "),
    [SIDE_MESSAGES] = SIGNATURE(REC_COMMENTS "Src: "),
    [SIDE_QUEUE] = SIGNATURE(REC_COMMENTS "Type: (push|pop)"),
    [SIDE_PAPI] = SIGNATURE(REC_COMMENTS "JobId: "),
    [SIDE_ACTIVITY] = SIGNATURE("(name|cnt_\\w+|set_profiling|-?\\d+)\t-?\\d"),
    [SIDE_DISTRIBUTION] = SIGNATURE("[^\t\n]*\t[-\\d_]+\t\\d+\t[[:xdigit:]]+\t"),
    [SIDE_PAGE] = SIGNATURE(
        "<!DOCTYPE html>\n<html lang=(.*<title>StarPU run<|'fr'>\n\t<head>\n.*\n.*jquery-ui)"),
    [SIDE_TASKS] = SIGNATURE(REC_COMMENTS "(?:(?!JobId)\\w+: .*\n)*+JobId: "),
    [SIDE_COUNTS] = SIGNATURE("#.*number_events|(?:#.*\n)*+0x[[:xdigit:]]+\t"),
};

typedef struct {
    WriteContext context;
    SideTable tables[SIDE_FILES]; /* one that is not wanted has no name */
    Output *outputs[SIDE_FILES];
} StarpuFiles;

static bool choose_one(bool wanted[SIDE_FILES], const char *name, Diagnostics *diag)
{
    bool all = g_ascii_strcasecmp(name, "all") == 0;
    bool found = all || !*name;
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SIDE_FILES; i++) {
        bool named = g_ascii_strcasecmp(name, starpu_table_names[i]) == 0;
        wanted[i] |= named || (all && i != SIDE_COUNTS);
        found |= named;
        g_string_append_printf(known, "%s%s", i ? ", " : "", starpu_table_names[i]);
    }
    if (!found)
        diag_fail(diag, T2P_ERROR_USAGE, "unknown side file \"%s\"; there are %s", name,
                  known->str);
    return found;
}

static void append_string(Output *output, const char *string)
{
    g_autoptr(GString) text = g_string_new(string);
    output_append(output, text);
}

static bool starpu_files_requested(const T2pOptions *options)
{
    return options->side_files || options->starpu.number_events;
}

static void starpu_files_free(void *self)
{
    StarpuFiles *files = self;
    for (int i = 0; i < SIDE_FILES; i++) {
        g_clear_pointer(&files->tables[i].entries, deferred_writer_free);
        g_clear_pointer(&files->tables[i].records, sorter_free);
    }
    g_free(files);
}

static void write_piece(void *output, size_t number, const GString *text)
{
    output_write(output, number, text);
}

static bool open_table(StarpuFiles *files, StarpuSideFile file)
{
    const WriteContext *context = &files->context;
    SideTable *table = &files->tables[file];
    table->name = starpu_table_names[file];
    if (context->options->side_files)
        table->missing = "side files are made from StarPU traces, and this is none";
    /* --number-events alone is ignored for other formats, so that file is not opened yet. */
    if (file != SIDE_COUNTS) {
        files->outputs[file] = outputs_open(context->outputs, table->name, &signatures[file]);
        if (!files->outputs[file])
            return false;
    }
    if (file >= SIDE_ENTRY_TABLES) {
        table->records = sorter_new(context->thread_pool, context->store, context->diag);
        return true;
    }
    append_string(files->outputs[file], formats[file]->header);
    table->entries = deferred_writer_new(context->thread_pool, context->store,
                                         &(DeferredTarget){.entry_size = formats[file]->entry_size,
                                                           .format = formats[file]->format,
                                                           .write = write_piece,
                                                           .output = files->outputs[file]});
    return true;
}

static void *starpu_files_open(const WriteContext *context, const char *path G_GNUC_UNUSED)
{
    const T2pOptions *options = context->options;
    bool wanted[SIDE_FILES] = {[SIDE_COUNTS] = options->starpu.number_events};
    g_auto(GStrv) names = g_strsplit(options->side_files ? options->side_files : "", ",", 0);
    for (char **name = names; *name; name++)
        if (!choose_one(wanted, g_strstrip(*name), context->diag))
            return NULL;

    StarpuFiles *files = g_new0(StarpuFiles, 1);
    files->context = *context;
    for (StarpuSideFile file = 0; file < SIDE_FILES; file++) {
        if (wanted[file] && !open_table(files, file)) {
            starpu_files_free(files);
            return NULL;
        }
    }
    for (StarpuSideFile file = 0; file < SIDE_FILES; file++)
        if (wanted[file])
            g_ptr_array_add(context->side_tables, &files->tables[file]);
    return files;
}

/* All entries have been added by now, so their files lack only the footers. */
static void starpu_files_begin(void *self, const Schema *schema G_GNUC_UNUSED)
{
    const StarpuFiles *files = self;
    thread_pool_wait(files->context.thread_pool);
    for (StarpuSideFile file = 0; file < SIDE_ENTRY_TABLES; file++)
        if (files->outputs[file])
            append_string(files->outputs[file], formats[file]->footer);
}

static void write_tasks(void *self, SortedBatch *batch)
{
    const StarpuFiles *files = self;
    tasks_format(files->tables[SIDE_TASKS].context, batch);
    output_write(files->outputs[SIDE_TASKS], batch->index, batch->text);
}

/* Adds up the shards' counts of each code. */
static void format_counts(void *text, SortedBatch *batch)
{
    int64_t total = 0;
    for (size_t i = 0; i < batch->count; i++) {
        int64_t code = batch->records[i]->key;
        total += batch->records[i]->number;
        if (i + 1 == batch->count || batch->records[i + 1]->key != code) {
            g_string_append_printf(text, "0x%" PRIx64 "\t%" PRId64 "\n", (uint64_t)code, total);
            total = 0;
        }
    }
}

static void starpu_files_end(void *self)
{
    StarpuFiles *files = self;
    const SideTable *tasks = &files->tables[SIDE_TASKS];
    const SideTable *counts = &files->tables[SIDE_COUNTS];
    if (diag_failed(files->context.diag))
        return;
    if (tasks->claimed) {
        diag_step(files->context.diag, "side files", sorter_finish(tasks->records));
        sorter_read(tasks->records, BATCHES_WHOLE_KEYS | BATCHES_LAST, write_tasks, files);
    }
    if (counts->claimed) {
        g_autoptr(GString) text = g_string_new(COUNTS_HEADER);
        diag_step(files->context.diag, "side files", sorter_finish(counts->records));
        sorter_read(counts->records, BATCHES_SERIAL | BATCHES_WHOLE_KEYS | BATCHES_LAST,
                    format_counts, text);
        outputs_save(files->context.outputs, counts->name, &signatures[SIDE_COUNTS], text);
    }
}

static const FormatOption starpu_files_options[] = {
    {STARPU_SWITCH("number-events", number_events, "Write number_events.data")},
    {STARPU_SWITCH("no-acquire", no_acquire, "dag.dot: leave out data acquisitions")},
    {STARPU_SWITCH("internal", internal, "dag.dot: show StarPU's internal tasks")},
    {STARPU_SWITCH("label-deps", label_deps, "dag.dot: label the edges")},
    {STARPU_SWITCH("show-workers", show_workers, "dag.dot: colour tasks by worker, with a legend")},
    {STARPU_SWITCH("iter-clusters", iter_clusters, "dag.dot: group tasks by iteration")},
    {.spelling = {.name = NULL}},
};

const Writer starpu_files_writer = {
    .requested = starpu_files_requested,
    .options = starpu_files_options,
    .needs = NEEDS_ONE_PROCESS | NEEDS_ALL_RECORDS,
    .is_extra = true,
    .open = starpu_files_open,
    .begin = starpu_files_begin,
    .end = starpu_files_end,
    .free = starpu_files_free,
};
