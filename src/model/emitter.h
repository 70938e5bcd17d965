/* The state machine through which every reader makes records; one for each shard.
 *
 * Whatever it is told, what comes out is valid: the changes of a state track are in time order and
 * know their end, no pop finds an empty stack, every state is closed, every link has both ends and
 * a key of its own. What it has to repair, it reports.
 *
 * Times are not negative. Events, counters and links may come in any order. */
#ifndef MODEL_EMITTER_H
#define MODEL_EMITTER_H

#include "model/schema.h"
#include "sort/sorter.h"
#include "util/map.h"

typedef struct {
    RunWriter *run_writer;
    Schema *schema;
    const Location *location; /* where the reader is, for warnings; may be NULL */
    int64_t end;           /* the latest time of any event, counter or link, or of a closed state */
    GPtrArray *stacks;     /* the state tracks */
    GPtrArray *in_block;   /* those with a change in the lane's open block */
    GHashTable *link_keys; /* Track to Map: a bit for each key that has served */
    uint64_t spare_keys;
    bool lossy; /* the reader knows that events are missing, so stray pops are no news */
} Emitter;

typedef struct {
    int64_t start, end;
    Container *from, *to;
    uint64_t size, key;
    int64_t tag;
} Link;

/* The data of both records of a link. In the first, its fields follow. */
typedef struct {
    uint64_t peer; /* the container at the other end */
    uint64_t size, key;
    int64_t tag;
} LinkData;

enum { LINK_WORDS = sizeof(LinkData) / sizeof(uint64_t) };

void emitter_init(Emitter *emitter, Schema *schema, RunWriter *run_writer,
                  const Location *location);

/* Ends the states still open at `end`, closes the lane and frees what the machine holds. */
void emitter_finish(Emitter *emitter, int64_t end);

/* Makes `value` the only state of the track, even if it is that already: a task begins so. The
 * fields may follow in a second call with the same time and value. */
void emitter_begin(Emitter *emitter, Track *track, int64_t time, ValueId value,
                   const Fields *fields);

/* Ends all the states of the track, as when its thread ends. */
void emitter_clear(Emitter *emitter, Track *track, int64_t time);

/* The same for every track, as when events are lost. */
void emitter_clear_all(Emitter *emitter, int64_t time);

/* Adds `amount` per second, taken evenly from `start` to `end`, to a counter. */
void emitter_rate(Emitter *emitter, Track *track, int64_t start, int64_t end, double amount);

/* The link gets another key if its own has served. */
void emitter_link(Emitter *emitter, Track *track, const Link *link, const Fields *fields);

/* The slow paths of what follows. */
int64_t emitter_prepare(Emitter *emitter, Track *track, int64_t time);
void emitter_grow_stack(Track *track);
void emitter_underflow(Emitter *emitter, const Track *track);

static inline Record *emitter_change(Emitter *emitter, Track *track, int64_t time, RecordKind kind,
                                     ValueId value, size_t words)
{
    if (G_UNLIKELY(!track->open || time < track->since))
        time = emitter_prepare(emitter, track, time);
    else
        track->open->number = time;
    track->open = NULL;
    Record *record = run_writer_reserve(emitter->run_writer, words);
    record_init(record, words, time, kind, (track->top & VALUE_TASK) != 0, track->id, value, time);
    if (G_UNLIKELY(!track->in_block)) {
        track->in_block = true;
        g_ptr_array_add(emitter->in_block, track);
    }
    track->ran_tasks |= (value & VALUE_TASK) != 0;
    track->open = record;
    track->since = time;
    track->top = value;
    return record;
}

/* `value` is not 0. */
static inline void emitter_push(Emitter *emitter, Track *track, int64_t time, ValueId value)
{
    if (G_UNLIKELY(track->depth >= track->capacity))
        emitter_grow_stack(track);
    track->below[track->depth++] = track->top;
    emitter_change(emitter, track, time, RECORD_PUSH, value, 0);
}

static inline void emitter_pop(Emitter *emitter, Track *track, int64_t time)
{
    if (G_UNLIKELY(track->depth == 0)) {
        emitter_underflow(emitter, track);
        return;
    }
    ValueId uncovered = --track->depth ? track->below[track->depth] : 0;
    emitter_change(emitter, track, time, RECORD_POP, uncovered, 0);
}

/* Replaces the top of the stack. The value 0 stands for no state, and so ends the top one. */
static inline void emitter_set(Emitter *emitter, Track *track, int64_t time, ValueId value)
{
    if (value == track->top)
        return;
    /* Paje's readers disagree on what a set does above other states. */
    if (G_UNLIKELY(track->depth > 1 || !value)) {
        emitter_pop(emitter, track, time);
        if (value)
            emitter_push(emitter, track, track->since, value);
        return;
    }
    track->depth = 1;
    emitter_change(emitter, track, time, RECORD_SET, value, 0);
}

/* Sets, pushes or pops, as `kind` says. */
static inline void emitter_apply(Emitter *emitter, Track *track, int64_t time, RecordKind kind,
                                 ValueId value)
{
    if (kind == RECORD_SET)
        emitter_set(emitter, track, time, value);
    else if (kind == RECORD_PUSH)
        emitter_push(emitter, track, time, value);
    else
        emitter_pop(emitter, track, time);
}

static inline Record *emitter_append(Emitter *emitter, Track *track, int64_t time, RecordKind kind,
                                     uint32_t value, int64_t number, size_t words)
{
    track->used = true;
    emitter->end = MAX(emitter->end, time);
    return run_writer_append(emitter->run_writer, words, time, kind, track->id, value, number);
}

/* `what` is a ValueId if the track's type is named, and else a number. */
static inline void emitter_event(Emitter *emitter, Track *track, int64_t time, int64_t what,
                                 const Fields *fields)
{
    bool named = track->type->format == EVENT_NAMED;
    Record *record = emitter_append(emitter, track, time, RECORD_EVENT, named ? (ValueId)what : 0,
                                    what, fields ? fields_words(fields) : 0);
    if (fields)
        fields_pack(fields, record->data);
}

static inline void emitter_level(Emitter *emitter, Track *track, int64_t time, int64_t level)
{
    emitter_append(emitter, track, time, RECORD_LEVEL, 0, level, 0);
}

/* `what` is a ValueId or 0 if the track's type is named, and else a number. */
static inline void emitter_channel(Emitter *emitter, Track *track, int64_t time, int64_t what)
{
    emitter_append(emitter, track, time, RECORD_CHANNEL, 0, what, 0);
}

/* The same for two tracks at once, at the price of one. */
static inline void emitter_channels(Emitter *emitter, Track *track, Track *twin, int64_t time,
                                    int64_t what)
{
    bool apart = emitter->schema->selected;
    twin->used = true;
    emitter_append(emitter, track, time, RECORD_CHANNEL, apart ? 0 : twin->id + 1, what, 0);
    if (G_UNLIKELY(apart))
        emitter_channel(emitter, twin, time, what);
}

/* A counter that is only added to starts at 0. */
static inline void emitter_add(Emitter *emitter, Track *track, int64_t time, int64_t change)
{
    emitter_append(emitter, track, time, RECORD_ADD, 0, change, 0);
}

#endif
