#include "read/hpctoolkit/timeline.h"

#include "driver/shards.h"
#include "model/emitter.h"
#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/rows.h"
#include "util/heap.h"

/* Each depth costs a track for each thread, and a view. */
enum { CHANNELS_MAX = 128, FIRST_CHANNEL_NUMBER = 100000 };

/* The sorter is slow to merge thousands of lanes, so a shard merges neighbouring lines first. */
enum { SHARD_LINES_MAX = 64, SHARDS_MIN = 16 };

typedef struct {
    guint first, count; /* lines */
    RunWriter *run_writer;
} Shard;

typedef struct {
    const HpcSurvey *survey;
    const Type *type;
    Container **threads;
    GArray *shards;
} Timeline;

typedef struct {
    HpcSamples samples;
    HpcPaths paths;
    Track *track;
    Window window;          /* empty if the row is not kept */
    uint32_t frame, coming; /* what it shows, and will show next */
    Track **channels;       /* by depth, from 0; NULL if no output shows them */
} Row;

#define NEVER INT64_MAX

static Track *add_channel(Schema *schema, const Track *states, unsigned depth)
{
    g_autofree char *alias = g_strdup_printf("HpcD%u", depth);
    g_autofree char *view = g_strdup_printf("depth/%03u", depth);
    g_autofree char *name = g_strdup_printf("Function at depth %u", depth);
    const Type *type = schema_type(schema, &(Type){.kind = TYPE_CHANNEL,
                                                   .parent = states->type->parent,
                                                   .alias = alias,
                                                   .name = name,
                                                   .number = FIRST_CHANNEL_NUMBER + depth,
                                                   .format = EVENT_NAMED,
                                                   .labels = states->type,
                                                   .view = view});
    return schema_track(schema, states->container, type);
}

/* The stack was `before` deep, and has changed above `kept`. */
static void show_depths(Emitter *emitter, Row *row, int64_t time, uint32_t kept, uint32_t before)
{
    const Track *track = row->track;
    for (uint32_t depth = kept + 1; depth <= MIN(MAX(before, track->depth), CHANNELS_MAX);
         depth++) {
        Track **channel = &row->channels[depth - 1];
        if (!*channel)
            *channel = add_channel(emitter->schema, track, depth);
        ValueId value = depth < track->depth ? track->below[depth] : track->top;
        emitter_channel(emitter, *channel, time, depth <= track->depth ? value : 0);
    }
}

/* Pops down to the frame that both paths share, and pushes the rest of the new one. */
static void row_move(Emitter *emitter, Row *row, int64_t time)
{
    HpcTree *tree = row->paths.tree;
    const HpcFrame *frames = (const HpcFrame *)tree->frames->data;
    Track *track = row->track;
    uint32_t entered[HPC_DEPTH_MAX];
    size_t count = 0;
    uint32_t before = track->depth;
    uint32_t from = row->frame;
    uint32_t to = row->frame = row->coming;
    while (from != to) {
        if (frames[from].depth >= frames[to].depth) {
            emitter_pop(emitter, track, time);
            from = frames[from].parent;
        } else {
            entered[count++] = frames[to].name;
            to = frames[to].parent;
        }
    }
    while (count > 0)
        emitter_push(emitter, track, time,
                     hpc_tree_value(tree, entered[--count], emitter->schema, track->type));
    if (row->channels)
        show_depths(emitter, row, time, frames[from].depth, before);
}

/* Skips the samples that change nothing that is kept. The last sample has no length, and ends the
 * row. */
static int64_t row_next_change(Row *row)
{
    HpcSamples *samples = &row->samples;
    do {
        for (const HpcSample *sample = samples->next; sample < samples->end; sample++) {
            if (sample->time >= row->window.end ||
                (sample + 1 < samples->end && sample[1].time < row->window.start))
                continue;
            uint32_t frame = hpc_paths_frame(&row->paths, samples, sample->context);
            if (frame != row->frame) {
                row->coming = frame;
                samples->next = sample + 1;
                return sample->time;
            }
        }
    } while (hpc_samples_read(samples));
    row->coming = HPC_ROOT;
    return row->frame == HPC_ROOT ? NEVER : samples->latest;
}

static void row_open(Row *row, const Timeline *timeline, guint index)
{
    const T2pConversion *conversion = timeline->survey->conversion;
    const HpcLine *line = timeline->survey->lines->pdata[index];
    *row =
        (Row){.paths = hpc_paths_open(line, conversion->options->depth),
              .track = schema_track(conversion->schema, timeline->threads[index], timeline->type),
              .window = conversion_keeps(conversion, timeline->threads[index])
                            ? conversion_window(conversion)
                            : (Window){0},
              .channels = conversion->channels ? g_new0(Track *, CHANNELS_MAX) : NULL};
    hpc_samples_open(&row->samples, line, timeline->survey->origin);
}

static void row_close(Row *row)
{
    hpc_samples_close(&row->samples);
    hpc_paths_close(&row->paths);
    g_free(row->channels);
}

static uint64_t cost_of_shard(void *data, size_t index)
{
    const Timeline *timeline = data;
    const Shard *shard = &g_array_index(timeline->shards, Shard, index);
    uint64_t size = 0;
    for (guint i = 0; i < shard->count; i++)
        size += hpc_line_size(timeline->survey->lines->pdata[shard->first + i]);
    return size;
}

static void read_shard(void *data, size_t index)
{
    const Timeline *timeline = data;
    const Shard *shard = &g_array_index(timeline->shards, Shard, index);
    Row rows[SHARD_LINES_MAX];
    HeapEntry heap[SHARD_LINES_MAX];
    g_assert(shard->count > 0);
    for (guint i = 0; i < shard->count; i++) {
        row_open(&rows[i], timeline, shard->first + i);
        heap[i] = (HeapEntry){row_next_change(&rows[i]), &rows[i]};
    }
    heap_build(heap, shard->count);
    Emitter emitter;
    emitter_init(&emitter, timeline->survey->conversion->schema, shard->run_writer,
                 &rows->samples.location);
    while (heap->key != NEVER) {
        Row *row = heap->item;
        row_move(&emitter, row, heap->key);
        heap_replace(heap, shard->count, 0, (HeapEntry){row_next_change(row), row});
    }
    int64_t end = 0;
    for (guint i = 0; i < shard->count; i++) {
        end = MAX(end, rows[i].samples.latest);
        row_close(&rows[i]);
    }
    emitter_finish(&emitter, end);
}

/* A line with a tree of its own starts a shard, since many trees at once would fill memory. */
static GArray *assign_lines(const GPtrArray *lines, Sorter *sorter)
{
    GArray *shards = g_array_new(FALSE, FALSE, sizeof(Shard));
    guint max = CLAMP(lines->len / SHARDS_MIN, 1, SHARD_LINES_MAX);
    for (guint first = 0, count; first < lines->len; first += count) {
        for (count = 1; count < max && first + count < lines->len; count++)
            if (!hpc_paths_are_shared(lines->pdata[first + count]))
                break;
        g_array_append_vals(
            shards,
            &(Shard){.first = first, .count = count, .run_writer = sorter_add_run_writer(sorter)},
            1);
    }
    return shards;
}

void hpc_timeline(const HpcSurvey *survey)
{
    T2pConversion *conversion = survey->conversion;
    g_autofree Container **threads = hpc_rows_create(conversion->schema, survey->lines);
    g_autoptr(GArray) shards = assign_lines(survey->lines, conversion->records);
    Timeline timeline = {.survey = survey,
                         .type = hpc_rows_state_type(conversion->schema),
                         .threads = threads,
                         .shards = shards};
    shards_run(conversion, &(Shards){.count = shards->len,
                                     .data = &timeline,
                                     .cost = cost_of_shard,
                                     .run = read_shard});
}
