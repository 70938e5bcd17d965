#include "read/hpctoolkit/timeline.h"

#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/rows.h"
#include "util/heap.h"

/* The number of depths that get a channel is limited, because each needs a track for each thread
 * and a Paraver view. */
enum { CHANNELS_MAX = 128, FIRST_CHANNEL_PARAVER_TYPE = 100000 };

/* The sorter is slow to merge thousands of RunWriters, so a shard merges neighbouring lines
 * first. */
enum { SHARD_LINES_MAX = 64, SHARDS_MIN = 16 };

typedef struct {
    guint first, count;
} HpcLineRange;

struct HpcTimeline {
    const HpcPrescan *prescan;
    const Type *type;
    Container **threads;
    GArray *ranges; /* the HpcLineRange of each shard */
};

/* Interprets one line. */
typedef struct {
    HpcSamples samples;
    HpcPaths paths;
    Track *track;
    Window window;              /* empty if the row is not kept */
    uint32_t frame, next_frame; /* the path on the stack, and the next one */
    Track **channels;           /* by depth, from 0; NULL if no output shows them */
} HpcInterpreter;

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

/* Updates the channels of the depths above `kept`, after a change of a stack that was `before`
 * deep. */
static void update_channels(Emitter *emitter, HpcInterpreter *interpreter, int64_t time,
                            uint32_t kept, uint32_t before)
{
    const Track *track = interpreter->track;
    for (uint32_t depth = kept + 1; depth <= MIN(MAX(before, track->depth), CHANNELS_MAX);
         depth++) {
        Track **channel = &interpreter->channels[depth - 1];
        if (!*channel)
            *channel = add_channel(emitter->schema, track, depth);
        ValueId value = depth < track->depth ? track->below[depth] : track->top;
        emitter_channel(emitter, *channel, time, depth <= track->depth ? value : 0);
    }
}

/* Pops down to the frame that both paths share, and pushes the rest of the new one. */
static void change_stack(Emitter *emitter, HpcInterpreter *interpreter, int64_t time)
{
    HpcTree *tree = interpreter->paths.tree;
    const HpcFrame *frames = (const HpcFrame *)tree->frames->data;
    Track *track = interpreter->track;
    uint32_t entered[HPC_DEPTH_MAX];
    size_t count = 0;
    uint32_t before = track->depth;
    uint32_t from = interpreter->frame;
    uint32_t to = interpreter->frame = interpreter->next_frame;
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
    if (interpreter->channels)
        update_channels(emitter, interpreter, time, frames[from].depth, before);
}

/* Returns the time of the next change of the stack, or NEVER, and sets `next_frame`. Samples
 * outside the window are skipped. The last sample has no length, and so empties the stack. */
static int64_t find_next_change(HpcInterpreter *interpreter)
{
    HpcSamples *samples = &interpreter->samples;
    do {
        for (const HpcSample *sample = samples->next; sample < samples->end; sample++) {
            if (sample->time >= interpreter->window.end ||
                (sample + 1 < samples->end && sample[1].time < interpreter->window.start))
                continue;
            uint32_t frame = hpc_paths_frame(&interpreter->paths, samples, sample->context);
            if (frame != interpreter->frame) {
                interpreter->next_frame = frame;
                samples->next = sample + 1;
                return sample->time;
            }
        }
    } while (hpc_samples_read(samples));
    interpreter->next_frame = HPC_ROOT;
    return interpreter->frame == HPC_ROOT ? NEVER : samples->latest;
}

static void interpreter_open(HpcInterpreter *interpreter, const HpcTimeline *timeline, guint index)
{
    const ReadContext *context = timeline->prescan->context;
    const HpcLine *line = timeline->prescan->lines->pdata[index];
    *interpreter = (HpcInterpreter){
        .paths = hpc_paths_open(line, context->options->depth),
        .track = schema_track(context->schema, timeline->threads[index], timeline->type),
        .window =
            read_keeps_row(context, timeline->threads[index]) ? read_window(context) : (Window){0},
        .channels = context->wants_channels ? g_new0(Track *, CHANNELS_MAX) : NULL};
    hpc_samples_open(&interpreter->samples, line, timeline->prescan->origin);
}

static void interpreter_close(HpcInterpreter *interpreter)
{
    hpc_samples_close(&interpreter->samples);
    hpc_paths_close(&interpreter->paths);
    g_free(interpreter->channels);
}

int64_t hpc_timeline_read(const HpcTimeline *timeline, Shard *shard)
{
    HpcLineRange range = g_array_index(timeline->ranges, HpcLineRange, shard->index);
    HpcInterpreter interpreters[SHARD_LINES_MAX];
    HeapEntry heap[SHARD_LINES_MAX];
    g_assert(range.count > 0);
    for (guint i = 0; i < range.count; i++) {
        interpreter_open(&interpreters[i], timeline, range.first + i);
        heap[i] = (HeapEntry){.key = find_next_change(&interpreters[i]), .item = &interpreters[i]};
    }
    heap_build(heap, range.count);
    shard->emitter.location = &interpreters->samples.location;
    while (heap->key != NEVER) {
        HpcInterpreter *interpreter = heap->item;
        change_stack(&shard->emitter, interpreter, heap->key);
        heap_replace(heap, range.count, 0,
                     (HeapEntry){.key = find_next_change(interpreter), .item = interpreter});
    }
    shard->emitter.location = NULL;
    int64_t end = 0;
    for (guint i = 0; i < range.count; i++) {
        end = MAX(end, interpreters[i].samples.latest);
        shard->result.events += interpreters[i].samples.records;
        interpreter_close(&interpreters[i]);
    }
    return end;
}

/* Divides the lines into shards. A line that has a tree of its own starts a new shard, because
 * holding many trees at once would take too much memory. */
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

HpcTimeline *hpc_timeline_new(const HpcPrescan *prescan, ShardList *shards)
{
    Schema *schema = prescan->context->schema;
    HpcTimeline *timeline = g_new(HpcTimeline, 1);
    *timeline = (HpcTimeline){.prescan = prescan,
                              .type = hpc_rows_state_type(schema),
                              .threads = hpc_rows_create(schema, prescan->lines),
                              .ranges = assign_lines(prescan->lines, shards)};
    return timeline;
}

void hpc_timeline_free(HpcTimeline *timeline)
{
    g_array_unref(timeline->ranges);
    g_free(timeline->threads);
    g_free(timeline);
}
