#include "select/thin.h"

#include "base/lock.h"
#include "model/levels.h"
#include "model/machine.h"
#include "select/stack.h"

enum { CANDIDATES_MOST = 8 };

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
    Candidate candidates[CANDIDATES_MOST];
} Tally;

/* A track, or the links that leave a container. What it shows is its long states, which are the
 * lowest of those that are open, and perhaps a cover on them that stands for the short ones. */
typedef struct {
    Stack open;
    uint32_t long_ones;
    enum { COVER_NONE, COVER_MERGED, COVER_LONG } cover; /* the last: a long state that has ended */
    int64_t now;
    Tally tally;
    Copy merged;
    Track shown;
} Strand;

typedef struct {
    Turnstile turnstile;
    const Schema *schema;
    int64_t grain;
    Levels *levels;
    Machine machine;
    Strand **strands;  /* by track, then by container */
    GPtrArray *in_use; /* in the order in which they came, which no thread's timing changes */
} Thinner;

static void strand_free(void *data)
{
    Strand *strand = data;
    stack_clear(&strand->open);
    for (unsigned i = 0; i < CANDIDATES_MOST; i++)
        g_free(strand->tally.candidates[i].sample.record);
    g_free(strand->merged.record);
    g_free(strand->shown.below);
    g_free(strand);
}

static Strand *thinner_add_strand(Thinner *thinner, const Record *first)
{
    const Track *track = thinner->schema->tracks->pdata[first->track];
    Strand *strand = g_new0(Strand, 1);
    strand->shown = (Track){.id = track->id, .type = track->type, .container = track->container};
    strand->now = strand->tally.since = first->key;
    g_ptr_array_add(thinner->in_use, strand);
    return strand;
}

static inline Strand *thinner_strand(Thinner *thinner, size_t index, const Record *record)
{
    if (G_UNLIKELY(!thinner->strands[index]))
        thinner->strands[index] = thinner_add_strand(thinner, record);
    return thinner->strands[index];
}

static bool same(const Record *a, const Record *b)
{
    return a->value == b->value &&
           (record_is_state(a) || (a->number == b->number && a->words == b->words &&
                                   memcmp(a->data, b->data, a->words * sizeof *a->data) == 0));
}

static void tally_restart(Tally *tally, int64_t time)
{
    tally->since = time;
    tally->bare = tally->count = 0;
}

/* When there are too many candidates, the weakest makes room. */
static void tally_add(Tally *tally, const Record *record, int64_t time)
{
    int64_t what = record_is_state(record) ? (int64_t)record->value : record->number;
    Candidate *place = tally->candidates;
    for (Candidate *at = place; at < tally->candidates + tally->count; at++) {
        if (at->what == what && same(at->sample.record, record)) {
            at->time += time;
            return;
        }
        place = at->time < place->time ? at : place;
    }
    if (tally->count < CANDIDATES_MOST)
        place = &tally->candidates[tally->count++];
    place->what = what;
    place->time = time;
    copy_set(&place->sample, record);
}

/* NULL if the stretch was mostly bare. */
static const Record *tally_winner(const Tally *tally)
{
    const Record *winner = NULL;
    int64_t most = tally->bare;
    for (const Candidate *at = tally->candidates; at < tally->candidates + tally->count; at++) {
        if (at->time > most) {
            most = at->time;
            winner = at->sample.record;
        }
    }
    return winner;
}

static bool shows_states(const Strand *strand)
{
    return strand->shown.type->kind == TYPE_STATE;
}

static void uncover(Thinner *thinner, Strand *strand, int64_t time)
{
    if (strand->cover != COVER_NONE && shows_states(strand))
        machine_pop(&thinner->machine, &strand->shown, time);
    strand->cover = COVER_NONE;
}

/* Puts what `record` began in the place of the cover. */
static void show(Thinner *thinner, Strand *strand, const Record *record, int64_t time, bool fields)
{
    Track *track = &strand->shown;
    if (record->kind == RECORD_PUSH) {
        uncover(thinner, strand, time);
        if (track->depth >= track->capacity)
            machine_deepen(track);
        track->below[track->depth++] = track->top;
    } else if (record->kind == RECORD_SET) {
        track->depth = 1;
    } else {
        lane_copy(thinner->machine.lane, record)->key = time;
        return;
    }
    size_t words = fields ? record->words : 0;
    Record *copy =
        machine_change(&thinner->machine, track, time, record->kind, record->value, words);
    memcpy(copy->data, record->data, words * sizeof *record->data);
}

/* Shows the stretch that ends at `time`. One that is shorter than the grain adds no state. */
static void end_stretch(Thinner *thinner, Strand *strand, int64_t time)
{
    Tally *tally = &strand->tally;
    const Record *winner = tally_winner(tally);
    bool counts = time - tally->since >= thinner->grain ||
                  (strand->cover == COVER_NONE && !shows_states(strand));
    if (!winner && tally->bare > 0) {
        uncover(thinner, strand, tally->since);
    } else if (winner && counts &&
               (strand->cover != COVER_MERGED || !same(strand->merged.record, winner))) {
        show(thinner, strand, winner, tally->since, false);
        copy_set(&strand->merged, winner);
        strand->cover = COVER_MERGED;
    }
    tally_restart(tally, time);
}

/* The lowest of the short states has turned out to be long. What was nested in it so far is less
 * than a grain, and counts as bare. */
static void promote(Thinner *thinner, Strand *strand)
{
    const Copy *frame = &strand->open.frames[strand->long_ones++];
    int64_t start = frame->record->key;
    end_stretch(thinner, strand, start);
    show(thinner, strand, frame->record, start, true);
    strand->cover = COVER_NONE;
    strand->tally.bare =
        (strand->long_ones < strand->open.depth ? frame[1].record->key : strand->now) - start;
}

static inline void advance(Thinner *thinner, Strand *strand, int64_t time)
{
    const Stack *open = &strand->open;
    while (strand->long_ones < open->depth &&
           time - open->frames[strand->long_ones].record->key >= thinner->grain)
        promote(thinner, strand);
    if (strand->long_ones == open->depth) {
        if (time - strand->now >= thinner->grain)
            end_stretch(thinner, strand, strand->now);
        strand->tally.bare += time - strand->now;
        if (time - strand->tally.since >= thinner->grain)
            end_stretch(thinner, strand, time);
    }
    strand->now = time;
}

static inline void end_top(Thinner *thinner, Strand *strand)
{
    uint32_t top = --strand->open.depth;
    if (top == strand->long_ones) {
        const Record *record = strand->open.frames[top].record;
        tally_add(&strand->tally, record, strand->now - record->key);
        if (strand->now - strand->tally.since >= thinner->grain)
            end_stretch(thinner, strand, strand->now);
    } else if (top < strand->long_ones) {
        end_stretch(thinner, strand, strand->now);
        uncover(thinner, strand, strand->now);
        strand->long_ones = top;
        strand->cover = COVER_LONG;
    }
}

static void thin_change(Thinner *thinner, Strand *strand, const Record *record)
{
    advance(thinner, strand, record->key);
    if (stack_survivors(&strand->open, record) < strand->open.depth)
        end_top(thinner, strand);
    if (record->kind != RECORD_POP)
        stack_apply(&strand->open, record);
}

/* Whether `what` is the first of its kind in this grain. */
static bool is_news(const Thinner *thinner, Tally *tally, int64_t time, int64_t what)
{
    if (time - tally->since >= thinner->grain)
        tally_restart(tally, time);
    for (unsigned i = 0; i < tally->count; i++)
        if (tally->candidates[i].what == what)
            return false;
    if (tally->count == CANDIDATES_MOST)
        return false;
    tally->candidates[tally->count++].what = what;
    return true;
}

static void show_amount(Thinner *thinner, Strand *strand)
{
    lane_copy(thinner->machine.lane, strand->merged.record);
    strand->tally.since = strand->merged.record->key;
    strand->merged.record->kind = RECORD_NONE;
}

/* Amounts add up, to the end of each stretch. */
static void thin_amount(Thinner *thinner, Strand *strand, const Record *record)
{
    const Record *last = strand->merged.record;
    uint64_t sum = last && last->kind != RECORD_NONE ? (uint64_t)last->number : 0;
    copy_set(&strand->merged, record);
    strand->merged.record->number = (int64_t)(sum + (uint64_t)record->number);
    if (!last || record->key - strand->tally.since >= thinner->grain)
        show_amount(thinner, strand);
}

/* Both ends go or stay together, so the second is made from the first. */
static void thin_link(Thinner *thinner, const Record *start)
{
    Strand *source = thinner_strand(thinner, thinner->schema->tracks->len + start->value, start);
    LinkData link;
    memcpy(&link, start->data, sizeof link);
    uint32_t target = (uint32_t)link.peer;
    if (!is_news(thinner, &source->tally, start->key, target))
        return;
    Lane *lane = thinner->machine.lane;
    lane_copy(lane, start);
    link.peer = start->value;
    Record *end = lane_append(lane, LINK_WORDS, start->number, RECORD_LINK_END, start->track,
                              target, start->key);
    memcpy(end->data, &link, sizeof link);
}

static void thin_record(Thinner *thinner, const Record *record)
{
    if (record->kind == RECORD_LINK_START)
        thin_link(thinner, record);
    if (record->kind == RECORD_NONE || record->kind == RECORD_LINK_START ||
        record->kind == RECORD_LINK_END)
        return;
    Strand *strand = thinner_strand(thinner, record->track, record);
    if (record->kind == RECORD_CHANNEL && strand->shown.type->is_amount)
        thin_amount(thinner, strand, record);
    else if (record->kind != RECORD_EVENT)
        thin_change(thinner, strand, record);
    else if (is_news(thinner, &strand->tally, record->key, (int64_t)record->value))
        lane_copy(thinner->machine.lane, record);
}

static void thin_slice(void *data, Slice *slice)
{
    Thinner *thinner = data;
    g_autofree Record *resolved G_GNUC_UNUSED = levels_resolve(thinner->levels, slice);
    turnstile_enter(&thinner->turnstile, slice->index);
    for (size_t i = 0; i < slice->count; i++)
        thin_record(thinner, slice_record(slice, i));
    turnstile_leave(&thinner->turnstile);
}

/* States have all ended by now, but a counter or a channel holds to the end of the trace. */
static void strand_finish(Thinner *thinner, Strand *strand)
{
    if (strand->shown.type->is_amount)
        show_amount(thinner, strand);
    if (strand->open.depth > 0) {
        advance(thinner, strand, thinner->schema->duration);
        end_top(thinner, strand);
    }
    if (strand->open.capacity > 0) {
        end_stretch(thinner, strand, strand->now);
        uncover(thinner, strand, strand->now);
    }
}

void thin(Schema *schema, Sorter *records, int64_t grain, Sorter *thinned)
{
    g_autoptr(Levels) levels = levels_new(schema);
    g_autofree Strand **strands = g_new0(Strand *, schema->tracks->len + schema->containers->len);
    g_autoptr(GPtrArray) in_use = g_ptr_array_new_with_free_func(strand_free);
    Thinner thinner = {TURNSTILE_INIT, schema, grain, levels, .strands = strands, .in_use = in_use};
    machine_init(&thinner.machine, schema, sorter_add_lane(thinned), NULL);
    sorter_read(records, 0, thin_slice, &thinner);
    for (guint i = 0; i < in_use->len; i++)
        strand_finish(&thinner, in_use->pdata[i]);
    machine_finish(&thinner.machine, 0);
}
