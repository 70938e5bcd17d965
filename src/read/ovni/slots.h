/* Writes the channels of a thread. The thread's row shows a channel in certain thread states,
 * and a CPU's row shows it while the thread is the only one running there. Only the loom's shard
 * may call these functions. */
#ifndef READ_OVNI_SLOTS_H
#define READ_OVNI_SLOTS_H

#include "read/ovni/interpreter.h"

/* The slow paths of the inline functions below. */
bool slot_grow(OvniInterpreter *interpreter, OvniSlot *slot);
bool slot_unwind(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel, int64_t value);

static inline Track *slot_track(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    return schema_lazy_track(interpreter->emitter->schema, &thread->slots[channel].track,
                             thread->container, interpreter->channel_info[channel].on_thread);
}

static inline Track *cpu_track(OvniInterpreter *interpreter, OvniCpu *cpu, unsigned channel)
{
    return schema_lazy_track(interpreter->emitter->schema, &cpu->tracks[channel], cpu->container,
                             interpreter->channel_info[channel].on_cpu);
}

__attribute__((always_inline)) static inline void
slot_write(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel, int64_t value)
{
    thread->slots[channel].top = value;
    if (!(interpreter->channel_info[channel].when & thread->state_mask))
        return;
    Track *track = slot_track(interpreter, thread, channel);
    if (thread->shown_on)
        emitter_channels(interpreter->emitter, track,
                         cpu_track(interpreter, thread->shown_on, channel), interpreter->now,
                         value);
    else
        emitter_channel(interpreter->emitter, track, interpreter->now, value);
}

static inline void slot_push(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                             int64_t value, OvniDisplayValues display)
{
    OvniSlot *slot = &thread->slots[channel];
    if (G_UNLIKELY(slot->top == value) && !(interpreter->channel_info[channel].flags & REPEATS))
        WARN_RULE(interpreter, "it begins what the thread is already in");
    if (G_UNLIKELY(slot->depth == slot->capacity) && !slot_grow(interpreter, slot))
        return;
    slot->below[slot->depth++] = slot->top;
    slot_write(interpreter, thread, channel, value);
    if (display.thread)
        timeline_push(interpreter, thread, channel, display);
}

static inline void slot_pop_top(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    OvniSlot *slot = &thread->slots[channel];
    slot_write(interpreter, thread, channel, slot->below[--slot->depth]);
    if (thread->layer_count > 0 && interpreter->channel_info[channel].flags & DRAWN)
        timeline_pop(interpreter, thread, channel);
}

static inline void slot_pop(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                            int64_t value)
{
    const OvniSlot *slot = &thread->slots[channel];
    if (G_LIKELY(slot->top == value && slot->depth > 0) ||
        slot_unwind(interpreter, thread, channel, value))
        slot_pop_top(interpreter, thread, channel);
}

#endif
