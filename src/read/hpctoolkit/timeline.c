#include "read/hpctoolkit/timeline.h"

#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/rows.h"
#include "util/heap.h"

/* Each depth costs a track for each thread, and a view. */
enum { CHANNELS_MAX = 128, FIRST_CHANNEL_PARAVER_TYPE = 100000 };

/* The sorter is slow to merge thousands of lanes, so a shard merges neighbouring lines first. */
enum { SHARD_LINES_MAX = 64, SHARDS_MIN = 16 };

typedef struct {
    guint first, count;
} HpcLineRange;

struct HpcTimeline {
    const HpcSurvey *survey;
    const Type *type;
    Container **threads;
    GArray *ranges; /* the HpcLineRange of each shard */
};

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
    const Type *type =
        schema_type(schema, &(Type){.kind = TYPE_CHANNEL,
                                    .parent = states->type->parent,
                                    .alias = alias,
                                    .name = name,
                                    .paraver_type = FIRST_CHANNEL_PARAVER_TYPE + depth,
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

static void row_open(Row *row, const HpcTimeline *timeline, guint index)
{
    const ReadContext *context = timeline->survey->context;
    const HpcLine *line = timeline->survey->lines->pdata[index];
    *row = (Row){.paths = hpc_paths_open(line, context->options->depth),
                 .track = schema_track(context->schema, timeline->threads[index], timeline->type),
                 .window = read_keeps_row(context, timeline->threads[index]) ? read_window(context)
                                                                             : (Window){0},
                 .channels = context->wants_channels ? g_new0(Track *, CHANNELS_MAX) : NULL};
    hpc_samples_open(&row->samples, line, timeline->survey->origin);
}

static void row_close(Row *row)
{
    hpc_samples_close(&row->samples);
    hpc_paths_close(&row->paths);
    g_free(row->channels);
}

int64_t hpc_timeline_read(const HpcTimeline *timeline, Shard *shard)
{
    HpcLineRange range = g_array_index(timeline->ranges, HpcLineRange, shard->index);
    Row rows[SHARD_LINES_MAX];
    HeapEntry heap[SHARD_LINES_MAX];
    g_assert(range.count > 0);
    for (guint i = 0; i < range.count; i++) {
        row_open(&rows[i], timeline, range.first + i);
        heap[i] = (HeapEntry){.key = row_next_change(&rows[i]), .item = &rows[i]};
    }
    heap_build(heap, range.count);
    shard->emitter.location = &rows->samples.location;
    while (heap->key != NEVER) {
        Row *row = heap->item;
        row_move(&shard->emitter, row, heap->key);
        heap_replace(heap, range.count, 0, (HeapEntry){.key = row_next_change(row), .item = row});
    }
    shard->emitter.location = NULL;
    int64_t end = 0;
    for (guint i = 0; i < range.count; i++) {
        end = MAX(end, rows[i].samples.latest);
        shard->result.events += rows[i].samples.records;
        row_close(&rows[i]);
    }
    return end;
}

/* A line with a tree of its own starts a shard, since many trees at once would fill memory. */
static GArray *assign_lines(const GPtrArray *lines, ShardList *shards)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(HpcLineRange));
    guint max = CLAMP(lines->len / SHARDS_MIN, 1, SHARD_LINES_MAX);
    for (guint next = 0; next < lines->len;) {
        HpcLineRange range = {.first = next};
        uint64_t size = 0;
        do
            size += hpc_line_size(lines->pdata[next++]);
        while (++range.count < max && next < lines->len &&
               hpc_paths_are_shared(lines->pdata[next]));
        g_array_append_val(ranges, range);
        shard_list_add(shards, size, 0);
    }
    return ranges;
}

HpcTimeline *hpc_timeline_new(const HpcSurvey *survey, ShardList *shards)
{
    Schema *schema = survey->context->schema;
    HpcTimeline *timeline = g_new(HpcTimeline, 1);
    *timeline = (HpcTimeline){.survey = survey,
                              .type = hpc_rows_state_type(schema),
                              .threads = hpc_rows_create(schema, survey->lines),
                              .ranges = assign_lines(survey->lines, shards)};
    return timeline;
}

void hpc_timeline_free(HpcTimeline *timeline)
{
    g_array_unref(timeline->ranges);
    g_free(timeline->threads);
    g_free(timeline);
}
