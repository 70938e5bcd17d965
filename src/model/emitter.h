/* The state machine through which readers make records. Each shard has one emitter, and uses it
 * from one thread.
 *
 * Whatever the emitter is told, its output is valid: the changes of a state track are in time order
 * and know when they end, no pop finds an empty stack, every state is closed, and every link has
 * both ends and a unique key. It warns of whatever it has to repair.
 *
 * Times are in nanoseconds since the start of the trace, and are not negative. The changes of one
 * state track must come in time order. Everything else may come in any order. */
#ifndef MODEL_EMITTER_H
#define MODEL_EMITTER_H

#include "model/schema.h"
#include "model/task.h"
#include "sort/sorter.h"
#include "util/map.h"

typedef struct {
    RunWriter *run_writer;
    Schema *schema;
    const Location *location; /* for warnings: the reader points it at its position; may be NULL */
    int64_t end;           /* the latest time of any event, counter or link, or of a closed state */
    GPtrArray *stacks;     /* the state tracks */
    GPtrArray *in_block;   /* the state tracks that have a change in the current block */
    GHashTable *link_keys; /* from a Track to a Map that has a bit for each key in use */
    uint64_t spare_keys;
    bool lossy; /* the reader sets it if events are missing; an unmatched pop is then no warning */
} Emitter;

typedef struct {
    int64_t start, end;
    Container *from, *to;
    uint64_t size; /* in bytes */
    uint64_t key;  /* tells it from the other links of its track, which one shard must emit */
    int64_t tag;
} Link;

/* The driver calls these two for a reader's shards. emitter_finish() ends the open states at `end`,
 * closes the RunWriter and frees what the emitter holds. */
void emitter_init(Emitter *emitter, Schema *schema, RunWriter *run_writer,
                  const Location *location);
void emitter_finish(Emitter *emitter, int64_t end);

/* Makes `value` the only state of the track. Unlike emitter_set(), it starts a new state even if
 * the value is the same, as when one task follows another of the same name. The fields may be NULL,
 * and may follow in a second call with the same time and value. */
void emitter_begin(Emitter *emitter, Track *track, int64_t time, ValueId value,
                   const Fields *fields);

/* Ends all the states of the track, as when its thread ends. */
void emitter_clear(Emitter *emitter, Track *track, int64_t time);

/* The same for every track, as when events are lost. */
void emitter_clear_all(Emitter *emitter, int64_t time);

/* Adds `amount` per second, taken evenly from `start` to `end`, to a counter. */
void emitter_rate(Emitter *emitter, Track *track, int64_t start, int64_t end, double amount);

/* Paje requires unique link keys, so a key that is already in use is replaced by a new one. */
void emitter_link(Emitter *emitter, Track *track, const Link *link, const Fields *fields);

/* Pushes a state that has fields, which may be NULL. */
void emitter_push_fields(Emitter *emitter, Track *track, int64_t time, ValueId value,
                         const Fields *fields);

/* The slow paths of the inline functions below. */
int64_t emitter_prepare(Emitter *emitter, Track *track, int64_t time);
void emitter_grow_stack(Track *track);
void emitter_underflow(Emitter *emitter, const Track *track);

/* Appends a change of state, and fills in the end of the change before it. The caller keeps the
 * track's stack, and fills the `words` of data. */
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

/* Makes room on the track's stack for a state that is about to be pushed. */
static inline void emitter_save_top(Track *track)
{
    if (G_UNLIKELY(track->depth >= track->capacity))
        emitter_grow_stack(track);
    track->below[track->depth++] = track->top;
}

/* `value` is not 0. */
static inline void emitter_push(Emitter *emitter, Track *track, int64_t time, ValueId value)
{
    emitter_save_top(track);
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
    /* Programs that read Paje disagree on what a set does above other states, so avoid that. */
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

/* Appends any record but a change of state. */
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

/* Gives two channels the same value, with a single record where that is possible. */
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

/* A step in the life of a task: see model/task.h. `value` is 0 except for TASK_STARTED. */
static inline void emitter_task(Emitter *emitter, const Container *container, int64_t time,
                                TaskId task, TaskStep step, ValueId value)
{
    Record *record =
        run_writer_append(emitter->run_writer, 1, time, RECORD_TASK, 0, value, (int64_t)task);
    memcpy(record->data, &(TaskData){.step = step, .container = container->id}, sizeof(uint64_t));
}

/* Records that `task` cannot start before `predecessor` has ended. */
static inline void emitter_dependency(Emitter *emitter, const Container *process, int64_t time,
                                      TaskId predecessor, TaskId task)
{
    TaskData data = {.step = TASK_DEPENDS, .container = process->id, .predecessor = predecessor};
    Record *record = run_writer_append(emitter->run_writer, record_words(sizeof data), time,
                                       RECORD_TASK, 0, 0, (int64_t)task);
    memcpy(record->data, &data, sizeof data);
}

#endif
