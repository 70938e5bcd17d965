/* The state machine through which every reader makes records; one for each shard.
 *
 * Whatever it is told, what comes out is valid: the changes of a state track are in time order and
 * know their end, no pop finds an empty stack, every state is closed, every link has both ends and
 * a key of its own. What it has to repair, it reports.
 *
 * Times are not negative. Events, counters and links may come in any order. */
#ifndef MODEL_MACHINE_H
#define MODEL_MACHINE_H

#include "base/map.h"
#include "model/schema.h"
#include "order/sorter.h"

typedef struct {
    Lane *lane;
    Schema *schema;
    const Place *place;    /* where the reader is, for warnings; may be NULL */
    int64_t end;           /* the latest time of any event, counter or link, or of a closed state */
    GPtrArray *stacks;     /* the state tracks */
    GPtrArray *in_block;   /* those with a change in the lane's open block */
    GHashTable *link_keys; /* Track to Map: a bit for each key that has served */
    uint64_t spare_keys;
    bool lossy; /* the reader knows that events are missing, so stray pops are no news */
} Machine;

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

void machine_init(Machine *machine, Schema *schema, Lane *lane, const Place *place);

/* Ends the states still open at `end`, closes the lane and frees what the machine holds. */
void machine_finish(Machine *machine, int64_t end);

/* Makes `value` the only state of the track, even if it is that already: a task begins so. The
 * fields may follow in a second call with the same time and value. */
void machine_begin(Machine *machine, Track *track, int64_t time, ValueId value,
                   const Fields *fields);

/* Ends all the states of the track, as when its thread ends. */
void machine_clear(Machine *machine, Track *track, int64_t time);

/* The same for every track, as when events are lost. */
void machine_clear_all(Machine *machine, int64_t time);

/* Adds `amount` per second, taken evenly from `start` to `end`, to a counter. */
void machine_rate(Machine *machine, Track *track, int64_t start, int64_t end, double amount);

/* The link gets another key if its own has served. */
void machine_link(Machine *machine, Track *track, const Link *link, const Fields *fields);

/* The slow paths of what follows. */
int64_t machine_prepare(Machine *machine, Track *track, int64_t time);
void machine_deepen(Track *track);
void machine_underflow(Machine *machine, const Track *track);

static inline Record *machine_change(Machine *machine, Track *track, int64_t time, RecordKind kind,
                                     ValueId value, size_t words)
{
    if (G_UNLIKELY(!track->open || time < track->since))
        time = machine_prepare(machine, track, time);
    else
        track->open->number = time;
    track->open = NULL;
    Record *record = lane_reserve(machine->lane, words);
    record_init(record, words, time, kind, (track->top & VALUE_TASK) != 0, track->id, value, time);
    if (G_UNLIKELY(!track->in_block)) {
        track->in_block = true;
        g_ptr_array_add(machine->in_block, track);
    }
    track->ran_tasks |= (value & VALUE_TASK) != 0;
    track->open = record;
    track->since = time;
    track->top = value;
    return record;
}

/* `value` is not 0. */
static inline void machine_push(Machine *machine, Track *track, int64_t time, ValueId value)
{
    if (G_UNLIKELY(track->depth >= track->capacity))
        machine_deepen(track);
    track->below[track->depth++] = track->top;
    machine_change(machine, track, time, RECORD_PUSH, value, 0);
}

static inline void machine_pop(Machine *machine, Track *track, int64_t time)
{
    if (G_UNLIKELY(track->depth == 0)) {
        machine_underflow(machine, track);
        return;
    }
    ValueId uncovered = --track->depth ? track->below[track->depth] : 0;
    machine_change(machine, track, time, RECORD_POP, uncovered, 0);
}

/* Replaces the top of the stack. The value 0 stands for no state, and so ends the top one. */
static inline void machine_set(Machine *machine, Track *track, int64_t time, ValueId value)
{
    if (value == track->top)
        return;
    /* Paje's readers disagree on what a set does above other states. */
    if (G_UNLIKELY(track->depth > 1 || !value)) {
        machine_pop(machine, track, time);
        if (value)
            machine_push(machine, track, track->since, value);
        return;
    }
    track->depth = 1;
    machine_change(machine, track, time, RECORD_SET, value, 0);
}

/* Sets, pushes or pops, as `kind` says. */
static inline void machine_apply(Machine *machine, Track *track, int64_t time, RecordKind kind,
                                 ValueId value)
{
    if (kind == RECORD_SET)
        machine_set(machine, track, time, value);
    else if (kind == RECORD_PUSH)
        machine_push(machine, track, time, value);
    else
        machine_pop(machine, track, time);
}

static inline Record *machine_note(Machine *machine, Track *track, int64_t time, RecordKind kind,
                                   uint32_t value, int64_t number, size_t words)
{
    track->used = true;
    machine->end = MAX(machine->end, time);
    return lane_append(machine->lane, words, time, kind, track->id, value, number);
}

/* `what` is a ValueId if the track's type is named, and else a number. */
static inline void machine_event(Machine *machine, Track *track, int64_t time, int64_t what,
                                 const Fields *fields)
{
    bool named = track->type->format == EVENT_NAMED;
    Record *record = machine_note(machine, track, time, RECORD_EVENT, named ? (ValueId)what : 0,
                                  what, fields ? fields_words(fields) : 0);
    if (fields)
        fields_pack(fields, record->data);
}

static inline void machine_level(Machine *machine, Track *track, int64_t time, int64_t level)
{
    machine_note(machine, track, time, RECORD_LEVEL, 0, level, 0);
}

/* `what` is a ValueId or 0 if the track's type is named, and else a number. */
static inline void machine_channel(Machine *machine, Track *track, int64_t time, int64_t what)
{
    machine_note(machine, track, time, RECORD_CHANNEL, 0, what, 0);
}

/* The same for two tracks at once, at the price of one. */
static inline void machine_channels(Machine *machine, Track *track, Track *twin, int64_t time,
                                    int64_t what)
{
    bool apart = machine->schema->selected;
    twin->used = true;
    machine_note(machine, track, time, RECORD_CHANNEL, apart ? 0 : twin->id + 1, what, 0);
    if (G_UNLIKELY(apart))
        machine_channel(machine, twin, time, what);
}

/* A counter that is only added to starts at 0. */
static inline void machine_add(Machine *machine, Track *track, int64_t time, int64_t change)
{
    machine_note(machine, track, time, RECORD_ADD, 0, change, 0);
}

#endif
