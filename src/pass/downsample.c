#include "pass/downsample.h"

#include "model/emitter.h"
#include "model/stack.h"
#include "pass/counter_sums.h"
#include "util/lock.h"

enum { CANDIDATES_MAX = 8 };

typedef struct {
    int64_t what; /* tells most of those apart that differ */
    int64_t time;
    Copy sample;
} Candidate;

/* What has happened in the current stretch. */
typedef struct {
    int64_t since;
    int64_t bare; /* the time with nothing above the long states */
    unsigned count;
    Candidate candidates[CANDIDATES_MAX];
} Bucket;

/* A track, or the links that leave a container. What it shows is its long states, which are the
 * lowest of those that are open, and perhaps a cover on them that stands for the short ones. */
typedef struct {
    Stack open;
    uint32_t long_ones;
    enum { COVER_NONE, COVER_MERGED, COVER_LONG } cover; /* the last: a long state that has ended */
    int64_t now;
    Bucket bucket;
    Copy merged;
    Track shown;
} DownsampleTrack;

typedef struct {
    Sequencer sequencer;
    const Schema *schema;
    int64_t resolution;
    CounterSums *counter_sums;
    Emitter emitter;
    DownsampleTrack **track_states; /* by track, then by container */
    GPtrArray *in_use; /* in the order in which they came, which no thread's timing changes */
} Downsampler;

static void track_state_free(void *data)
{
    DownsampleTrack *track_state = data;
    stack_clear(&track_state->open);
    for (unsigned i = 0; i < CANDIDATES_MAX; i++)
        g_free(track_state->bucket.candidates[i].sample.record);
    g_free(track_state->merged.record);
    g_free(track_state->shown.below);
    g_free(track_state);
}

static DownsampleTrack *downsampler_add_track_state(Downsampler *downsampler, const Record *first)
{
    const Track *track = downsampler->schema->tracks->pdata[first->track];
    DownsampleTrack *track_state = g_new0(DownsampleTrack, 1);
    track_state->shown =
        (Track){.id = track->id, .type = track->type, .container = track->container};
    track_state->now = track_state->bucket.since = first->key;
    g_ptr_array_add(downsampler->in_use, track_state);
    return track_state;
}

static inline DownsampleTrack *downsampler_track_state(Downsampler *downsampler, size_t index,
                                                       const Record *record)
{
    if (G_UNLIKELY(!downsampler->track_states[index]))
        downsampler->track_states[index] = downsampler_add_track_state(downsampler, record);
    return downsampler->track_states[index];
}

static bool same(const Record *a, const Record *b)
{
    return a->value == b->value &&
           (record_is_state(a) || (a->number == b->number && a->words == b->words &&
                                   memcmp(a->data, b->data, a->words * sizeof *a->data) == 0));
}

static void bucket_restart(Bucket *bucket, int64_t time)
{
    bucket->since = time;
    bucket->bare = bucket->count = 0;
}

/* When there are too many candidates, the weakest makes room. */
static void bucket_add(Bucket *bucket, const Record *record, int64_t time)
{
    int64_t what = record_is_state(record) ? (int64_t)record->value : record->number;
    Candidate *place = bucket->candidates;
    for (Candidate *at = place; at < bucket->candidates + bucket->count; at++) {
        if (at->what == what && same(at->sample.record, record)) {
            at->time += time;
            return;
        }
        place = at->time < place->time ? at : place;
    }
    if (bucket->count < CANDIDATES_MAX)
        place = &bucket->candidates[bucket->count++];
    place->what = what;
    place->time = time;
    copy_set(&place->sample, record);
}

/* NULL if the stretch was mostly bare. */
static const Record *bucket_winner(const Bucket *bucket)
{
    const Record *winner = NULL;
    int64_t max = bucket->bare;
    for (const Candidate *at = bucket->candidates; at < bucket->candidates + bucket->count; at++) {
        if (at->time > max) {
            max = at->time;
            winner = at->sample.record;
        }
    }
    return winner;
}

static bool shows_states(const DownsampleTrack *track_state)
{
    return track_state->shown.type->kind == TYPE_STATE;
}

static void uncover(Downsampler *downsampler, DownsampleTrack *track_state, int64_t time)
{
    if (track_state->cover != COVER_NONE && shows_states(track_state))
        emitter_pop(&downsampler->emitter, &track_state->shown, time);
    track_state->cover = COVER_NONE;
}

/* Puts what `record` began in the place of the cover. */
static void show(Downsampler *downsampler, DownsampleTrack *track_state, const Record *record,
                 int64_t time, bool fields)
{
    Track *track = &track_state->shown;
    if (record->kind == RECORD_PUSH) {
        uncover(downsampler, track_state, time);
        if (track->depth >= track->capacity)
            emitter_grow_stack(track);
        track->below[track->depth++] = track->top;
    } else if (record->kind == RECORD_SET) {
        track->depth = 1;
    } else {
        run_writer_copy(downsampler->emitter.run_writer, record)->key = time;
        return;
    }
    size_t words = fields ? record->words : 0;
    Record *copy =
        emitter_change(&downsampler->emitter, track, time, record->kind, record->value, words);
    memcpy(copy->data, record->data, words * sizeof *record->data);
}

/* Shows the stretch that ends at `time`. One that is shorter than the grain adds no state. */
static void end_bucket(Downsampler *downsampler, DownsampleTrack *track_state, int64_t time)
{
    Bucket *bucket = &track_state->bucket;
    const Record *winner = bucket_winner(bucket);
    bool counts = time - bucket->since >= downsampler->resolution ||
                  (track_state->cover == COVER_NONE && !shows_states(track_state));
    if (!winner && bucket->bare > 0) {
        uncover(downsampler, track_state, bucket->since);
    } else if (winner && counts &&
               (track_state->cover != COVER_MERGED || !same(track_state->merged.record, winner))) {
        show(downsampler, track_state, winner, bucket->since, false);
        copy_set(&track_state->merged, winner);
        track_state->cover = COVER_MERGED;
    }
    bucket_restart(bucket, time);
}

/* The lowest of the short states has turned out to be long. What was nested in it so far is less
 * than a grain, and counts as bare. */
static void promote(Downsampler *downsampler, DownsampleTrack *track_state)
{
    const Copy *frame = &track_state->open.frames[track_state->long_ones++];
    int64_t start = frame->record->key;
    end_bucket(downsampler, track_state, start);
    show(downsampler, track_state, frame->record, start, true);
    track_state->cover = COVER_NONE;
    track_state->bucket.bare =
        (track_state->long_ones < track_state->open.depth ? frame[1].record->key
                                                          : track_state->now) -
        start;
}

static inline void advance(Downsampler *downsampler, DownsampleTrack *track_state, int64_t time)
{
    const Stack *open = &track_state->open;
    while (track_state->long_ones < open->depth &&
           time - open->frames[track_state->long_ones].record->key >= downsampler->resolution)
        promote(downsampler, track_state);
    if (track_state->long_ones == open->depth) {
        if (time - track_state->now >= downsampler->resolution)
            end_bucket(downsampler, track_state, track_state->now);
        track_state->bucket.bare += time - track_state->now;
        if (time - track_state->bucket.since >= downsampler->resolution)
            end_bucket(downsampler, track_state, time);
    }
    track_state->now = time;
}

static inline void end_top(Downsampler *downsampler, DownsampleTrack *track_state)
{
    uint32_t top = --track_state->open.depth;
    if (top == track_state->long_ones) {
        const Record *record = track_state->open.frames[top].record;
        bucket_add(&track_state->bucket, record, track_state->now - record->key);
        if (track_state->now - track_state->bucket.since >= downsampler->resolution)
            end_bucket(downsampler, track_state, track_state->now);
    } else if (top < track_state->long_ones) {
        end_bucket(downsampler, track_state, track_state->now);
        uncover(downsampler, track_state, track_state->now);
        track_state->long_ones = top;
        track_state->cover = COVER_LONG;
    }
}

static void downsample_change(Downsampler *downsampler, DownsampleTrack *track_state,
                              const Record *record)
{
    advance(downsampler, track_state, record->key);
    if (stack_survivors(&track_state->open, record) < track_state->open.depth)
        end_top(downsampler, track_state);
    if (record->kind != RECORD_POP)
        stack_apply(&track_state->open, record);
}

/* Whether `what` is the first of its kind in this grain. */
static bool is_news(const Downsampler *downsampler, Bucket *bucket, int64_t time, int64_t what)
{
    if (time - bucket->since >= downsampler->resolution)
        bucket_restart(bucket, time);
    for (unsigned i = 0; i < bucket->count; i++)
        if (bucket->candidates[i].what == what)
            return false;
    if (bucket->count == CANDIDATES_MAX)
        return false;
    bucket->candidates[bucket->count++].what = what;
    return true;
}

static void show_amount(Downsampler *downsampler, DownsampleTrack *track_state)
{
    run_writer_copy(downsampler->emitter.run_writer, track_state->merged.record);
    track_state->bucket.since = track_state->merged.record->key;
    track_state->merged.record->kind = RECORD_NONE;
}

/* Amounts add up, to the end of each stretch. */
static void downsample_amount(Downsampler *downsampler, DownsampleTrack *track_state,
                              const Record *record)
{
    const Record *last = track_state->merged.record;
    uint64_t sum = last && last->kind != RECORD_NONE ? (uint64_t)last->number : 0;
    copy_set(&track_state->merged, record);
    track_state->merged.record->number = (int64_t)(sum + (uint64_t)record->number);
    if (!last || record->key - track_state->bucket.since >= downsampler->resolution)
        show_amount(downsampler, track_state);
}

/* Both ends go or stay together, so the second is made from the first. */
static void downsample_link(Downsampler *downsampler, const Record *start)
{
    DownsampleTrack *source = downsampler_track_state(
        downsampler, downsampler->schema->tracks->len + start->value, start);
    LinkData link;
    memcpy(&link, start->data, sizeof link);
    uint32_t target = (uint32_t)link.peer;
    if (!is_news(downsampler, &source->bucket, start->key, target))
        return;
    RunWriter *run_writer = downsampler->emitter.run_writer;
    run_writer_copy(run_writer, start);
    link.peer = start->value;
    Record *end = run_writer_append(run_writer, LINK_WORDS, start->number, RECORD_LINK_END,
                                    start->track, target, start->key);
    memcpy(end->data, &link, sizeof link);
}

static void downsample_record(Downsampler *downsampler, const Record *record)
{
    if (record->kind == RECORD_LINK_START)
        downsample_link(downsampler, record);
    if (record->kind == RECORD_NONE || record->kind == RECORD_LINK_START ||
        record->kind == RECORD_LINK_END)
        return;
    DownsampleTrack *track_state = downsampler_track_state(downsampler, record->track, record);
    if (record->kind == RECORD_CHANNEL && track_state->shown.type->is_amount)
        downsample_amount(downsampler, track_state, record);
    else if (record->kind != RECORD_EVENT)
        downsample_change(downsampler, track_state, record);
    else if (is_news(downsampler, &track_state->bucket, record->key, (int64_t)record->value))
        run_writer_copy(downsampler->emitter.run_writer, record);
}

static void downsample_batch(void *data, Batch *batch)
{
    Downsampler *downsampler = data;
    g_autofree Record *resolved G_GNUC_UNUSED =
        counter_sums_resolve(downsampler->counter_sums, batch);
    sequencer_enter(&downsampler->sequencer, batch->index);
    for (size_t i = 0; i < batch->count; i++)
        downsample_record(downsampler, batch_record(batch, i));
    sequencer_leave(&downsampler->sequencer);
}

/* States have all ended by now, but a counter or a channel holds to the end of the trace. */
static void track_state_finish(Downsampler *downsampler, DownsampleTrack *track_state)
{
    if (track_state->shown.type->is_amount)
        show_amount(downsampler, track_state);
    if (track_state->open.depth > 0) {
        advance(downsampler, track_state, downsampler->schema->duration);
        end_top(downsampler, track_state);
    }
    if (track_state->open.capacity > 0) {
        end_bucket(downsampler, track_state, track_state->now);
        uncover(downsampler, track_state, track_state->now);
    }
}

void downsample(Schema *schema, Sorter *records, int64_t resolution, Sorter *downsampled)
{
    g_autoptr(CounterSums) counter_sums = counter_sums_new(schema);
    g_autofree DownsampleTrack **track_states =
        g_new0(DownsampleTrack *, schema->tracks->len + schema->containers->len);
    g_autoptr(GPtrArray) in_use = g_ptr_array_new_with_free_func(track_state_free);
    Downsampler downsampler = {.sequencer = SEQUENCER_INIT,
                               .schema = schema,
                               .resolution = resolution,
                               .counter_sums = counter_sums,
                               .track_states = track_states,
                               .in_use = in_use};
    emitter_init(&downsampler.emitter, schema, sorter_add_run_writer(downsampled), NULL);
    sorter_read(records, 0, downsample_batch, &downsampler);
    for (guint i = 0; i < in_use->len; i++)
        track_state_finish(&downsampler, in_use->pdata[i]);
    emitter_finish(&downsampler.emitter, 0);
}
