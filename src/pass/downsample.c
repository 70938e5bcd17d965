/* The pass cannot tell whether a state is long when the state begins. So for each track it keeps
 * the stack of open input states, and decides late:
 *
 * - The lowest `long_depth` open states have already lasted the resolution. They are in the output.
 * - When the next one up reaches that age it is promoted: it is emitted with its original start.
 * - If it ends sooner, it is short. Its duration is a vote for its name in the current bucket. The
 *   time during which no short state is open is a vote for showing the long state under them.
 * - When the bucket is as long as the resolution, the winner is emitted as the "overlay": one state
 *   on top of the long ones, which stands for all the short ones. A bucket with the same winner as
 *   the one before emits nothing.
 *
 * The output is therefore emitted up to two resolutions late, and out of order across tracks. It
 * goes into a second sorter, which puts that right. */
#include "pass/downsample.h"

#include "model/emitter.h"
#include "model/stack.h"

enum { CANDIDATES_MAX = 8 };

typedef struct {
    int64_t what; /* the value or the number: a quick first test of equality */
    int64_t time;
    RecordCopy sample;
} BucketCandidate;

typedef struct {
    int64_t start;
    int64_t uncovered; /* the time during which no short state was open */
    unsigned count;
    BucketCandidate candidates[CANDIDATES_MAX];
} Bucket;

typedef enum {
    OVERLAY_NONE,
    OVERLAY_MERGED, /* the winner of an earlier bucket */
    OVERLAY_ENDED   /* a long state that has ended, but stays until something replaces it */
} Overlay;

/* The state of one track, or of the links that leave one container. */
typedef struct {
    Stack open; /* a record stack */
    uint32_t long_depth;
    Overlay overlay;
    int64_t now;
    Bucket bucket;
    RecordCopy merged; /* the overlay's record; for a channel of amounts, the running sum */
    Track output;      /* the emitter's state for the thinned copy of the track */
} ThinnedTrack;

typedef struct {
    Pass pass;
    const Schema *schema;
    int64_t resolution;
    Emitter emitter;
    ThinnedTrack **tracks; /* by track id, followed by one for each container id */
    GPtrArray *in_use;     /* in order of first appearance, which does not depend on threads */
} Downsampler;

static void thinned_track_free(void *data)
{
    ThinnedTrack *track = data;
    record_stack_clear(&track->open);
    for (unsigned i = 0; i < CANDIDATES_MAX; i++)
        g_free(track->bucket.candidates[i].sample.record);
    g_free(track->merged.record);
    g_free(track->output.below);
    g_free(track);
}

static ThinnedTrack *add_track(Downsampler *self, const Record *first)
{
    const Track *input = self->schema->tracks->pdata[first->track];
    ThinnedTrack *track = g_new0(ThinnedTrack, 1);
    track->output = (Track){.id = input->id, .type = input->type, .container = input->container};
    track->now = track->bucket.start = first->key;
    g_ptr_array_add(self->in_use, track);
    return track;
}

static inline ThinnedTrack *get_track(Downsampler *self, size_t index, const Record *record)
{
    if (G_UNLIKELY(!self->tracks[index]))
        self->tracks[index] = add_track(self, record);
    return self->tracks[index];
}

/* Whether two records look the same in a viewer. The fields of states do not count. */
static bool look_alike(const Record *a, const Record *b)
{
    return a->value == b->value &&
           (record_is_state(a) || (a->number == b->number && a->words == b->words &&
                                   memcmp(a->data, b->data, a->words * sizeof *a->data) == 0));
}

static void bucket_restart(Bucket *bucket, int64_t time)
{
    bucket->start = time;
    bucket->uncovered = bucket->count = 0;
}

/* If there are too many candidates, the new one replaces the one with the least time. */
static void bucket_vote(Bucket *bucket, const Record *record, int64_t time)
{
    int64_t what = record_is_state(record) ? (int64_t)record->value : record->number;
    BucketCandidate *weakest = bucket->candidates;
    for (BucketCandidate *at = weakest; at < bucket->candidates + bucket->count; at++) {
        if (at->what == what && look_alike(at->sample.record, record)) {
            at->time += time;
            return;
        }
        weakest = at->time < weakest->time ? at : weakest;
    }
    BucketCandidate *slot =
        bucket->count < CANDIDATES_MAX ? &bucket->candidates[bucket->count++] : weakest;
    slot->what = what;
    slot->time = time;
    record_copy_set(&slot->sample, record);
}

/* NULL if no short state took more of the bucket than the long state under them. */
static const Record *bucket_winner(const Bucket *bucket)
{
    const Record *winner = NULL;
    int64_t best = bucket->uncovered;
    for (const BucketCandidate *at = bucket->candidates; at < bucket->candidates + bucket->count;
         at++) {
        if (at->time > best) {
            best = at->time;
            winner = at->sample.record;
        }
    }
    return winner;
}

static bool has_states(const ThinnedTrack *track)
{
    return track->output.type->kind == TYPE_STATE;
}

static void remove_overlay(Downsampler *self, ThinnedTrack *track, int64_t time)
{
    if (track->overlay != OVERLAY_NONE && has_states(track))
        emitter_pop(&self->emitter, &track->output, time);
    track->overlay = OVERLAY_NONE;
}

/* Emits a copy of `record` at `time`, in place of the overlay. */
static void emit_copy(Downsampler *self, ThinnedTrack *track, const Record *record, int64_t time,
                      bool with_fields)
{
    if (record->kind == RECORD_PUSH) {
        remove_overlay(self, track, time);
        emitter_save_top(&track->output);
    } else if (record->kind == RECORD_SET) {
        track->output.depth = 1;
    } else {
        run_writer_copy(self->emitter.run_writer, record)->key = time;
        return;
    }
    size_t words = with_fields ? record->words : 0;
    Record *copy =
        emitter_change(&self->emitter, &track->output, time, record->kind, record->value, words);
    memcpy(copy->data, record->data, words * sizeof *record->data);
}

/* Emits the winner of the bucket that ends at `time`, and starts the next. A bucket that is shorter
 * than the resolution adds no state, but can give a counter its first level. */
static void end_bucket(Downsampler *self, ThinnedTrack *track, int64_t time)
{
    Bucket *bucket = &track->bucket;
    const Record *winner = bucket_winner(bucket);
    bool counts = time - bucket->start >= self->resolution ||
                  (track->overlay == OVERLAY_NONE && !has_states(track));
    if (!winner && bucket->uncovered > 0) {
        remove_overlay(self, track, bucket->start);
    } else if (winner && counts &&
               (track->overlay != OVERLAY_MERGED || !look_alike(track->merged.record, winner))) {
        emit_copy(self, track, winner, bucket->start, false);
        record_copy_set(&track->merged, winner);
        track->overlay = OVERLAY_MERGED;
    }
    bucket_restart(bucket, time);
}

/* The lowest undecided state has turned out to be long. A new bucket begins where it began. What
 * has been nested in it so far lasted less than the resolution, and counts as uncovered. */
static void promote(Downsampler *self, ThinnedTrack *track)
{
    const Record *record = record_stack_at(&track->open, track->long_depth++);
    end_bucket(self, track, record->key);
    emit_copy(self, track, record, record->key, true);
    track->overlay = OVERLAY_NONE;
    bool covered = track->long_depth < track->open.depth;
    int64_t until = covered ? record_stack_at(&track->open, track->long_depth)->key : track->now;
    track->bucket.uncovered = until - record->key;
}

/* Lets time pass on a track, up to its next record. */
static inline void advance(Downsampler *self, ThinnedTrack *track, int64_t time)
{
    const Stack *open = &track->open;
    while (track->long_depth < open->depth &&
           time - record_stack_at(open, track->long_depth)->key >= self->resolution)
        promote(self, track);
    if (track->long_depth == open->depth) {
        /* A long gap between short states gets a bucket of its own. */
        if (time - track->now >= self->resolution)
            end_bucket(self, track, track->now);
        track->bucket.uncovered += time - track->now;
        if (time - track->bucket.start >= self->resolution)
            end_bucket(self, track, time);
    }
    track->now = time;
}

/* Ends the top input state. One that is nested in a short state leaves no trace. */
static inline void end_top(Downsampler *self, ThinnedTrack *track)
{
    uint32_t top = --track->open.depth;
    if (top == track->long_depth) {
        const Record *record = record_stack_at(&track->open, top);
        bucket_vote(&track->bucket, record, track->now - record->key);
        if (track->now - track->bucket.start >= self->resolution)
            end_bucket(self, track, track->now);
    } else if (top < track->long_depth) {
        end_bucket(self, track, track->now);
        remove_overlay(self, track, track->now);
        track->long_depth = top;
        track->overlay = OVERLAY_ENDED;
    }
}

static void thin_change(Downsampler *self, ThinnedTrack *track, const Record *record)
{
    advance(self, track, record->key);
    if (stack_survivors(track->open.depth, record) < track->open.depth)
        end_top(self, track);
    if (record->kind != RECORD_POP)
        record_stack_apply(&track->open, record);
}

/* For events and links: whether `what` is new in the current bucket, and there is room for it. */
static bool is_first_in_bucket(const Downsampler *self, Bucket *bucket, int64_t time, int64_t what)
{
    if (time - bucket->start >= self->resolution)
        bucket_restart(bucket, time);
    for (unsigned i = 0; i < bucket->count; i++)
        if (bucket->candidates[i].what == what)
            return false;
    if (bucket->count == CANDIDATES_MAX)
        return false;
    bucket->candidates[bucket->count++].what = what;
    return true;
}

/* Emits the running sum. Marking it as withdrawn restarts it from 0. */
static void emit_amount(Downsampler *self, ThinnedTrack *track)
{
    run_writer_copy(self->emitter.run_writer, track->merged.record);
    track->bucket.start = track->merged.record->key;
    track->merged.record->kind = RECORD_NONE;
}

static void thin_amount(Downsampler *self, ThinnedTrack *track, const Record *record)
{
    const Record *last = track->merged.record;
    uint64_t sum = last && last->kind != RECORD_NONE ? (uint64_t)last->number : 0;
    record_copy_set(&track->merged, record);
    track->merged.record->number = (int64_t)(sum + (uint64_t)record->number);
    if (!last || record->key - track->bucket.start >= self->resolution)
        emit_amount(self, track);
}

/* Both ends of a link must be kept or dropped together, so the end is rebuilt from the start. */
static void thin_link(Downsampler *self, const Record *start)
{
    ThinnedTrack *source = get_track(self, self->schema->tracks->len + start->value, start);
    LinkData link = record_link(start);
    uint32_t target = (uint32_t)link.peer;
    if (!is_first_in_bucket(self, &source->bucket, start->key, target))
        return;
    RunWriter *run_writer = self->emitter.run_writer;
    run_writer_copy(run_writer, start);
    link.peer = start->value;
    Record *end = run_writer_append(run_writer, LINK_WORDS, start->number, RECORD_LINK_END,
                                    start->track, target, start->key);
    memcpy(end->data, &link, sizeof link);
}

static void thin_record(Downsampler *self, const Record *record)
{
    if (record->kind == RECORD_LINK_START)
        thin_link(self, record);
    if (record->kind == RECORD_NONE || record->kind == RECORD_TASK || record_is_link(record))
        return;
    ThinnedTrack *track = get_track(self, record->track, record);
    if (record->kind == RECORD_CHANNEL && track->output.type->is_amount)
        thin_amount(self, track, record);
    else if (record->kind != RECORD_EVENT)
        thin_change(self, track, record);
    else if (is_first_in_bucket(self, &track->bucket, record->key, (int64_t)record->value))
        run_writer_copy(self->emitter.run_writer, record);
}

static void thin_batch(Pass *pass, Batch *batch, void *visited G_GNUC_UNUSED)
{
    for (size_t i = 0; i < batch->count; i++)
        thin_record((Downsampler *)pass, batch_record(batch, i));
}

/* All states have ended by now, but a counter or a channel holds until the end of the trace. */
static void finish_track(Downsampler *self, ThinnedTrack *track)
{
    if (track->output.type->is_amount)
        emit_amount(self, track);
    if (track->open.depth > 0) {
        advance(self, track, self->schema->duration);
        end_top(self, track);
    }
    if (track->open.capacity > 0) {
        end_bucket(self, track, track->now);
        remove_overlay(self, track, track->now);
    }
}

static void downsample_finish(Pass *pass)
{
    Downsampler *self = (Downsampler *)pass;
    for (guint i = 0; i < self->in_use->len; i++)
        finish_track(self, self->in_use->pdata[i]);
    emitter_finish(&self->emitter, 0);
}

static void downsample_free(Pass *pass)
{
    Downsampler *self = (Downsampler *)pass;
    g_ptr_array_unref(self->in_use);
    g_free(self->tracks);
    g_free(self);
}

Pass *downsample_new(Schema *schema, int64_t resolution, Sorter *thinned)
{
    static const PassClass class = {
        .visit_in_order = thin_batch, .finish = downsample_finish, .free = downsample_free};
    Downsampler *self = g_new(Downsampler, 1);
    *self = (Downsampler){.pass = pass_of_class(&class),
                          .schema = schema,
                          .resolution = resolution,
                          .tracks =
                              g_new0(ThinnedTrack *, schema->tracks->len + schema->containers->len),
                          .in_use = g_ptr_array_new_with_free_func(thinned_track_free)};
    emitter_init(&self->emitter, schema, sorter_add_run_writer(thinned), NULL);
    return &self->pass;
}
