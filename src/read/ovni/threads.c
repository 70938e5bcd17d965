/* The states of threads, and the CPUs that they run on. */
#include "read/ovni/breakdown.h"
#include "read/ovni/slots.h"

static ThreadState thread_state(const Thread *thread)
{
    return (ThreadState)thread->slots[CHANNEL_STATE].top;
}

static const char *state_name(const Thread *thread)
{
    static const char *const names[] = {"not started", "running", "paused",
                                        "dead",        "cooling", "warming"};
    return names[thread_state(thread)];
}

static int64_t cpu_value(const Replay *replay, const Thread *sole, unsigned channel)
{
    if (sole)
        return sole->slots[channel].top;
    return replay->shown[channel].flags & IS_IDLE ? RESTING : 0;
}

static void cpu_switch(Replay *replay, Cpu *cpu, Thread *sole)
{
    const GArray *channels = replay->catalogue->in_use;
    for (guint i = 0; i < channels->len; i++) {
        unsigned channel = g_array_index(channels, unsigned, i);
        int64_t value = cpu_value(replay, sole, channel);
        if (value != (cpu->used ? cpu_value(replay, cpu->sole, channel) : 0))
            emitter_channel(&replay->emitter, cpu_track(replay, cpu, channel), replay->now, value);
    }
    if (cpu->sole)
        cpu->sole->shown_on = NULL;
    if (sole)
        sole->shown_on = cpu;
    cpu->sole = sole;
    cpu->used = true;
    if (replay->catalogue->timeline)
        timeline_show_cpu(replay, cpu);
    for (ModelId model = 0; replay->breakdowns && model < TASK_MODELS; model++)
        breakdown_review(replay, cpu, model, true);
}

/* The thread starts or stops running there. */
static void cpu_count(Replay *replay, Cpu *cpu, Thread *thread, bool running)
{
    /* The order of two streams' events within one instant is anybody's guess. */
    if (cpu->running > 1 && !cpu->is_virtual && replay->now > cpu->since)
        JOINT_BREACH(replay, "until this event, %u threads ran on one CPU", cpu->running);
    cpu->since = replay->now;
    cpu->running = running ? cpu->running + 1 : cpu->running - 1;
    cpu->runners ^= (uintptr_t)thread;
    if (replay->catalogue->channels)
        emitter_channel(&replay->emitter, cpu_track(replay, cpu, CHANNEL_RUNNING), replay->now,
                        cpu->running);
    Thread *sole = cpu->running == 1 ? (Thread *)cpu->runners : NULL;
    if (sole != cpu->sole)
        cpu_switch(replay, cpu, sole);
}

static void thread_show(Replay *replay, Thread *thread, unsigned channel, int64_t value)
{
    if (replay->catalogue->channels)
        emitter_channel(&replay->emitter, slot_track(replay, thread, channel), replay->now, value);
}

static void thread_bind(Replay *replay, Thread *thread, Cpu *cpu)
{
    bool running = thread->standing & WHEN_RUNNING;
    if (cpu == thread->cpu)
        return;
    if (running)
        cpu_count(replay, thread->cpu, thread, false);
    thread->cpu = cpu;
    thread_show(replay, thread, CHANNEL_AFFINITY, cpu->row);
    if (running)
        cpu_count(replay, cpu, thread, true);
}

/* The thread has a CPU, unless it is to be unknown or dead. */
static void thread_enter(Replay *replay, Thread *thread, ThreadState state)
{
    unsigned was = thread->standing & WHEN_ANY;
    unsigned is = 1U << state;
    if (was == is)
        return;
    thread->standing = is | (thread->standing & WHEN_OUT);
    thread->slots[CHANNEL_STATE].top = state;
    thread_show(replay, thread, CHANNEL_STATE, state);
    const GArray *channels = replay->catalogue->in_use;
    for (guint i = 0; i < channels->len; i++) {
        unsigned channel = g_array_index(channels, unsigned, i);
        unsigned when = replay->shown[channel].when;
        int64_t value = thread->slots[channel].top;
        if (value != 0 && !(when & was) != !(when & is))
            thread_show(replay, thread, channel, when & is ? value : 0);
    }
    if (was == WHEN_RUNNING)
        cpu_count(replay, thread->cpu, thread, false);
    if (replay->catalogue->timeline)
        timeline_become(replay, thread, state);
    if (is == WHEN_RUNNING)
        cpu_count(replay, thread->cpu, thread, true);
    if (!(is & WHEN_ALIVE)) {
        thread->cpu = NULL;
        thread_show(replay, thread, CHANNEL_AFFINITY, 0);
    }
}

static Cpu *cpu_at(Replay *replay, int32_t index)
{
    guint count = replay->loom->cpus->len;
    if (index < NO_CPU || index >= (int64_t)count)
        BREACH(replay, "there is no CPU %d; the virtual one is taken", index);
    return &replay->cpus[MIN((guint)index, count)];
}

void thread_execute(Replay *replay, Thread *thread, int32_t cpu)
{
    if (thread->standing & WHEN_ALIVE)
        BREACH(replay, "the thread starts, but is already %s", state_name(thread));
    thread_bind(replay, thread, cpu_at(replay, cpu));
    thread_enter(replay, thread, THREAD_RUNNING);
}

static void thread_force(Replay *replay, Thread *thread, ThreadState state)
{
    if (!thread->cpu && WHEN_ALIVE & 1U << state)
        thread_bind(replay, thread, cpu_at(replay, NO_CPU));
    thread_enter(replay, thread, state);
}

void thread_become(Replay *replay, Thread *thread, ThreadState state)
{
    static const unsigned sources[THREAD_STATES] = {
        [THREAD_RUNNING] = 1 << THREAD_PAUSED | 1 << THREAD_WARMING,
        [THREAD_PAUSED] = 1 << THREAD_RUNNING | 1 << THREAD_COOLING,
        [THREAD_DEAD] = 1 << THREAD_RUNNING | 1 << THREAD_COOLING,
        [THREAD_COOLING] = 1 << THREAD_RUNNING,
        [THREAD_WARMING] = 1 << THREAD_PAUSED,
    };
    if (!(thread->standing & sources[state]))
        BREACH(replay, "a thread that is %s cannot change its state so", state_name(thread));
    thread_force(replay, thread, state);
}

void thread_move(Replay *replay, Thread *thread, int32_t cpu)
{
    if (!(thread->standing & WHEN_ACTIVE))
        BREACH(replay, "a thread that is %s cannot move itself", state_name(thread));
    if (thread->standing & WHEN_ALIVE)
        thread_bind(replay, thread, cpu_at(replay, cpu));
}

void thread_move_other(Replay *replay, Thread *thread, int32_t cpu, uint32_t tid)
{
    Thread *other = map_get(&replay->by_tid, thread_key(thread->file->process, tid));
    other = other ? other : map_get(&replay->by_tid, thread_key(NULL, tid));
    if (other && other->standing & WHEN_ALIVE)
        thread_bind(replay, other, cpu_at(replay, cpu));
    else
        JOINT_BREACH(replay, "the loom has no live thread %u to move", tid);
}

void thread_repair(Replay *replay, Thread *thread, const Rule *rule)
{
    if (thread->standing & rule->forbidden & WHEN_OUT) {
        BREACH(replay, "the kernel has switched the thread out; it is taken to be back");
        while (thread->slots[CHANNEL_KERNEL].depth > 0)
            slot_pop_top(replay, thread, CHANNEL_KERNEL);
        thread->standing &= WHEN_ANY;
    }
    if (thread->standing & rule->forbidden) {
        BREACH(replay, "a thread that is %s cannot emit it; it is taken to be running",
               state_name(thread));
        thread_force(replay, thread, THREAD_RUNNING);
    }
}

void thread_begin(Replay *replay, Thread *thread)
{
    if (thread->file->obs.starts || thread->cpu)
        return;
    BREACH(replay, "the thread never starts; it is taken to run from here on");
    thread_force(replay, thread, THREAD_RUNNING);
}

static void thread_empty_stacks(Replay *replay, Thread *thread)
{
    const Catalogue *catalogue = replay->catalogue;
    for (unsigned channel = CHANNEL_FLUSH; channel < catalogue->first_counter; channel++) {
        if (thread->slots[channel].depth == 0)
            continue;
        while (thread->slots[channel].depth > 0)
            slot_pop_top(replay, thread, channel);
        if (catalogue->timeline && channel >= FIXED_CHANNELS)
            timeline_show_mark(replay, thread, channel);
    }
    thread->standing &= WHEN_ANY;
    if (thread->flushes)
        timeline_show_flush(replay, thread);
}

void thread_enter_gap(Replay *replay, Thread *thread)
{
    for (ModelId model = 0; model < TASK_MODELS; model++)
        thread->outer_lost |= thread->slots[taskings[model].subsystem].depth > 0;
    tasks_end_bodies(replay, thread);
    thread_empty_stacks(replay, thread);
    if (replay->catalogue->timeline)
        timeline_show_lost(replay, thread, true);
    for (ModelId model = 0; replay->breakdowns && thread->shown_on && model < TASK_MODELS; model++)
        breakdown_review(replay, thread->shown_on, model, true);
}

void thread_leave_gap(Replay *replay, Thread *thread)
{
    if (replay->catalogue->timeline)
        timeline_show_lost(replay, thread, thread->outer_lost);
}

void thread_retire(Replay *replay, Thread *thread)
{
    const ThreadFile *file = thread->file;
    if (thread->flushes)
        emitter_clear(&replay->emitter, thread->flushes, replay->now);
    if (thread_state(thread) != THREAD_DEAD) {
        if (file->finished && !replay->loom->lossy)
            BREACH(replay, "it is the last, and leaves the thread %s", state_name(thread));
        thread_enter(replay, thread, THREAD_UNKNOWN);
        /* Nothing is known from here on, not even that the kernel keeps it out. */
        for (unsigned channel = CHANNEL_FLUSH; channel < FIXED_CHANNELS; channel++)
            if (replay->shown[channel].when == WHEN_ANY && thread->slots[channel].top)
                thread_show(replay, thread, channel, 0);
        return;
    }
    for (unsigned channel = 0; channel < FIXED_CHANNELS; channel++)
        if (replay->shown[channel].flags & BALANCED && thread->slots[channel].depth > 0)
            BREACH(replay, "it is the last, and the thread has not left its %s",
                   fixed_channels[channel].title);
}
