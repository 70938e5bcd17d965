#include "read/hpctoolkit/samples.h"

enum {
    DISORDER_MAX = 1024, /* how many records late a sample may be written */
    READ_RECORDS = 2048
};

void hpc_samples_open(HpcSamples *samples, const HpcLine *line, int64_t origin)
{
    uint64_t max = MIN((line->end - line->start) / line->record_size, DISORDER_MAX + READ_RECORDS);
    HpcSample *window = g_new(HpcSample, max + 1);
    *samples = (HpcSamples){.next = window,
                            .end = window,
                            .line = line,
                            .origin = origin,
                            .location = input_location(line->source->input, (int64_t)line->start),
                            .at = line->start,
                            .window = window,
                            .latest = INT64_MIN};
}

void hpc_samples_close(HpcSamples *samples)
{
    g_free(samples->window);
}

/* `index` counts from the first of the records that were read last. */
static void report_lost(HpcSamples *samples, int64_t index, bool zeroed)
{
    Diagnostics *diag = samples->line->source->diag;
    Location location = samples->location;
    location.offset += index * samples->line->record_size;
    samples->damaged = true;
    if (samples->quiet)
        return;
    if (zeroed)
        diag_add(diag, DIAG_DAMAGE, &location,
                 "a sample is overwritten with zeros, and is left out");
    else
        diag_add(diag, DIAG_DAMAGE, &location, "the time of a sample is corrupt; it is left out");
}

/* Decides on a sample that is irregular, or that follows lost ones. Returns whether to append it to
 * the window, from which this may remove the sample before it. */
static __attribute__((noinline)) bool admit(HpcSamples *samples, HpcSample sample,
                                            uint64_t recorded, size_t index)
{
    const HpcLine *line = samples->line;
    HpcSample *window = samples->window;
    size_t count = samples->count;
    /* Zeros may begin or end within a record. Only version 4 has a context 0. */
    bool zeroed = recorded == 0 || (sample.context == 0 && !line->run->version_4) ||
                  (samples->lost > 0 && ((uint32_t)recorded == 0 || recorded >> 32 == 0));
    int64_t earliest = line->header.sorted && count > 1 ? window[count - 2].time : samples->latest;
    if (zeroed || !hpc_span_holds(line->span, recorded) || sample.time < earliest) {
        report_lost(samples, (int64_t)index, zeroed);
        if (++samples->lost == 2 && count > 0)
            window[count - 1].context = HPC_LOST_CONTEXT;
        return false;
    }
    samples->lost = 0;
    /* This sample is not earlier than the second to last, so the last sample is the one whose time
     * is wrong. */
    if (line->header.sorted && count > 0 && sample.time < window[count - 1].time) {
        report_lost(samples, (int64_t)index - 1, false);
        samples->count--;
    }
    return true;
}

static int sample_compare(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    int64_t left = ((const HpcSample *)a)->time;
    int64_t right = ((const HpcSample *)b)->time;
    return (left > right) - (left < right);
}

/* Adds `count` records to the window. */
static void decode(HpcSamples *samples, const uint8_t *record, size_t count)
{
    const HpcLine line = *samples->line;
    const HpcRun run = *line.run;
    const bool swapped = hpc_run_is_swapped(&run);
    const int64_t origin = samples->origin;
    HpcSample *out = samples->window + samples->count;
    /* A sample before this time must be checked by admit(), as must any that follows lost
     * samples. */
    int64_t previous = samples->lost ? INT64_MAX : samples->count ? out[-1].time : samples->latest;
    bool sorted = true;
    for (size_t i = 0; i < count; i++, record += line.record_size) {
        uint64_t recorded = load_u64(record, swapped) & line.time_mask;
        HpcSample sample = {.time = (int64_t)(recorded * run.unit - (uint64_t)origin),
                            .context = load_u32(record + 8, swapped),
                            .metric = line.record_size > HPC_RECORD_SIZE
                                          ? load_u32(record + 12, SWAP_IF_BIG_ENDIAN_DATA)
                                          : 0};
        if (G_UNLIKELY(!hpc_span_holds(line.span, recorded) || sample.time < previous ||
                       (!run.version_4 && sample.context == 0))) {
            samples->count = (size_t)(out - samples->window);
            previous = INT64_MAX;
            if (!admit(samples, sample, recorded, i))
                continue;
            out = samples->window + samples->count;
            sorted = line.header.sorted;
        }
        previous = sample.time;
        *out++ = sample;
    }
    samples->count = (size_t)(out - samples->window);
    if (!sorted)
        g_qsort_with_data(samples->window, (int)samples->count, sizeof *out, sample_compare, NULL);
}

/* A file that is cut between two records looks complete. Only the end time in its profile reveals
 * the loss. */
static void check_end(HpcSamples *samples)
{
    const HpcLine *line = samples->line;
    uint64_t stated = line->header.stated.latest;
    if (stated == 0 || samples->quiet || samples->damaged || line->truncated ||
        samples->latest >= (int64_t)(stated * line->run->unit - (uint64_t)samples->origin))
        return;
    Location location = input_location(line->source->input, (int64_t)line->end);
    diag_add(line->source->diag, DIAG_DAMAGE, &location,
             "the file is cut short: the thread's profile gives a later time for its last sample");
    samples->damaged = true;
}

bool hpc_samples_read(HpcSamples *samples)
{
    const HpcLine *line = samples->line;
    Diagnostics *diag = line->source->diag;
    uint8_t records[READ_RECORDS * HPC_MAX_RECORD_SIZE];
    samples->count -= (size_t)(samples->end - samples->window);
    memmove(samples->window, samples->end, samples->count * sizeof(HpcSample));
    size_t count = 1;
    while (count > 0 && samples->count <= DISORDER_MAX) {
        size_t wanted = (size_t)MIN((line->end - samples->at) / line->record_size, READ_RECORDS);
        size_t size =
            wanted ? source_read(line->source, records, wanted * line->record_size, samples->at)
                   : 0;
        count = size / line->record_size;
        if (count > 0)
            samples->location.offset = (int64_t)samples->at;
        decode(samples, records, count);
        samples->at += size;
        samples->records += count;
        if (!samples->quiet)
            diag_advance(diag, size);
    }
    samples->next = samples->window;
    samples->end = samples->window + samples->count - (count > 0 ? DISORDER_MAX : 0);
    if (samples->count > 0)
        samples->latest = samples->end[-1].time;
    else
        check_end(samples);
    return samples->count > 0;
}

static void check_first_batch(void *data, size_t index)
{
    const HpcRun *run = data;
    HpcLine *line = run->lines->pdata[index];
    HpcSamples samples;
    hpc_samples_open(&samples, line, 0);
    samples.quiet = true;
    if (hpc_samples_read(&samples))
        line->first_batch.first = samples.next->time;
    bool has_tree = run->tree && !run->tree->damaged && !line->profile;
    for (const HpcSample *sample = samples.next; has_tree && sample < samples.end; sample++) {
        uint32_t frame = hpc_tree_frame(run->tree, sample->context);
        line->first_batch.checked += frame != HPC_IDLE;
        line->first_batch.foreign += frame == HPC_NO_FRAME;
    }
    hpc_samples_close(&samples);
}

static void serialize_first_batch(void *data, size_t index, Serializer *serializer)
{
    SERIALIZE(serializer, ((HpcLine *)((const HpcRun *)data)->lines->pdata[index])->first_batch);
}

void hpc_samples_prescan(HpcRun *run, ReadContext *context)
{
    hpc_lines_prescan(
        run, context,
        (Work){.data = run, .run = check_first_batch, .serialize = serialize_first_batch});
}
