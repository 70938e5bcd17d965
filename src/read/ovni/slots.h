/* Writes the channels of a thread, which its row shows in some states and its CPU's row while it
 * runs there alone. */
#ifndef READ_OVNI_SLOTS_H
#define READ_OVNI_SLOTS_H

#include "read/ovni/replay.h"

/* The slow paths of what follows. */
bool slot_deepen(Replay *replay, Slot *slot);
bool slot_unwind(Replay *replay, Thread *thread, unsigned channel, int64_t value);

static inline Track *slot_track(Replay *replay, Thread *thread, unsigned channel)
{
    return replay_track(replay, &thread->slots[channel].track, thread->container,
                        replay->shown[channel].on_thread);
}

static inline Track *cpu_track(Replay *replay, Cpu *cpu, unsigned channel)
{
    return replay_track(replay, &cpu->tracks[channel], cpu->container,
                        replay->shown[channel].on_cpu);
}

__attribute__((always_inline)) static inline void slot_write(Replay *replay, Thread *thread,
                                                             unsigned channel, int64_t value)
{
    thread->slots[channel].top = value;
    if (!(replay->shown[channel].when & thread->standing))
        return;
    Track *track = slot_track(replay, thread, channel);
    if (thread->shown_on)
        emitter_channels(&replay->emitter, track, cpu_track(replay, thread->shown_on, channel),
                         replay->now, value);
    else
        emitter_channel(&replay->emitter, track, replay->now, value);
}

static inline void slot_push(Replay *replay, Thread *thread, unsigned channel, int64_t value,
                             Look look)
{
    Slot *slot = &thread->slots[channel];
    if (G_UNLIKELY(slot->top == value) && !(replay->shown[channel].flags & REPEATS))
        BREACH(replay, "it begins what the thread is already in");
    if (G_UNLIKELY(slot->depth == slot->capacity) && !slot_deepen(replay, slot))
        return;
    slot->below[slot->depth++] = slot->top;
    slot_write(replay, thread, channel, value);
    if (look.thread)
        timeline_push(replay, thread, channel, look);
}

static inline void slot_pop_top(Replay *replay, Thread *thread, unsigned channel)
{
    Slot *slot = &thread->slots[channel];
    slot_write(replay, thread, channel, slot->below[--slot->depth]);
    if (thread->layer_count > 0 && replay->shown[channel].flags & DRAWN)
        timeline_pop(replay, thread, channel);
}

static inline void slot_pop(Replay *replay, Thread *thread, unsigned channel, int64_t value)
{
    const Slot *slot = &thread->slots[channel];
    if (G_LIKELY(slot->top == value && slot->depth > 0) ||
        slot_unwind(replay, thread, channel, value))
        slot_pop_top(replay, thread, channel);
}

#endif
