/* The rows that viewers other than Paraver draw. The subsystems and tasks of all of a thread's
 * models are layers of one stack, in the order in which they began. */
#include <inttypes.h>

#include "model/colour.h"
#include "read/ovni/interpreter.h"

void timeline_show_cpu(OvniInterpreter *interpreter, OvniCpu *cpu)
{
    const OvniTypes *types = interpreter->types;
    const OvniThread *thread = cpu->sole;
    if (cpu->is_virtual)
        return;
    Track *track = schema_lazy_track(interpreter->emitter->schema, &cpu->timeline, cpu->container,
                                     types->cpu_states);
    emitter_set(interpreter->emitter, track, interpreter->now,
                thread             ? thread->layers[thread->layer_count - 1].display.cpu
                : cpu->running > 0 ? types->states[THREAD_RUNNING].cpu
                                   : types->idle);
}

static void layer_add(OvniInterpreter *interpreter, OvniThread *thread, OvniLayer layer)
{
    if (thread->layer_count == thread->layer_capacity) {
        thread->layer_capacity = MAX(2 * thread->layer_capacity, 4);
        thread->layers = g_renew(OvniLayer, thread->layers, thread->layer_capacity);
    }
    if (!layer.display.cpu)
        layer.display.cpu = thread->layer_count > 1
                                ? thread->layers[thread->layer_count - 1].display.cpu
                                : interpreter->types->runtime;
    thread->layers[thread->layer_count++] = layer;
    emitter_push(interpreter->emitter, thread->timeline, interpreter->now, layer.display.thread);
}

static void layer_drop(OvniInterpreter *interpreter, OvniThread *thread)
{
    thread->layer_count--;
    emitter_pop(interpreter->emitter, thread->timeline, interpreter->now);
}

/* Events of a thread that is not active, such as a context switch, are not drawn. */
void timeline_push(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                   OvniDisplayValues display)
{
    if (!(thread->state_mask & WHEN_ACTIVE))
        return;
    layer_add(interpreter, thread, (OvniLayer){.channel = channel, .display = display});
    if (thread->shown_on)
        timeline_show_cpu(interpreter, thread->shown_on);
}

/* The index of the channel's highest layer below `end`. If it has none, 0: the base layer. */
static uint32_t layer_find(const OvniThread *thread, unsigned channel, uint32_t end)
{
    while (end > 1 && thread->layers[end - 1].channel != channel)
        end--;
    return end > 1 ? end - 1 : 0;
}

/* Removes a layer from the middle of the stack, since models need not nest in each other. The
 * layer to which that model returns is now the most recent state, and so moves to the top. */
static void layer_extract(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                          uint32_t index)
{
    uint32_t raised =
        interpreter->channel_info[channel].flags & DRAWN ? layer_find(thread, channel, index) : 0;
    uint32_t count = thread->layer_count;
    OvniLayer uncovered = thread->layers[raised];
    while (thread->layer_count > (raised ? raised : index))
        layer_drop(interpreter, thread);
    for (uint32_t i = thread->layer_count + 1; i < count; i++)
        if (i != index)
            layer_add(interpreter, thread, thread->layers[i]);
    if (raised)
        layer_add(interpreter, thread, uncovered);
}

void timeline_pop(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    uint32_t index = layer_find(thread, channel, thread->layer_count);
    if (index == 0)
        return;
    if (G_LIKELY(index + 1 == thread->layer_count))
        layer_drop(interpreter, thread);
    else
        layer_extract(interpreter, thread, channel, index);
    if (thread->shown_on)
        timeline_show_cpu(interpreter, thread->shown_on);
}

static void timeline_end(OvniInterpreter *interpreter, OvniThread *thread)
{
    while (thread->layer_count > 0)
        layer_drop(interpreter, thread);
    for (unsigned channel = FIXED_CHANNELS; channel < interpreter->types->channel_count;
         channel++) {
        Track *track = thread->drawn[channel - FIXED_CHANNELS];
        if (track && track->type->kind == TYPE_STATE)
            emitter_clear(interpreter->emitter, track, interpreter->now);
        else if (track)
            emitter_level(
                interpreter->emitter, track,
                interpreter->channel_info[channel].mark ? interpreter->now : thread->counted, 0);
    }
}

void timeline_become(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state)
{
    const OvniTypes *types = interpreter->types;
    if (!(thread->state_mask & WHEN_ALIVE)) {
        timeline_end(interpreter, thread);
        return;
    }
    if (thread->layer_count == 0) {
        schema_lazy_track(interpreter->emitter->schema, &thread->timeline, thread->container,
                          types->thread_states);
        layer_add(interpreter, thread,
                  (OvniLayer){.channel = CHANNEL_NONE, .display = types->states[THREAD_RUNNING]});
        thread->counted = interpreter->now;
    }
    timeline_pop(interpreter, thread, CHANNEL_STATE);
    if (state != THREAD_RUNNING)
        layer_add(interpreter, thread,
                  (OvniLayer){.channel = CHANNEL_STATE, .display = types->states[state]});
}

void timeline_show_lost(OvniInterpreter *interpreter, OvniThread *thread, bool lost)
{
    enum { LAYER_LOST = CHANNEL_TID }; /* a channel that has no layers of its own */
    bool present = layer_find(thread, LAYER_LOST, thread->layer_count) > 0;
    if (!lost)
        timeline_pop(interpreter, thread, LAYER_LOST);
    else if (!present && thread->layer_count > 0)
        layer_add(interpreter, thread,
                  (OvniLayer){.channel = LAYER_LOST, .display = interpreter->types->lost});
    if (thread->shown_on)
        timeline_show_cpu(interpreter, thread->shown_on);
}

static Track *drawn_track(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    return schema_lazy_track(interpreter->emitter->schema, &thread->drawn[channel - FIXED_CHANNELS],
                             thread->container, interpreter->channel_info[channel].drawn);
}

/* A thread may flush while it is paused or after it has ended, when its stack shows nothing. */
void timeline_show_flush(OvniInterpreter *interpreter, OvniThread *thread)
{
    const OvniTypes *types = interpreter->types;
    Track *track = schema_lazy_track(interpreter->emitter->schema, &thread->flushes,
                                     thread->container, types->flushes);
    if (thread->slots[CHANNEL_FLUSH].top)
        emitter_set(interpreter->emitter, track, interpreter->now, types->flushing);
    else
        emitter_clear(interpreter->emitter, track, interpreter->now);
}

static ValueId mark_state(OvniInterpreter *interpreter, unsigned channel, int64_t value)
{
    ValueCache *states = &interpreter->mark_states[channel - FIXED_CHANNELS];
    ValueId state = value_cache_get(states, (uint64_t)value);
    if (state)
        return state;
    const OvniChannelInfo *info = &interpreter->channel_info[channel];
    const char *label = g_hash_table_lookup(info->mark->labels, &value);
    g_autofree char *name = label ? g_strdup(label) : g_strdup_printf("%" PRId64, value);
    return value_cache_add(states, (uint64_t)value, interpreter->emitter->schema,
                           &(Value){.type = info->drawn,
                                    .name = name,
                                    .colour = colour_of_name(name),
                                    .activity = ACTIVITY_RUNTIME});
}

void timeline_show_mark(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    Track *track = drawn_track(interpreter, thread, channel);
    int64_t value = thread->slots[channel].top;
    if (track->type->kind == TYPE_COUNTER)
        emitter_level(interpreter->emitter, track, interpreter->now, value);
    else if (value)
        emitter_set(interpreter->emitter, track, interpreter->now,
                    mark_state(interpreter, channel, value));
    else
        emitter_clear(interpreter->emitter, track, interpreter->now);
}

/* A reading is the increase since the one before, and is drawn over that time. */
void timeline_show_count(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel)
{
    emitter_level(interpreter->emitter, drawn_track(interpreter, thread, channel), thread->counted,
                  thread->slots[channel].top);
}
