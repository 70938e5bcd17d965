#include "read/starpu/side/side.h"

#include <inttypes.h>

#include "read/starpu/side/format.h"

enum { FACT_BYTES_MAX = 256 * sizeof(Buffer) };

static const SideFormat tasks_file = {.name = "tasks.rec"};
static const SideFormat counts_file = {
    .name = "number_events.data",
    .header =
        "# The number of events of each code; starpu_fxt_number_events_to_names.py names them.\n"};

static const SideFormat *const formats[SIDE_FILES] = {
    [SIDE_STATES] = &states_format,     [SIDE_DAG] = &dag_format,
    [SIDE_DATA] = &data_format,         [SIDE_MESSAGES] = &messages_format,
    [SIDE_QUEUE] = &queue_format,       [SIDE_PAPI] = &papi_format,
    [SIDE_ACTIVITY] = &activity_format, [SIDE_DISTRIBUTION] = &distribution_format,
    [SIDE_PAGE] = &page_format,         [SIDE_TASKS] = &tasks_file,
    [SIDE_COUNTS] = &counts_file,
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
    uint32_t code;
    uint64_t count;
} Count;

struct SideFiles {
    T2pConversion *conversion;
    Output *outputs[SIDE_FILES];
    DeferredWriter *deferred_writers[SIDE_DEFERRED_WRITERS];
    Sorter *facts;
    GPtrArray *sides;
};

static bool choose_one(bool wanted[SIDE_FILES], const char *name, Diagnostics *diag)
{
    bool all = g_ascii_strcasecmp(name, "all") == 0;
    bool found = all || !*name;
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < SIDE_FILES; i++) {
        bool named = g_ascii_strcasecmp(name, formats[i]->name) == 0;
        wanted[i] |= named || (all && i != SIDE_COUNTS);
        found |= named;
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i]->name);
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

static void side_free(void *data)
{
    Side *side = data;
    if (side->counts)
        map_clear(side->counts, g_free);
    g_free(side->counts);
    g_free(side);
}

SideFiles *side_files_open(T2pConversion *conversion)
{
    const T2pOptions *options = conversion->options;
    bool wanted[SIDE_FILES] = {[SIDE_COUNTS] = options->starpu.number_events};
    g_auto(GStrv) names = g_strsplit(options->side_files ? options->side_files : "", ",", 0);
    for (char **name = names; *name; name++)
        if (!choose_one(wanted, g_strstrip(*name), conversion->diag))
            return NULL;

    g_autoptr(SideFiles) files = g_new0(SideFiles, 1);
    files->conversion = conversion;
    files->sides = g_ptr_array_new_with_free_func(side_free);
    files->facts = sorter_new(conversion->thread_pool, conversion->store, conversion->diag);
    for (int i = 0; i < SIDE_FILES; i++) {
        if (!wanted[i])
            continue;
        Output *output = files->outputs[i] =
            outputs_open(conversion->outputs, formats[i]->name, &signatures[i]);
        if (!output)
            return NULL;
        append_string(output, formats[i]->header);
        if (i < SIDE_DEFERRED_WRITERS)
            files->deferred_writers[i] =
                deferred_writer_new(conversion->thread_pool, conversion->store, output,
                                    formats[i]->format, formats[i]->entry_size);
    }
    return g_steal_pointer(&files);
}

void side_files_free(SideFiles *files)
{
    sorter_free(files->facts);
    for (int i = 0; i < SIDE_DEFERRED_WRITERS; i++)
        g_clear_pointer(&files->deferred_writers[i], deferred_writer_free);
    g_ptr_array_unref(files->sides);
    g_free(files);
}

Side *side_files_add(SideFiles *files, const SideContext *context)
{
    Side *side = g_new(Side, 1);
    *side = (Side){.shard = files->sides->len, .context = *context};
    g_ptr_array_add(files->sides, side);
    for (int i = 0; i < SIDE_DEFERRED_WRITERS; i++)
        if (files->deferred_writers[i])
            side->parts[i] = deferred_writer_add_part(files->deferred_writers[i], &side->context);
    if (files->outputs[SIDE_TASKS])
        side->facts = sorter_add_run_writer(files->facts);
    if (files->outputs[SIDE_COUNTS])
        side->counts = g_new0(Map, 1);
    return side;
}

void side_close(Side *side)
{
    for (int i = 0; i < SIDE_DEFERRED_WRITERS; i++)
        if (side->parts[i])
            deferred_part_close(side->parts[i]);
    if (side->facts)
        run_writer_close(side->facts);
}

void side_fact_bytes(Side *side, FactKind kind, uint64_t job, const void *data, size_t size)
{
    for (size_t done = 0; side->facts && done < size; done += FACT_BYTES_MAX) {
        size_t piece = MIN(size - done, FACT_BYTES_MAX);
        memcpy(side_fact(side, kind, job, (int64_t)piece, piece), (const char *)data + done, piece);
    }
}

static Count *count_of(Map *counts, uint32_t code)
{
    Count *count = map_get(counts, code);
    if (!count) {
        count = g_new(Count, 1);
        *count = (Count){.code = code, .count = 0};
        map_add(counts, code, count);
    }
    return count;
}

void side_count(Side *side, uint32_t code)
{
    count_of(side->counts, code)->count++;
}

static int count_compare(const void *a, const void *b)
{
    return (*(const Count *const *)a)->code < (*(const Count *const *)b)->code ? -1 : 1;
}

static void write_counts(const SideFiles *files)
{
    Map totals = {0};
    for (guint i = 0; i < files->sides->len; i++) {
        g_autoptr(GPtrArray) counts = map_values(((Side *)files->sides->pdata[i])->counts);
        for (guint j = 0; j < counts->len; j++) {
            const Count *count = counts->pdata[j];
            count_of(&totals, count->code)->count += count->count;
        }
    }
    g_autoptr(GPtrArray) counts = map_values(&totals);
    g_ptr_array_sort(counts, count_compare);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < counts->len; i++) {
        const Count *count = counts->pdata[i];
        g_string_append_printf(text, "0x%x\t%" PRIu64 "\n", count->code, count->count);
    }
    output_append(files->outputs[SIDE_COUNTS], text);
    map_clear(&totals, g_free);
}

static void write_tasks(void *data, Batch *batch)
{
    const SideFiles *files = data;
    tasks_format(files->sides, batch);
    output_write(files->outputs[SIDE_TASKS], batch->index, batch->text);
}

void side_files_finish(SideFiles *files)
{
    T2pConversion *conversion = files->conversion;
    uint64_t facts = sorter_finish(files->facts);
    if (!diag_check(conversion->diag))
        return;
    diag_step(conversion->diag, "side files", facts);
    sorter_read(files->facts, BATCHES_WHOLE_KEYS | BATCHES_LAST, write_tasks, files);
    if (files->outputs[SIDE_COUNTS])
        write_counts(files);
    for (int i = 0; i < SIDE_FILES; i++)
        if (files->outputs[i])
            append_string(files->outputs[i], formats[i]->footer);
}
