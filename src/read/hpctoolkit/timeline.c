#include "read/hpctoolkit/timeline.h"

#include "model/machine.h"
#include "read/hpctoolkit/paths.h"
#include "read/hpctoolkit/rows.h"

/* Each depth costs a track for each thread, and a view. */
enum { CHANNELS_MOST = 128, FIRST_CHANNEL_NUMBER = 100000 };

typedef struct {
    const HpcSurvey *survey;
    Schema *schema;
    const Type *type;
    Container **threads;
    Lane **lanes;
} Timeline;

typedef struct {
    HpcSamples samples;
    HpcPaths paths;
    Track *track;
    uint32_t frame;
    Track **channels; /* by depth, from 0; NULL if no output shows them */
} Row;

static Track *add_channel(Schema *schema, const Track *states, unsigned depth)
{
    g_autofree char *alias = g_strdup_printf("Depth%03u", depth);
    g_autofree char *name = g_strdup_printf("Function at depth %u", depth);
    const Type *type = schema_type(schema, &(Type){TYPE_CHANNEL, states->type->parent, alias, name,
                                                   FIRST_CHANNEL_NUMBER + depth,
                                                   .format = EVENT_NAMED, .labels = states->type});
    return schema_track(schema, states->container, type);
}

/* The stack was `before` deep, and has changed above `kept`. */
static void show_depths(Machine *machine, Row *row, int64_t time, uint32_t kept, uint32_t before)
{
    const Track *track = row->track;
    for (uint32_t depth = kept + 1; depth <= MIN(MAX(before, track->depth), CHANNELS_MOST);
         depth++) {
        Track **channel = &row->channels[depth - 1];
        if (!*channel)
            *channel = add_channel(machine->schema, track, depth);
        ValueId value = depth < track->depth ? track->below[depth] : track->top;
        machine_channel(machine, *channel, time, depth <= track->depth ? value : 0);
    }
}

/* Pops down to the frame that both paths share, and pushes the rest of the new one. */
static void row_move(Machine *machine, Row *row, int64_t time, uint32_t to)
{
    HpcTree *tree = row->paths.tree;
    const HpcFrame *frames = (const HpcFrame *)tree->frames->data;
    Track *track = row->track;
    uint32_t entered[HPC_DEPTH_MOST];
    size_t count = 0;
    uint32_t before = track->depth;
    uint32_t from = row->frame;
    row->frame = to;
    while (from != to) {
        if (frames[from].depth >= frames[to].depth) {
            machine_pop(machine, track, time);
            from = frames[from].parent;
        } else {
            entered[count++] = frames[to].name;
            to = frames[to].parent;
        }
    }
    while (count > 0)
        machine_push(machine, track, time,
                     hpc_tree_value(tree, entered[--count], machine->schema, track->type));
    if (row->channels)
        show_depths(machine, row, time, frames[from].depth, before);
}

static void read_line(void *data, size_t index)
{
    const Timeline *timeline = data;
    const T2pConversion *conversion = timeline->survey->conversion;
    const HpcLine *line = timeline->survey->lines->pdata[index];
    Row row = {.paths = hpc_paths_open(line, conversion->options->depth),
               .track = schema_track(timeline->schema, timeline->threads[index], timeline->type),
               .channels = conversion->channels ? g_new0(Track *, CHANNELS_MOST) : NULL};
    HpcSamples *samples = &row.samples;
    Machine machine;
    hpc_samples_open(samples, line, timeline->survey->origin);
    machine_init(&machine, timeline->schema, timeline->lanes[index], &samples->place);
    while (hpc_samples_read(samples)) {
        for (const HpcSample *sample = samples->next; sample < samples->end; sample++) {
            uint32_t frame = hpc_paths_frame(&row.paths, samples, sample->context);
            if (frame != row.frame)
                row_move(&machine, &row, sample->time, frame);
        }
    }
    row_move(&machine, &row, samples->latest, HPC_ROOT);
    machine_finish(&machine, 0);
    hpc_samples_close(samples);
    hpc_paths_close(&row.paths);
    g_free(row.channels);
}

void hpc_timeline(const HpcSurvey *survey)
{
    T2pConversion *conversion = survey->conversion;
    Schema *schema = conversion->schema;
    g_autofree Container **threads = hpc_rows_create(schema, survey->lines);
    g_autofree Lane **lanes = g_new(Lane *, survey->lines->len);
    for (guint i = 0; i < survey->lines->len; i++)
        lanes[i] = sorter_add_lane(conversion->records);
    Timeline timeline = {survey, schema, hpc_rows_state_type(schema), threads, lanes};
    crew_for(conversion->crew, survey->lines->len, read_line, &timeline);
}
