/* The states of threads, and the CPUs that they run on. */
#include "read/ovni/breakdown.h"
#include "read/ovni/slots.h"

static OvniThreadState thread_state(const OvniThread *thread)
{
    return (OvniThreadState)thread->slots[CHANNEL_STATE].top;
}

static const char *state_name(const OvniThread *thread)
{
    static const char *const names[] = {"not started", "running", "paused",
                                        "dead",        "cooling", "warming"};
    return names[thread_state(thread)];
}

static int64_t cpu_value(const OvniInterpreter *interpreter, const OvniThread *sole,
                         unsigned channel)
{
    if (sole)
        return sole->slots[channel].top;
    return interpreter->channel_info[channel].flags & IS_IDLE ? RESTING : 0;
}

static void cpu_switch(OvniInterpreter *interpreter, OvniCpu *cpu, OvniThread *sole)
{
    const GArray *channels = interpreter->types->in_use;
    for (guint i = 0; i < channels->len; i++) {
        unsigned channel = g_array_index(channels, unsigned, i);
        int64_t value = cpu_value(interpreter, sole, channel);
        if (value != (cpu->used ? cpu_value(interpreter, cpu->sole, channel) : 0))
            emitter_channel(interpreter->emitter, cpu_track(interpreter, cpu, channel),
                            interpreter->now, value);
    }
    if (cpu->sole)
        cpu->sole->shown_on = NULL;
    if (sole)
        sole->shown_on = cpu;
    cpu->sole = sole;
    cpu->used = true;
    if (interpreter->types->timeline)
        timeline_show_cpu(interpreter, cpu);
    for (OvniModelId model = 0; interpreter->breakdowns && model < TASK_MODELS; model++)
        breakdown_update(interpreter, cpu, model, true);
}

/* Counts a thread that starts or stops running on the CPU. */
static void cpu_count(OvniInterpreter *interpreter, OvniCpu *cpu, OvniThread *thread, bool running)
{
    /* The order of events of different streams at the same instant is unknown. */
    if (cpu->running > 1 && !cpu->is_virtual && interpreter->now > cpu->since)
        WARN_LOOM_RULE(interpreter, "until this event, %u threads ran on one CPU", cpu->running);
    cpu->since = interpreter->now;
    cpu->running = running ? cpu->running + 1 : cpu->running - 1;
    cpu->runners ^= (uintptr_t)thread;
    if (interpreter->types->channels)
        emitter_channel(interpreter->emitter, cpu_track(interpreter, cpu, CHANNEL_RUNNING),
                        interpreter->now, cpu->running);
    OvniThread *sole = cpu->running == 1 ? (OvniThread *)cpu->runners : NULL;
    if (sole != cpu->sole)
        cpu_switch(interpreter, cpu, sole);
}

static void thread_show(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                        int64_t value)
{
    if (interpreter->types->channels)
        emitter_channel(interpreter->emitter, slot_track(interpreter, thread, channel),
                        interpreter->now, value);
}

static void thread_bind(OvniInterpreter *interpreter, OvniThread *thread, OvniCpu *cpu)
{
    bool running = thread->state_mask & WHEN_RUNNING;
    if (cpu == thread->cpu)
        return;
    if (running)
        cpu_count(interpreter, thread->cpu, thread, false);
    thread->cpu = cpu;
    thread_show(interpreter, thread, CHANNEL_AFFINITY, cpu->row);
    if (running)
        cpu_count(interpreter, cpu, thread, true);
}

/* The thread must have a CPU, unless the new state is unknown or dead. */
static void thread_enter(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state)
{
    unsigned was = thread->state_mask & WHEN_ANY;
    unsigned is = 1U << state;
    if (was == is)
        return;
    thread->state_mask = is | (thread->state_mask & WHEN_OUT);
    thread->slots[CHANNEL_STATE].top = state;
    thread_show(interpreter, thread, CHANNEL_STATE, state);
    const GArray *channels = interpreter->types->in_use;
    for (guint i = 0; i < channels->len; i++) {
        unsigned channel = g_array_index(channels, unsigned, i);
        unsigned when = interpreter->channel_info[channel].when;
        int64_t value = thread->slots[channel].top;
        if (value != 0 && !(when & was) != !(when & is))
            thread_show(interpreter, thread, channel, when & is ? value : 0);
    }
    if (was == WHEN_RUNNING)
        cpu_count(interpreter, thread->cpu, thread, false);
    if (interpreter->types->timeline)
        timeline_become(interpreter, thread, state);
    if (is == WHEN_RUNNING)
        cpu_count(interpreter, thread->cpu, thread, true);
    if (!(is & WHEN_ALIVE)) {
        thread->cpu = NULL;
        thread_show(interpreter, thread, CHANNEL_AFFINITY, 0);
    }
}

static OvniCpu *cpu_at(OvniInterpreter *interpreter, int32_t index)
{
    guint count = interpreter->loom->cpus->len;
    if (index < NO_CPU || index >= (int64_t)count)
        WARN_RULE(interpreter, "there is no CPU %d; the virtual one is taken", index);
    return &interpreter->cpus[MIN((guint)index, count)];
}

void thread_execute(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu)
{
    if (thread->state_mask & WHEN_ALIVE)
        WARN_RULE(interpreter, "the thread starts, but is already %s", state_name(thread));
    thread_bind(interpreter, thread, cpu_at(interpreter, cpu));
    thread_enter(interpreter, thread, THREAD_RUNNING);
}

static void thread_force(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state)
{
    if (!thread->cpu && WHEN_ALIVE & 1U << state)
        thread_bind(interpreter, thread, cpu_at(interpreter, NO_CPU));
    thread_enter(interpreter, thread, state);
}

void thread_become(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state)
{
    static const unsigned sources[THREAD_STATES] = {
        [THREAD_RUNNING] = 1 << THREAD_PAUSED | 1 << THREAD_WARMING,
        [THREAD_PAUSED] = 1 << THREAD_RUNNING | 1 << THREAD_COOLING,
        [THREAD_DEAD] = 1 << THREAD_RUNNING | 1 << THREAD_COOLING,
        [THREAD_COOLING] = 1 << THREAD_RUNNING,
        [THREAD_WARMING] = 1 << THREAD_PAUSED,
    };
    if (!(thread->state_mask & sources[state]))
        WARN_RULE(interpreter, "a thread that is %s cannot change its state so",
                  state_name(thread));
    thread_force(interpreter, thread, state);
}

void thread_move(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu)
{
    if (!(thread->state_mask & WHEN_ACTIVE))
        WARN_RULE(interpreter, "a thread that is %s cannot move itself", state_name(thread));
    if (thread->state_mask & WHEN_ALIVE)
        thread_bind(interpreter, thread, cpu_at(interpreter, cpu));
}

void thread_move_other(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu, uint32_t tid)
{
    OvniThread *other = map_get(&interpreter->by_tid, thread_key(thread->file->process, tid));
    other = other ? other : map_get(&interpreter->by_tid, thread_key(NULL, tid));
    if (other && other->state_mask & WHEN_ALIVE)
        thread_bind(interpreter, other, cpu_at(interpreter, cpu));
    else
        WARN_LOOM_RULE(interpreter, "the loom has no live thread %u to move", tid);
}

void thread_repair(OvniInterpreter *interpreter, OvniThread *thread, const OvniRule *rule)
{
    if (thread->state_mask & rule->forbidden & WHEN_OUT) {
        WARN_RULE(interpreter, "the kernel has switched the thread out; it is taken to be back");
        while (thread->slots[CHANNEL_KERNEL].depth > 0)
            slot_pop_top(interpreter, thread, CHANNEL_KERNEL);
        thread->state_mask &= WHEN_ANY;
    }
    if (thread->state_mask & rule->forbidden) {
        WARN_RULE(interpreter, "a thread that is %s cannot emit it; it is taken to be running",
                  state_name(thread));
        thread_force(interpreter, thread, THREAD_RUNNING);
    }
}

void thread_begin(OvniInterpreter *interpreter, OvniThread *thread)
{
    if (thread->file->stream.starts || thread->cpu)
        return;
    WARN_RULE(interpreter, "the thread never starts; it is taken to run from here on");
    thread_force(interpreter, thread, THREAD_RUNNING);
}

static void thread_empty_stacks(OvniInterpreter *interpreter, OvniThread *thread)
{
    const OvniTypes *types = interpreter->types;
    for (unsigned channel = CHANNEL_FLUSH; channel < types->first_counter; channel++) {
        if (thread->slots[channel].depth == 0)
            continue;
        while (thread->slots[channel].depth > 0)
            slot_pop_top(interpreter, thread, channel);
        if (types->timeline && channel >= FIXED_CHANNELS)
            timeline_show_mark(interpreter, thread, channel);
    }
    thread->state_mask &= WHEN_ANY;
    if (thread->flushes)
        timeline_show_flush(interpreter, thread);
}

void thread_enter_gap(OvniInterpreter *interpreter, OvniThread *thread)
{
    for (OvniModelId model = 0; model < TASK_MODELS; model++)
        thread->outer_lost |= thread->slots[ovni_task_models[model].subsystem].depth > 0;
    tasks_end_bodies(interpreter, thread);
    thread_empty_stacks(interpreter, thread);
    if (interpreter->types->timeline)
        timeline_show_lost(interpreter, thread, true);
    for (OvniModelId model = 0; interpreter->breakdowns && thread->shown_on && model < TASK_MODELS;
         model++)
        breakdown_update(interpreter, thread->shown_on, model, true);
}

void thread_leave_gap(OvniInterpreter *interpreter, OvniThread *thread)
{
    if (interpreter->types->timeline)
        timeline_show_lost(interpreter, thread, thread->outer_lost);
}

void thread_finish(OvniInterpreter *interpreter, OvniThread *thread)
{
    const OvniThreadFile *file = thread->file;
    tasks_record_stop(interpreter, thread);
    if (thread->flushes)
        emitter_clear(interpreter->emitter, thread->flushes, interpreter->now);
    if (thread_state(thread) != THREAD_DEAD) {
        if (file->finished && !interpreter->loom->lossy)
            WARN_RULE(interpreter, "it is the last, and leaves the thread %s", state_name(thread));
        thread_enter(interpreter, thread, THREAD_UNKNOWN);
        /* Nothing is known from here on, not even whether the kernel has switched it out. */
        for (unsigned channel = CHANNEL_FLUSH; channel < FIXED_CHANNELS; channel++)
            if (interpreter->channel_info[channel].when == WHEN_ANY && thread->slots[channel].top)
                thread_show(interpreter, thread, channel, 0);
        return;
    }
    for (unsigned channel = 0; channel < FIXED_CHANNELS; channel++)
        if (interpreter->channel_info[channel].flags & BALANCED && thread->slots[channel].depth > 0)
            WARN_RULE(interpreter, "it is the last, and the thread has not left its %s",
                      fixed_channels[channel].title);
}
