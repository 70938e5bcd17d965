/* A record keeps the innermost function as its value, and the context and metric as its number. */
#include "read/hpctoolkit/dump.h"

#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/rows.h"

typedef struct {
    const HpcSurvey *survey;
    const HpcLine *line;
    uint32_t stream;
    RunWriter *run_writer;
} Listing;

static void gather(void *data, size_t index)
{
    const Listing *listing = (const Listing *)data + index;
    const T2pConversion *conversion = listing->survey->conversion;
    const Type *type = hpc_rows_state_type(conversion->schema);
    HpcPaths paths = hpc_paths_open(listing->line, conversion->options->depth);
    HpcSamples samples;
    hpc_samples_open(&samples, listing->line, listing->survey->origin);
    while (hpc_samples_read(&samples)) {
        for (const HpcSample *sample = samples.next; sample < samples.end; sample++) {
            uint32_t frame = hpc_paths_frame(&paths, &samples, sample->context);
            uint32_t name = g_array_index(paths.tree->frames, HpcFrame, frame).name;
            run_writer_append(listing->run_writer, 0, sample->time, RECORD_RAW, listing->stream,
                              name ? hpc_tree_value(paths.tree, name, conversion->schema, type) : 0,
                              (int64_t)((uint64_t)sample->metric << 32 | sample->context));
        }
    }
    hpc_samples_close(&samples);
    hpc_paths_close(&paths);
    run_writer_close(listing->run_writer);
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

void hpc_dump_samples(const HpcSurvey *survey, Dump *dump)
{
    T2pConversion *conversion = survey->conversion;
    g_autofree Listing *listings = g_new(Listing, survey->lines->len);
    size_t count = 0;
    for (guint i = 0; i < survey->lines->len; i++) {
        const HpcLine *line = survey->lines->pdata[i];
        if (!dump_wants_thread(dump, line->parts[HPC_THREAD]))
            continue;
        DumpFormat format =
            line->record_size > HPC_RECORD_SIZE ? format_data_centric : format_plain;
        dump_comment(dump, "stream %s: HPCToolkit, on %s", line->name, line->node);
        listings[count++] =
            (Listing){.survey = survey,
                      .line = line,
                      .stream = dump_add_stream(dump, line->name, format, conversion->schema),
                      .run_writer = sorter_add_run_writer(conversion->records)};
    }
    parallel_for(conversion->thread_pool, count, gather, listings);
}
