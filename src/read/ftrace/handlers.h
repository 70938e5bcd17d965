/* What the events that Linux has rows for do to them. interpret.c has the table. */
#ifndef READ_FTRACE_HANDLERS_H
#define READ_FTRACE_HANDLERS_H

#include "read/ftrace/scene.h"

enum { LINUX_FIELDS_MOST = 5 };

typedef struct LinuxRole LinuxRole;

typedef struct {
    int64_t time;
    DatBytes data;
    int32_t pid;
    LinuxCpu *cpu;
    const DatBuffer *buffer;
    LinuxRole *role;
} LinuxEvent;

/* Returns whether the event now shows in full. If not, it becomes a point event. */
typedef bool LinuxHandler(LinuxScene *scene, const LinuxEvent *event);

/* What is known of one kind of event. */
struct LinuxRole {
    LinuxHandler *handler;              /* or NULL */
    DatField fields[LINUX_FIELDS_MOST]; /* those that the table names, in its order */
    const DatKind *kind;
    ValueId value;             /* the handler's to keep */
    ValueId on_cpu, on_thread; /* as a point event */
};

/* scheduler.c */
LinuxHandler linux_switch, linux_waking, linux_wakeup, linux_fork, linux_task_rename;
void linux_lose(LinuxScene *scene, LinuxCpu *cpu, const DatEvent *gap);
void linux_finish_schedule(LinuxScene *scene, int64_t end);

/* cpus.c */
LinuxHandler linux_irq_entry, linux_irq_exit, linux_softirq_entry, linux_softirq_exit;
LinuxHandler linux_vector_entry, linux_vector_exit, linux_frequency, linux_idle;

/* calls.c */
LinuxHandler linux_sys_enter, linux_sys_exit, linux_named_enter, linux_named_exit;
LinuxHandler linux_function_entry, linux_function_exit;
void linux_forget_calls(LinuxScene *scene, LinuxThread *thread, int64_t time);

/* markers.c */
LinuxHandler linux_marker;
void linux_markers_clear(LinuxScene *scene);

static inline int64_t linux_number(const LinuxEvent *event, size_t index)
{
    return dat_field_number(&event->role->fields[index], &event->data);
}

static inline const char *linux_text(const LinuxEvent *event, size_t index, size_t *length)
{
    return dat_field_text(&event->role->fields[index], &event->data, length);
}

/* The thread that wrote the event. */
static inline LinuxThread *linux_writer(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = event->cpu->thread;
    if (G_LIKELY(thread && thread->pid == event->pid))
        return thread;
    thread = event->pid ? linux_thread(scene, event->pid) : linux_idle_thread(scene, event->cpu);
    if (!thread->running)
        linux_place(thread, event->cpu);
    return thread;
}

#endif
