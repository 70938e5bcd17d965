/* Handles the scheduler's events: which thread runs on each CPU, and why the others are not
 * running. A row shows only what the events prove. After a gap, or where a filter hid a switch, it
 * is empty until an event reveals the state again. */
#include "read/ftrace/spans.h"
#include "read/ftrace/task_state.h"

enum { PREV_COMM, PREV_PID, PREV_STATE, NEXT_COMM, NEXT_PID };
enum { COMM, PID, TARGET_CPU };

/* Some states are known only in hindsight. Such a state starts no earlier than the previous
 * one. */
static inline void set_state(LinuxInterpreter *interpreter, Track *track, int64_t time,
                             ValueId value)
{
    emitter_set(interpreter->emitter, track, MAX(time, track->since), value);
}

static inline void set_thread_state(LinuxInterpreter *interpreter, LinuxThread *thread,
                                    int64_t time, LinuxState state)
{
    set_state(interpreter, linux_thread_track(interpreter, thread, LINUX_STATE), time,
              linux_state(interpreter, state));
    thread->running = state == LINUX_RUNNING;
}

static void clear_thread_state(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t time)
{
    emitter_clear(interpreter->emitter, linux_thread_track(interpreter, thread, LINUX_STATE), time);
    thread->running = false;
}

/* Emits the link of a pending wake-up. It ends when the thread `ran`, or at once if that is 0. */
static void end_wake_up(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t ran)
{
    if (!thread->waker)
        return;
    Link link = {.start = thread->woken,
                 .end = MAX(ran, thread->woken),
                 .from = g_steal_pointer(&thread->waker),
                 .to = thread->row,
                 .key = interpreter->wake_up_count++};
    emitter_link(interpreter->emitter, interpreter->wake_ups, &link, NULL);
}

/* Decides from later events whether a thread was idle or preempted. Only a sleeping thread is
 * woken. Without a wake-up, the state of a kernel thread that can be idle is known only if it
 * `runs` again in a trace that records wake-ups. */
static void resolve_undecided(LinuxInterpreter *interpreter, LinuxThread *thread, bool woken,
                              bool runs)
{
    bool can_idle =
        strncmp(thread->comm, "kworker/", 8) == 0 || strncmp(thread->comm, "rcu", 3) == 0;
    thread->undecided = false;
    if (woken || !can_idle || (runs && interpreter->has_wake_ups))
        set_thread_state(interpreter, thread, thread->undecided_since,
                         woken ? LINUX_SLEEPING : LINUX_RUNNABLE);
}

/* Ends the thread's state and its pending wake-up, because what follows `time` is unknown. */
static void forget_state(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t time)
{
    if (thread->undecided)
        resolve_undecided(interpreter, thread, false, false);
    if (thread->waker && thread->woken < time && !thread->running && interpreter->scheduler)
        set_thread_state(interpreter, thread, thread->woken, LINUX_RUNNABLE);
    end_wake_up(interpreter, thread, 0);
    clear_thread_state(interpreter, thread, time);
}

static inline void update_name(LinuxThread *thread, const LinuxEvent *event, size_t index)
{
    const DatField *field = &event->binding->fields[index];
    if (G_LIKELY(field->offset + LINUX_COMM_SIZE <= event->data.size) &&
        memcmp(event->data.bytes + field->offset, thread->comm, LINUX_COMM_SIZE) == 0)
        return;
    size_t length;
    const char *comm = linux_text(event, index, &length);
    linux_rename(thread, comm, length);
}

/* Returns the thread whose name is in field `comm` and whose pid is in the next field, or NULL for
 * the idle task. If a dead thread's pid occurs again, it belongs to a new thread. */
static inline LinuxThread *named_thread(LinuxInterpreter *interpreter, const LinuxEvent *event,
                                        size_t comm)
{
    int32_t pid = (int32_t)linux_number(event, comm + 1);
    if (pid == 0)
        return NULL;
    LinuxThread *thread = linux_thread(interpreter, pid);
    if (G_UNLIKELY(thread->dead))
        thread = linux_add_thread(interpreter, pid);
    update_name(thread, event, comm);
    return thread;
}

/* Marks the thread that field `comm` of a switch names as running on the event's CPU. */
static inline void switch_in(LinuxInterpreter *interpreter, const LinuxEvent *event, int64_t time,
                             size_t comm)
{
    LinuxCpu *cpu = event->cpu;
    Track *track = linux_cpu_track(interpreter, cpu, LINUX_CPU_THREAD);
    LinuxThread *thread = cpu->thread = named_thread(interpreter, event, comm);
    cpu->pid = thread ? thread->pid : 0;
    cpu->confirmed = time;
    if (!thread) {
        set_state(interpreter, track, time, linux_state(interpreter, LINUX_IDLE));
        return;
    }
    set_state(interpreter, track, time, linux_on_cpu(interpreter, thread));
    if (G_UNLIKELY(thread->undecided))
        resolve_undecided(interpreter, thread, false, true);
    if (thread->waker && thread->woken < time)
        set_thread_state(interpreter, thread, thread->woken, LINUX_RUNNABLE);
    end_wake_up(interpreter, thread, time);
    set_thread_state(interpreter, thread, time, LINUX_RUNNING);
    linux_set_cpu(thread, cpu);
}

/* Ends the state on the CPU's row, at the last time at which it is known to have held. */
static void clear_cpu(LinuxInterpreter *interpreter, LinuxCpu *cpu, int64_t now)
{
    int64_t time = cpu->pid == LINUX_NO_PID ? MIN(cpu->lost_until, now) : cpu->confirmed;
    emitter_clear(interpreter->emitter, linux_cpu_track(interpreter, cpu, LINUX_CPU_THREAD), time);
    if (cpu->thread && cpu->thread->running && cpu->thread->cpu == cpu)
        clear_thread_state(interpreter, cpu->thread, time);
    cpu->thread = NULL;
    cpu->pid = LINUX_NO_PID;
}

enum { DEAD = LINUX_STATE_COUNT, UNDECIDED };

/* Decodes prev_state by its letters, which unlike its numbers are the same in all kernels. Returns
 * a LinuxState, DEAD or UNDECIDED. */
static inline unsigned state_after(const DatField *field, uint64_t bits)
{
    if (!field->labels || field->labels->len == 0)
        return bits & 1 ? LINUX_SLEEPING : bits & 2 ? LINUX_BLOCKED : LINUX_RUNNABLE;
    unsigned state = LINUX_RUNNABLE;
    for (guint i = 0; i < field->labels->len && bits; i++) {
        const DatLabel *label = &g_array_index(field->labels, DatLabel, i);
        if (field->has_flags ? !(bits & label->number) : bits != label->number)
            continue;
        char letter = *label->name->bytes;
        if (letter == 'I' && strcmp(label->name->bytes, DAT_IDLE_OR_PREEMPTED) == 0)
            return UNDECIDED;
        if (letter == 'S' || letter == 'I' || letter == 'P' || letter == 'N')
            return LINUX_SLEEPING;
        if (letter == 'X' || letter == 'x' || letter == 'Z')
            return DEAD;
        if (letter == 'T' || letter == 't')
            return LINUX_STOPPED;
        if (letter == 'D')
            state = LINUX_BLOCKED;
    }
    return state;
}

static void end_thread(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t time)
{
    thread->dead = true;
    forget_state(interpreter, thread, time);
    linux_end_calls(interpreter, thread, time);
}

static inline void switch_out(LinuxInterpreter *interpreter, const LinuxEvent *event,
                              LinuxThread *thread)
{
    update_name(thread, event, PREV_COMM);
    /* If the CPUs' clocks differ, a thread can seem to start on its next CPU before it leaves this
     * one. */
    if (thread->running && thread->cpu != event->cpu)
        return;
    unsigned state =
        state_after(&event->binding->fields[PREV_STATE], (uint64_t)linux_number(event, PREV_STATE));
    if (state == LINUX_RUNNABLE)
        end_wake_up(interpreter, thread, 0);
    if (state == DEAD) {
        end_thread(interpreter, thread, event->time);
    } else if (state == UNDECIDED) {
        clear_thread_state(interpreter, thread, event->time);
        thread->undecided = true;
        thread->undecided_since = event->time;
    } else {
        set_thread_state(interpreter, thread, event->time, state);
    }
}

bool linux_switch(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxCpu *cpu = event->cpu;
    int32_t previous = (int32_t)linux_number(event, PREV_PID);
    interpreter->scheduler = event->buffer;
    if (G_UNLIKELY(cpu->pid != previous)) {
        cpu->misses_switches |= cpu->pid != LINUX_NO_PID;
        clear_cpu(interpreter, cpu, event->time);
        switch_in(interpreter, event, cpu->writer == previous ? cpu->writing_since : event->time,
                  PREV_COMM);
    }
    if (cpu->thread)
        switch_out(interpreter, event, cpu->thread);
    switch_in(interpreter, event, event->time, NEXT_COMM);
    if (G_UNLIKELY(linux_innermost(cpu->interrupts)))
        linux_end_interrupts(interpreter, cpu, event->time, true);
    return true;
}

static Container *waker_of(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    if (event->pid != 0 && !dat_event_in_interrupt(&event->data))
        return linux_writer(interpreter, event)->row;
    if (!interpreter->interrupts)
        interpreter->interrupts =
            linux_add_row(interpreter, LINUX_THREAD, interpreter->host, "Interrupts", INT64_MAX);
    return interpreter->interrupts;
}

static void wake(LinuxInterpreter *interpreter, const LinuxEvent *event, LinuxThread *thread)
{
    interpreter->has_wake_ups = true;
    if (G_UNLIKELY(thread->undecided))
        resolve_undecided(interpreter, thread, true, false);
    /* If the thread was already woken since it left its CPU, it has run without a recorded
     * switch. */
    if (thread->waker && !thread->running &&
        thread->woken >= linux_thread_track(interpreter, thread, LINUX_STATE)->since)
        forget_state(interpreter, thread, thread->woken);
    end_wake_up(interpreter, thread, 0);
    thread->waker = waker_of(interpreter, event);
    thread->woken = event->time;
    thread->waking = false;
}

/* sched_waking starts a wake-up, in the waker's context. The thread may not have left its CPU
 * yet. */
bool linux_waking(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxThread *thread = named_thread(interpreter, event, COMM);
    if (!thread)
        return false;
    wake(interpreter, event, thread);
    thread->waking = true;
    return true;
}

/* sched_wakeup completes a wake-up, often on the CPU that the thread will run on. */
bool linux_wakeup(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxThread *thread = named_thread(interpreter, event, COMM);
    if (!thread)
        return false;
    if (!thread->waking)
        wake(interpreter, event, thread);
    thread->waking = false;
    uint64_t target = (uint64_t)linux_number(event, TARGET_CPU);
    if (thread->running) {
        end_wake_up(interpreter, thread, 0);
    } else if (target < DAT_CPUS_MAX && interpreter->cpus[target]) {
        linux_set_cpu(thread, interpreter->cpus[target]);
        if (event->time < thread->cpu->lost_until)
            forget_state(interpreter, thread, event->time);
    }
    return true;
}

bool linux_fork(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    named_thread(interpreter, event, COMM);
    return false;
}

/* A thread that calls exec takes the pid of its process, and its own pid ceases to exist. */
bool linux_exec(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    int32_t old_pid = (int32_t)linux_number(event, 0);
    LinuxThread *old =
        old_pid != event->pid ? map_get(&interpreter->threads, (uint32_t)old_pid) : NULL;
    if (!old || event->pid == 0)
        return false;
    end_thread(interpreter, old, event->time);
    LinuxThread *thread = linux_thread(interpreter, event->pid);
    if (!thread->dead)
        linux_end_calls(interpreter, thread, event->time);
    else
        thread = linux_add_thread(interpreter, event->pid);
    LinuxCpu *cpu = event->cpu;
    if (cpu->thread == old) {
        cpu->thread = thread;
        cpu->pid = thread->pid;
        set_state(interpreter, linux_cpu_track(interpreter, cpu, LINUX_CPU_THREAD), event->time,
                  linux_on_cpu(interpreter, thread));
        set_thread_state(interpreter, thread, event->time, LINUX_RUNNING);
        linux_set_cpu(thread, cpu);
    }
    return false;
}

/* Newer kernels leave out the pid, since a thread mostly renames itself. */
bool linux_task_rename(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    const DatField *field = dat_field(event->binding->kind, "pid");
    int32_t pid = field ? (int32_t)dat_field_number(field, &event->data) : event->pid;
    if (pid != 0)
        update_name(linux_thread(interpreter, pid), event, COMM);
    return false;
}

void linux_handle_gap(LinuxInterpreter *interpreter, LinuxCpu *cpu, const DatEvent *gap)
{
    linux_end_interrupts(interpreter, cpu, gap->time, false);
    if (interpreter->scheduler && interpreter->scheduler != gap->stream->buffer) {
        if (cpu->thread)
            linux_end_calls(interpreter, cpu->thread, gap->time);
        return;
    }
    if (cpu->pid != LINUX_NO_PID && !cpu->misses_switches)
        cpu->confirmed = gap->time;
    clear_cpu(interpreter, cpu, gap->time);
    set_state(interpreter, linux_cpu_track(interpreter, cpu, LINUX_CPU_THREAD), gap->time,
              linux_state(interpreter, LINUX_LOST));
    cpu->lost_until = gap->resumed;
    cpu->writer = LINUX_NO_PID;
    /* Any thread that waits for this CPU may have run in the gap. */
    while (cpu->threads.head) {
        LinuxThread *thread = cpu->threads.head->data;
        forget_state(interpreter, thread, gap->time);
        linux_end_calls(interpreter, thread, gap->time);
        linux_set_cpu(thread, NULL);
        thread->waking = false;
    }
}

void linux_finish_schedule(LinuxInterpreter *interpreter, int64_t end)
{
    for (guint i = 0; i < interpreter->all_cpus->len; i++) {
        LinuxCpu *cpu = interpreter->all_cpus->pdata[i];
        if (cpu->pid == LINUX_NO_PID || cpu->misses_switches)
            clear_cpu(interpreter, cpu, end);
        linux_end_interrupts(interpreter, cpu, end, false);
    }
    for (guint i = 0; i < interpreter->all_threads->len; i++) {
        forget_state(interpreter, interpreter->all_threads->pdata[i], end);
        linux_end_calls(interpreter, interpreter->all_threads->pdata[i], end);
    }
}
