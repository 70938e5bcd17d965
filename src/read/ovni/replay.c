/* Merges the streams of a loom, and hands each event to what it concerns. */
#include "read/ovni/breakdown.h"
#include "read/ovni/slots.h"
#include "util/heap.h"
#include "util/text.h"

enum { PROGRESS_STEP = 1 << 16 };

typedef struct {
    ObsCursor cursor;
    Thread *thread;
} Feed;

const Location *replay_location(Replay *replay)
{
    replay->location = input_location(
        replay->cursor->obs->source.input,
        replay->cursor->limit ? (int64_t)obs_cursor_offset(replay->cursor) : NO_OFFSET);
    return &replay->location;
}

static void apply_unknown(Replay *replay, Thread *thread)
{
    const uint8_t *letters = replay->cursor->at + 1;
    const Type *type = replay->catalogue->unknown_events;
    Map *known = &replay->unknown_events;
    BREACH(replay, "no model known here has it; it is shown as a point event");
    if (!map_get(known, rules_key(letters))) {
        g_autofree char *raw = g_strndup((const char *)letters, 3);
        g_autofree char *name = text_clean(raw);
        map_add(
            known, rules_key(letters),
            GUINT_TO_POINTER(schema_value(replay->emitter.schema, &(Value){type, .name = name})));
    }
    emitter_event(&replay->emitter,
                  replay_track(replay, &thread->unknown_events, thread->container, type),
                  replay->now, GPOINTER_TO_UINT(map_get(known, rules_key(letters))), NULL);
}

static void apply_mark(Replay *replay, Thread *thread, Action action, Payload payload)
{
    int64_t value = payload_long(payload, 0);
    uint32_t type = payload_word(payload, 2);
    unsigned channel = type < MARK_TYPES ? replay->catalogue->mark_channels[type] : 0;
    if (!channel || value == 0) {
        BREACH(replay, "a mark needs a type below %d and a value other than 0", MARK_TYPES);
        return;
    }
    const Mark *mark = replay->shown[channel].mark;
    if (!mark->defined)
        JOINT_BREACH(replay, "no thread defines mark %u", type);
    else if (mark->stacked == (action == ACTION_SET))
        BREACH(replay, "mark %u is %s stack", type, mark->stacked ? "a" : "no");
    if (action == ACTION_PUSH)
        slot_push(replay, thread, channel, value, (Look){0});
    else if (action == ACTION_POP)
        slot_pop(replay, thread, channel, value);
    else
        slot_write(replay, thread, channel, value);
    if (replay->catalogue->timeline)
        timeline_show_mark(replay, thread, channel);
}

static void apply_counters(Replay *replay, Thread *thread, Payload payload)
{
    const Catalogue *catalogue = replay->catalogue;
    unsigned count = catalogue->channel_count - catalogue->first_counter;
    if (payload.size != (size_t)8 * count)
        BREACH(replay, "it has %zu bytes for %u counters", payload.size, count);
    for (unsigned i = 0; i < MIN(count, payload.size / 8); i++) {
        slot_write(replay, thread, catalogue->first_counter + i, payload_long(payload, i));
        if (catalogue->timeline)
            timeline_show_count(replay, thread, catalogue->first_counter + i);
    }
    thread->counted = replay->now;
}

/* All but the pushes and pops of constants. */
__attribute__((noinline)) static void apply_other(Replay *replay, Thread *thread, const Rule *rule)
{
    Payload payload = obs_cursor_payload(replay->cursor);
    if (payload.size < rule->min) {
        BREACH(replay, "its payload has %zu bytes instead of %u; it is left out", payload.size,
               rule->min);
        return;
    }
    int32_t cpu = (int32_t)payload_word(payload, 0);
    switch (rule->action) {
    case ACTION_UNKNOWN:
        apply_unknown(replay, thread);
        break;
    case ACTION_SET:
        if (thread->slots[rule->channel].top == rule->argument)
            BREACH(replay, "the thread is in that state already");
        slot_write(replay, thread, rule->channel, rule->argument);
        break;
    case ACTION_NONE:
    case ACTION_UNSORTED:
        break;
    case ACTION_EXECUTE:
        thread_execute(replay, thread, cpu);
        break;
    case ACTION_BECOME:
        thread_become(replay, thread, rule->argument);
        break;
    case ACTION_MOVE:
        thread_move(replay, thread, cpu);
        break;
    case ACTION_MOVE_OTHER:
        thread_move_other(replay, thread, cpu, payload_word(payload, 1));
        break;
    case ACTION_MARK:
        apply_mark(replay, thread, rule->argument, payload);
        break;
    case ACTION_COUNTERS:
        apply_counters(replay, thread, payload);
        break;
    default:
        task_apply(replay, thread, rule, payload);
    }
}

/* After the kernel or the tracer has stopped the thread, or let it go on. */
static void apply_interruption(Replay *replay, Thread *thread, unsigned channel)
{
    if (channel == CHANNEL_KERNEL)
        thread->standing =
            (thread->standing & WHEN_ANY) | (thread->slots[CHANNEL_KERNEL].top ? WHEN_OUT : 0);
    else if (replay->catalogue->flushes)
        timeline_show_flush(replay, thread);
}

static inline void apply(Replay *replay, Thread *thread, const Rules *rules, const uint8_t *event)
{
    const Rule *rule = rules_find(rules, event + 1);
    if (G_UNLIKELY(thread->standing & rule->forbidden))
        thread_repair(replay, thread, rule);
    if (rule->action == ACTION_PUSH)
        slot_push(replay, thread, rule->channel, rule->argument,
                  replay->catalogue->rules[rule - rules->all]);
    else if (rule->action == ACTION_POP)
        slot_pop(replay, thread, rule->channel, rule->argument);
    else
        apply_other(replay, thread, rule);
    if (G_UNLIKELY(rule->channel == CHANNEL_KERNEL || rule->channel == CHANNEL_FLUSH))
        apply_interruption(replay, thread, rule->channel);
    if (replay->breakdowns && thread->shown_on && rule->model < TASK_MODELS)
        breakdown_review(replay, thread->shown_on, rule->model, rule->moves_subsystem);
}

/* Returns false if the feed has no more events. One that has not been read yet waits at the first
 * clock of its stream, so that only the threads that are alive hold buffers. */
static bool feed_play(Replay *replay, Feed *feed, int64_t limit, uint64_t *played)
{
    ObsCursor *cursor = &feed->cursor;
    Thread *thread = feed->thread;
    const Rules *rules = replay->catalogue->system->rules;
    int64_t shift = replay->loom->shift;
    replay->cursor = cursor;
    if (G_UNLIKELY(!cursor->buffer)) {
        replay->now = cursor->clock + shift;
        if (!obs_cursor_next(cursor))
            return false;
        thread_begin(replay, thread);
        return true;
    }
    if (G_UNLIKELY(cursor->after_gap)) {
        replay->now = cursor->clock + shift;
        cursor->after_gap = false;
        thread_leave_gap(replay, thread);
    }
    do {
        replay->now = cursor->clock + shift;
        apply(replay, thread, rules, cursor->at);
        ++*played;
        if (G_UNLIKELY(--thread->events_left == 0))
            thread_retire(replay, thread);
        if (!obs_cursor_next(cursor))
            return false;
    } while (cursor->clock < limit && !cursor->after_gap);
    if (G_UNLIKELY(cursor->after_gap))
        thread_enter_gap(replay, thread);
    return true;
}

/* The clock from which no event can change what is kept. A counter is drawn before its reading, and
 * a breakdown mixes all looms. */
static int64_t replay_horizon(const Replay *replay)
{
    const System *system = replay->catalogue->system;
    const T2pConversion *conversion = system->conversion;
    bool kept = replay->breakdowns != NULL;
    for (size_t i = 0; i < replay->thread_count && !kept; i++)
        kept = conversion_keeps(conversion, replay->threads[i].container);
    for (guint i = 0; i <= replay->loom->cpus->len && !kept; i++)
        kept = conversion_keeps(conversion, replay->cpus[i].container);
    int64_t end = conversion_window(conversion).end;
    if (!kept)
        return 0;
    return end > system->duration || system->counters->len > 0 ? INT64_MAX
                                                               : end - replay->loom->shift;
}

static void merge(Replay *replay, HeapEntry *heap, size_t count)
{
    int64_t horizon = replay_horizon(replay);
    Diagnostics *diag = replay->emitter.schema->diag;
    uint64_t played = 0;
    heap_build(heap, count);
    while (count > 0 && heap->key < horizon) {
        Feed *feed = heap->item;
        int64_t limit = MIN(heap_second(heap, count).key, heap->key + PROGRESS_STEP);
        if (feed_play(replay, feed, limit, &played)) {
            heap_replace(heap, count, 0, (HeapEntry){feed->cursor.clock, feed});
        } else {
            obs_cursor_clear(&feed->cursor);
            heap_remove_first(heap, &count);
        }
        if (G_UNLIKELY(played >= PROGRESS_STEP)) {
            diag_advance(diag, played);
            played = 0;
            if (diag_failed(diag))
                break;
        }
    }
}

void replay_run(Replay *replay, size_t buffer_size)
{
    const System *system = replay->catalogue->system;
    g_autofree Feed *feeds = g_new(Feed, 2 * replay->thread_count);
    g_autofree HeapEntry *heap = g_new(HeapEntry, 2 * replay->thread_count);
    size_t count = 0;
    for (Thread *thread = replay->threads; thread < replay->threads + replay->thread_count;
         thread++) {
        const Obs *obs = &thread->file->obs;
        thread->events_left = obs->count;
        for (Part part = PART_IN_ORDER;
             obs->count > 0 && part <= (obs->has_late ? PART_LATE : PART_IN_ORDER); part++) {
            feeds[count].thread = thread;
            obs_cursor_init(&feeds[count].cursor, obs, part, buffer_size);
            heap[count] = (HeapEntry){obs->first, &feeds[count]};
            count++;
        }
    }
    replay->location = input_location(replay->loom->input, NO_OFFSET);
    emitter_init(&replay->emitter, system->conversion->schema, replay->run_writer,
                 &replay->location);
    merge(replay, heap, count);
    emitter_finish(&replay->emitter, system->duration);
    if (replay->changes)
        run_writer_close(replay->changes);
    for (size_t i = 0; i < count; i++)
        obs_cursor_clear(&feeds[i].cursor);
    replay_clear(replay);
}
