/* Who runs where, and why the others do not. A row shows only what events vouch for: after a gap,
 * or where a filter hid a switch, it is empty until the next event that tells. */
#include "read/ftrace/spans.h"
#include "read/ftrace/task_state.h"

enum { PREV_COMM, PREV_PID, PREV_STATE, NEXT_COMM, NEXT_PID };
enum { COMM, PID, TARGET_CPU };

/* Some states are known only in hindsight, and then start no earlier than the one before. */
static inline void show(LinuxScene *scene, Track *track, int64_t time, ValueId value)
{
    emitter_set(&scene->emitter, track, MAX(time, track->since), value);
}

static inline void show_state(LinuxScene *scene, LinuxThread *thread, int64_t time,
                              LinuxState state)
{
    show(scene, linux_thread_track(scene, thread, LINUX_STATE), time, linux_state(scene, state));
    thread->running = state == LINUX_RUNNING;
}

static void hide_state(LinuxScene *scene, LinuxThread *thread, int64_t time)
{
    emitter_clear(&scene->emitter, linux_thread_track(scene, thread, LINUX_STATE), time);
    thread->running = false;
}

/* A link runs from the wake-up to when the thread ran, or ends at once if that is not known. */
static void end_wake_up(LinuxScene *scene, LinuxThread *thread, int64_t ran)
{
    if (!thread->waker)
        return;
    Link link = {.start = thread->woken,
                 .end = MAX(ran, thread->woken),
                 .from = g_steal_pointer(&thread->waker),
                 .to = thread->row,
                 .key = scene->wake_up_count++};
    emitter_link(&scene->emitter, scene->wake_ups, &link, NULL);
}

/* Tells from what followed whether a thread was idle or preempted. Only a sleeping thread is woken.
 * Without a wake-up, the state of a kernel thread that can be idle is known only if it `runs` again
 * in a trace that records wake-ups. */
static void decide(LinuxScene *scene, LinuxThread *thread, bool woken, bool runs)
{
    bool can_idle =
        strncmp(thread->comm, "kworker/", 8) == 0 || strncmp(thread->comm, "rcu", 3) == 0;
    thread->undecided = false;
    if (woken || !can_idle || (runs && scene->has_wake_ups))
        show_state(scene, thread, thread->undecided_since, woken ? LINUX_SLEEPING : LINUX_RUNNABLE);
}

static void forget(LinuxScene *scene, LinuxThread *thread, int64_t time)
{
    if (thread->undecided)
        decide(scene, thread, false, false);
    if (thread->waker && thread->woken < time && !thread->running && scene->scheduler)
        show_state(scene, thread, thread->woken, LINUX_RUNNABLE);
    end_wake_up(scene, thread, 0);
    hide_state(scene, thread, time);
}

static inline void take_name(LinuxThread *thread, const LinuxEvent *event, size_t index)
{
    const DatField *field = &event->role->fields[index];
    if (G_LIKELY(field->offset + LINUX_COMM_SIZE <= event->data.size) &&
        memcmp(event->data.bytes + field->offset, thread->comm, LINUX_COMM_SIZE) == 0)
        return;
    size_t length;
    const char *comm = linux_text(event, index, &length);
    linux_rename(thread, comm, length);
}

/* The thread that a field names, with its pid in the next; NULL for the idle task. One that has
 * died and is heard of again is another with the same pid. */
static inline LinuxThread *subject_of(LinuxScene *scene, const LinuxEvent *event, size_t comm)
{
    int32_t pid = (int32_t)linux_number(event, comm + 1);
    if (pid == 0)
        return NULL;
    LinuxThread *thread = linux_thread(scene, pid);
    if (G_UNLIKELY(thread->dead))
        thread = linux_add_thread(scene, pid);
    take_name(thread, event, comm);
    return thread;
}

/* Puts on the CPU the thread that a field of a switch names. */
static inline void run(LinuxScene *scene, const LinuxEvent *event, int64_t time, size_t comm)
{
    LinuxCpu *cpu = event->cpu;
    Track *track = linux_cpu_track(scene, cpu, LINUX_CPU_THREAD);
    LinuxThread *thread = cpu->thread = subject_of(scene, event, comm);
    cpu->pid = thread ? thread->pid : 0;
    cpu->confirmed = time;
    if (!thread) {
        show(scene, track, time, linux_state(scene, LINUX_IDLE));
        return;
    }
    show(scene, track, time, linux_on_cpu(scene, thread));
    if (G_UNLIKELY(thread->undecided))
        decide(scene, thread, false, true);
    if (thread->waker && thread->woken < time)
        show_state(scene, thread, thread->woken, LINUX_RUNNABLE);
    end_wake_up(scene, thread, time);
    show_state(scene, thread, time, LINUX_RUNNING);
    linux_place(thread, cpu);
}

/* Ends what the CPU's row shows, at the last time that is vouched for. */
static void vacate(LinuxScene *scene, LinuxCpu *cpu, int64_t now)
{
    int64_t time = cpu->pid == LINUX_NOBODY ? MIN(cpu->lost_until, now) : cpu->confirmed;
    emitter_clear(&scene->emitter, linux_cpu_track(scene, cpu, LINUX_CPU_THREAD), time);
    if (cpu->thread && cpu->thread->running && cpu->thread->cpu == cpu)
        hide_state(scene, cpu->thread, time);
    cpu->thread = NULL;
    cpu->pid = LINUX_NOBODY;
}

enum { DEAD = LINUX_STATES, UNDECIDED };

/* The values differ by kernel, but their letters do not. Returns a LinuxState, DEAD or UNDECIDED.
 */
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

static void end_thread(LinuxScene *scene, LinuxThread *thread, int64_t time)
{
    thread->dead = true;
    forget(scene, thread, time);
    linux_cut_calls(scene, thread, time);
}

static inline void leave(LinuxScene *scene, const LinuxEvent *event, LinuxThread *thread)
{
    take_name(thread, event, PREV_COMM);
    /* With clocks that differ by CPU, it can seem to start on the next before it leaves this. */
    if (thread->running && thread->cpu != event->cpu)
        return;
    unsigned state =
        state_after(&event->role->fields[PREV_STATE], (uint64_t)linux_number(event, PREV_STATE));
    if (state == LINUX_RUNNABLE)
        end_wake_up(scene, thread, 0);
    if (state == DEAD) {
        end_thread(scene, thread, event->time);
    } else if (state == UNDECIDED) {
        hide_state(scene, thread, event->time);
        thread->undecided = true;
        thread->undecided_since = event->time;
    } else {
        show_state(scene, thread, event->time, state);
    }
}

bool linux_switch(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxCpu *cpu = event->cpu;
    int32_t previous = (int32_t)linux_number(event, PREV_PID);
    scene->scheduler = event->buffer;
    if (G_UNLIKELY(cpu->pid != previous)) {
        cpu->skips |= cpu->pid != LINUX_NOBODY;
        vacate(scene, cpu, event->time);
        run(scene, event, cpu->writer == previous ? cpu->writing_since : event->time, PREV_COMM);
    }
    if (cpu->thread)
        leave(scene, event, cpu->thread);
    run(scene, event, event->time, NEXT_COMM);
    if (G_UNLIKELY(linux_innermost(cpu->interrupts)))
        linux_cut_interrupts(scene, cpu, event->time, true);
    return true;
}

static Container *waker_of(LinuxScene *scene, const LinuxEvent *event)
{
    if (event->pid != 0 && !dat_event_in_interrupt(&event->data))
        return linux_writer(scene, event)->row;
    if (!scene->interrupts)
        scene->interrupts =
            linux_add_row(scene, LINUX_THREAD, scene->host, "Interrupts", INT64_MAX);
    return scene->interrupts;
}

static void wake(LinuxScene *scene, const LinuxEvent *event, LinuxThread *thread)
{
    scene->has_wake_ups = true;
    if (G_UNLIKELY(thread->undecided))
        decide(scene, thread, true, false);
    /* If it has been woken since it left its CPU, it has also run, unseen. */
    if (thread->waker && !thread->running &&
        thread->woken >= linux_thread_track(scene, thread, LINUX_STATE)->since)
        forget(scene, thread, thread->woken);
    end_wake_up(scene, thread, 0);
    thread->waker = waker_of(scene, event);
    thread->woken = event->time;
    thread->waking = false;
}

/* The start of a wake-up, in the waker. The thread may not have left its CPU yet. */
bool linux_waking(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = subject_of(scene, event, COMM);
    if (!thread)
        return false;
    wake(scene, event, thread);
    thread->waking = true;
    return true;
}

/* The end of a wake-up, often on the CPU that the thread is to run on. */
bool linux_wakeup(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = subject_of(scene, event, COMM);
    if (!thread)
        return false;
    if (!thread->waking)
        wake(scene, event, thread);
    thread->waking = false;
    uint64_t target = (uint64_t)linux_number(event, TARGET_CPU);
    if (thread->running) {
        end_wake_up(scene, thread, 0);
    } else if (target < DAT_CPUS_MAX && scene->cpus[target]) {
        linux_place(thread, scene->cpus[target]);
        if (event->time < thread->cpu->lost_until)
            forget(scene, thread, event->time);
    }
    return true;
}

bool linux_fork(LinuxScene *scene, const LinuxEvent *event)
{
    subject_of(scene, event, COMM);
    return false;
}

/* A thread that executes a program takes the pid of its process, and its own is gone. */
bool linux_exec(LinuxScene *scene, const LinuxEvent *event)
{
    int32_t old_pid = (int32_t)linux_number(event, 0);
    LinuxThread *old = old_pid != event->pid ? map_get(&scene->threads, (uint32_t)old_pid) : NULL;
    if (!old || event->pid == 0)
        return false;
    end_thread(scene, old, event->time);
    LinuxThread *thread = linux_thread(scene, event->pid);
    if (!thread->dead)
        linux_cut_calls(scene, thread, event->time);
    else
        thread = linux_add_thread(scene, event->pid);
    LinuxCpu *cpu = event->cpu;
    if (cpu->thread == old) {
        cpu->thread = thread;
        cpu->pid = thread->pid;
        show(scene, linux_cpu_track(scene, cpu, LINUX_CPU_THREAD), event->time,
             linux_on_cpu(scene, thread));
        show_state(scene, thread, event->time, LINUX_RUNNING);
        linux_place(thread, cpu);
    }
    return false;
}

/* Newer kernels leave out the pid, since a thread mostly renames itself. */
bool linux_task_rename(LinuxScene *scene, const LinuxEvent *event)
{
    const DatField *field = dat_field(event->role->kind, "pid");
    int32_t pid = field ? (int32_t)dat_field_number(field, &event->data) : event->pid;
    if (pid != 0)
        take_name(linux_thread(scene, pid), event, COMM);
    return false;
}

void linux_lose(LinuxScene *scene, LinuxCpu *cpu, const DatEvent *gap)
{
    linux_cut_interrupts(scene, cpu, gap->time, false);
    if (scene->scheduler && scene->scheduler != gap->stream->buffer) {
        if (cpu->thread)
            linux_cut_calls(scene, cpu->thread, gap->time);
        return;
    }
    if (cpu->pid != LINUX_NOBODY && !cpu->skips)
        cpu->confirmed = gap->time;
    vacate(scene, cpu, gap->time);
    show(scene, linux_cpu_track(scene, cpu, LINUX_CPU_THREAD), gap->time,
         linux_state(scene, LINUX_LOST));
    cpu->lost_until = gap->resumed;
    cpu->writer = LINUX_NOBODY;
    /* Any thread that waits for this CPU may have run in the gap. */
    while (cpu->threads.head) {
        LinuxThread *thread = cpu->threads.head->data;
        forget(scene, thread, gap->time);
        linux_cut_calls(scene, thread, gap->time);
        linux_place(thread, NULL);
        thread->waking = false;
    }
}

void linux_finish_schedule(LinuxScene *scene, int64_t end)
{
    for (guint i = 0; i < scene->all_cpus->len; i++) {
        LinuxCpu *cpu = scene->all_cpus->pdata[i];
        if (cpu->pid == LINUX_NOBODY || cpu->skips)
            vacate(scene, cpu, end);
        linux_cut_interrupts(scene, cpu, end, false);
    }
    for (guint i = 0; i < scene->all_threads->len; i++) {
        forget(scene, scene->all_threads->pdata[i], end);
        linux_cut_calls(scene, scene->all_threads->pdata[i], end);
    }
}
