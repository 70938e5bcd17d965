/* The rows that viewers other than Paraver draw. The subsystems and tasks of all of a thread's
 * models are layers of one stack, in the order in which they began. */
#include <inttypes.h>

#include "model/colour.h"
#include "read/ovni/replay.h"

void timeline_show_cpu(Replay *replay, Cpu *cpu)
{
    const Catalogue *catalogue = replay->catalogue;
    const Thread *thread = cpu->sole;
    if (cpu->is_virtual)
        return;
    Track *track = replay_track(replay, &cpu->timeline, cpu->container, catalogue->cpu_states);
    emitter_set(&replay->emitter, track, replay->now,
                thread             ? thread->layers[thread->layer_count - 1].look.cpu
                : cpu->running > 0 ? catalogue->states[THREAD_RUNNING].cpu
                                   : catalogue->idle);
}

static void layer_add(Replay *replay, Thread *thread, Layer layer)
{
    if (thread->layer_count == thread->layer_capacity) {
        thread->layer_capacity = MAX(2 * thread->layer_capacity, 4);
        thread->layers = g_renew(Layer, thread->layers, thread->layer_capacity);
    }
    if (!layer.look.cpu)
        layer.look.cpu = thread->layer_count > 1 ? thread->layers[thread->layer_count - 1].look.cpu
                                                 : replay->catalogue->runtime;
    thread->layers[thread->layer_count++] = layer;
    emitter_push(&replay->emitter, thread->timeline, replay->now, layer.look.thread);
}

static void layer_drop(Replay *replay, Thread *thread)
{
    thread->layer_count--;
    emitter_pop(&replay->emitter, thread->timeline, replay->now);
}

/* What happens to a thread that is not active, such as a context switch, is no news. */
void timeline_push(Replay *replay, Thread *thread, unsigned channel, Look look)
{
    if (!(thread->standing & WHEN_ACTIVE))
        return;
    layer_add(replay, thread, (Layer){.channel = channel, .look = look});
    if (thread->shown_on)
        timeline_show_cpu(replay, thread->shown_on);
}

/* The index of the channel's highest layer below `end`, or 0, which is the thread's own. */
static uint32_t layer_find(const Thread *thread, unsigned channel, uint32_t end)
{
    while (end > 1 && thread->layers[end - 1].channel != channel)
        end--;
    return end > 1 ? end - 1 : 0;
}

/* Models need not nest in each other. When one ends a layer under those of others, what it returns
 * to is the latest news, and so goes on top. */
static void layer_extract(Replay *replay, Thread *thread, unsigned channel, uint32_t index)
{
    uint32_t raised = replay->shown[channel].flags & DRAWN ? layer_find(thread, channel, index) : 0;
    uint32_t count = thread->layer_count;
    Layer uncovered = thread->layers[raised];
    while (thread->layer_count > (raised ? raised : index))
        layer_drop(replay, thread);
    for (uint32_t i = thread->layer_count + 1; i < count; i++)
        if (i != index)
            layer_add(replay, thread, thread->layers[i]);
    if (raised)
        layer_add(replay, thread, uncovered);
}

void timeline_pop(Replay *replay, Thread *thread, unsigned channel)
{
    uint32_t index = layer_find(thread, channel, thread->layer_count);
    if (index == 0)
        return;
    if (G_LIKELY(index + 1 == thread->layer_count))
        layer_drop(replay, thread);
    else
        layer_extract(replay, thread, channel, index);
    if (thread->shown_on)
        timeline_show_cpu(replay, thread->shown_on);
}

static void timeline_end(Replay *replay, Thread *thread)
{
    while (thread->layer_count > 0)
        layer_drop(replay, thread);
    for (unsigned channel = FIXED_CHANNELS; channel < replay->catalogue->channel_count; channel++) {
        Track *track = thread->drawn[channel - FIXED_CHANNELS];
        if (track && track->type->kind == TYPE_STATE)
            emitter_clear(&replay->emitter, track, replay->now);
        else if (track)
            emitter_level(&replay->emitter, track,
                          replay->shown[channel].mark ? replay->now : thread->counted, 0);
    }
}

void timeline_become(Replay *replay, Thread *thread, ThreadState state)
{
    const Catalogue *catalogue = replay->catalogue;
    if (!(thread->standing & WHEN_ALIVE)) {
        timeline_end(replay, thread);
        return;
    }
    if (thread->layer_count == 0) {
        replay_track(replay, &thread->timeline, thread->container, catalogue->thread_states);
        layer_add(replay, thread,
                  (Layer){.channel = CHANNEL_NONE, .look = catalogue->states[THREAD_RUNNING]});
        thread->counted = replay->now;
    }
    timeline_pop(replay, thread, CHANNEL_STATE);
    if (state != THREAD_RUNNING)
        layer_add(replay, thread,
                  (Layer){.channel = CHANNEL_STATE, .look = catalogue->states[state]});
}

void timeline_show_lost(Replay *replay, Thread *thread, bool lost)
{
    enum { LAYER_LOST = CHANNEL_TID }; /* a channel that has no layers of its own */
    bool shown = layer_find(thread, LAYER_LOST, thread->layer_count) > 0;
    if (!lost)
        timeline_pop(replay, thread, LAYER_LOST);
    else if (!shown && thread->layer_count > 0)
        layer_add(replay, thread, (Layer){.channel = LAYER_LOST, .look = replay->catalogue->lost});
    if (thread->shown_on)
        timeline_show_cpu(replay, thread->shown_on);
}

static Track *drawn_track(Replay *replay, Thread *thread, unsigned channel)
{
    return replay_track(replay, &thread->drawn[channel - FIXED_CHANNELS], thread->container,
                        replay->shown[channel].drawn);
}

/* A thread may flush while it is paused or after it has ended, when its stack shows nothing. */
void timeline_show_flush(Replay *replay, Thread *thread)
{
    const Catalogue *catalogue = replay->catalogue;
    Track *track = replay_track(replay, &thread->flushes, thread->container, catalogue->flushes);
    if (thread->slots[CHANNEL_FLUSH].top)
        emitter_set(&replay->emitter, track, replay->now, catalogue->flushing);
    else
        emitter_clear(&replay->emitter, track, replay->now);
}

static ValueId mark_state(Replay *replay, unsigned channel, int64_t value)
{
    Map *known = &replay->mark_states[channel - FIXED_CHANNELS];
    if (!map_get(known, (uint64_t)value)) {
        const Shown *shown = &replay->shown[channel];
        const char *label = g_hash_table_lookup(shown->mark->labels, &value);
        g_autofree char *name = label ? g_strdup(label) : g_strdup_printf("%" PRId64, value);
        ValueId state =
            schema_value(replay->emitter.schema, &(Value){.type = shown->drawn,
                                                          .alias = NULL,
                                                          .name = name,
                                                          .colour = colour_of_name(name),
                                                          .activity = ACTIVITY_RUNTIME});
        map_add(known, (uint64_t)value, GUINT_TO_POINTER(state));
    }
    return GPOINTER_TO_UINT(map_get(known, (uint64_t)value));
}

void timeline_show_mark(Replay *replay, Thread *thread, unsigned channel)
{
    Track *track = drawn_track(replay, thread, channel);
    int64_t value = thread->slots[channel].top;
    if (track->type->kind == TYPE_COUNTER)
        emitter_level(&replay->emitter, track, replay->now, value);
    else if (value)
        emitter_set(&replay->emitter, track, replay->now, mark_state(replay, channel, value));
    else
        emitter_clear(&replay->emitter, track, replay->now);
}

/* A reading is the increase since the one before, and is drawn over that time. */
void timeline_show_count(Replay *replay, Thread *thread, unsigned channel)
{
    emitter_level(&replay->emitter, drawn_track(replay, thread, channel), thread->counted,
                  thread->slots[channel].top);
}
