/* The raw record of a sample has the innermost function as its value, and the context and the
 * metric as its number. */
#include "read/hpctoolkit/dump.h"

#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/profile_dump.h"
#include "read/hpctoolkit/rows.h"

/* A shard lists either a line or a file; the other member is NULL. */
typedef struct {
    const HpcLine *line;
    const HpcFile *file;
    uint32_t stream;
} HpcDumpShard;

struct HpcDump {
    const HpcPrescan *prescan;
    GArray *shards; /* HpcDumpShards */
};

static void dump_samples(const HpcPrescan *prescan, const HpcDumpShard *shard, RunWriter *records)
{
    const ReadContext *context = prescan->context;
    const Type *type = hpc_rows_state_type(context->schema);
    HpcPaths paths = hpc_paths_open(shard->line, context->options->depth);
    HpcSamples samples;
    hpc_samples_open(&samples, shard->line, prescan->origin);
    while (hpc_samples_read(&samples)) {
        for (const HpcSample *sample = samples.next; sample < samples.end; sample++) {
            uint32_t frame = hpc_paths_frame(&paths, &samples, sample->context);
            uint32_t name = g_array_index(paths.tree->frames, HpcFrame, frame).name;
            run_writer_append(records, 0, sample->time, RECORD_RAW, shard->stream,
                              name ? hpc_tree_value(paths.tree, name, context->schema, type) : 0,
                              (int64_t)((uint64_t)sample->metric << 32 | sample->context));
        }
    }
    diag_count_events(context->diag, samples.records);
    hpc_samples_close(&samples);
    hpc_paths_close(&paths);
}

static void format_sample(const void *data, const Record *record, GString *out, bool metric)
{
    const Value *value = ((const Schema *)data)->values->pdata[record->value & VALUE_INDEX];
    const char *name = value ? value->name : "";
    char *p = text_reserve(out, 4 * (size_t)NUMBER_ROOM + strlen(name));
    p = put_unsigned(put_string(p, "sample\tcontext="), (uint32_t)record->number);
    if (metric)
        p = put_unsigned(put_string(p, "\tmetric="), (uint64_t)record->number >> 32);
    text_commit(out, put_string(put_string(p, "\tfunction="), name));
}

static void format_plain(const void *data, const Record *record, GString *out)
{
    format_sample(data, record, out, false);
}

static void format_data_centric(const void *data, const Record *record, GString *out)
{
    format_sample(data, record, out, true);
}

static void add_files(HpcDump *dump, const GPtrArray *files, ShardList *shards)
{
    RawStreams *raw = dump->prescan->context->raw;
    for (guint i = 0; i < files->len; i++) {
        const HpcFile *file = files->pdata[i];
        g_autofree char *base = g_path_get_basename(file->source.input->path);
        g_autofree char *name = text_clean(base);
        HpcDumpShard shard = {.file = file,
                              .stream = raw_streams_add(raw, name, hpc_profile_dump_format, NULL)};
        g_array_append_val(dump->shards, shard);
        shard_list_add(shards, file->source.size, 0);
    }
}

static void add_line(HpcDump *dump, const HpcLine *line, ShardList *shards)
{
    const ReadContext *context = dump->prescan->context;
    if (!row_filter_keeps_thread(context->options, line->parts[HPC_THREAD]))
        return;
    RawFormat format = line->record_size > HPC_RECORD_SIZE ? format_data_centric : format_plain;
    raw_streams_comment(context->raw, "stream %s: HPCToolkit, on %s", line->name, line->node);
    HpcDumpShard shard = {
        .line = line, .stream = raw_streams_add(context->raw, line->name, format, context->schema)};
    g_array_append_val(dump->shards, shard);
    shard_list_add(shards, hpc_line_size(line), 0);
}

HpcDump *hpc_dump_new(const HpcPrescan *prescan, ShardList *shards)
{
    HpcDump *dump = g_new(HpcDump, 1);
    *dump =
        (HpcDump){.prescan = prescan, .shards = g_array_new(FALSE, FALSE, sizeof(HpcDumpShard))};
    for (guint i = 0; i < prescan->empty->len; i++) {
        const HpcDirectory *directory = ((const HpcRun *)prescan->empty->pdata[i])->directory;
        add_files(dump, directory->files[HPC_PROFILE], shards);
        add_files(dump, directory->files[HPC_METRICS], shards);
    }
    for (guint i = 0; i < prescan->lines->len; i++)
        add_line(dump, prescan->lines->pdata[i], shards);
    return dump;
}

void hpc_dump_free(HpcDump *dump)
{
    g_array_unref(dump->shards);
    g_free(dump);
}

void hpc_dump_read(const HpcDump *dump, size_t index, RunWriter *records)
{
    const HpcDumpShard *shard = &g_array_index(dump->shards, HpcDumpShard, index);
    if (shard->line)
        dump_samples(dump->prescan, shard, records);
    else
        hpc_profile_dump(shard->file, shard->stream, records);
}
