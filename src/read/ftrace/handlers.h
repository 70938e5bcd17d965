/* The handlers of the events that have a meaning of their own, such as sched_switch. The table in
 * dispatch.c maps events to handlers. All run on the thread that owns the interpreter. */
#ifndef READ_FTRACE_HANDLERS_H
#define READ_FTRACE_HANDLERS_H

#include "read/ftrace/interpreter.h"

enum { LINUX_FIELDS_MAX = 5 };

typedef struct LinuxBinding LinuxBinding;

typedef struct {
    int64_t time;
    DatBytes data;
    int32_t pid;
    LinuxCpu *cpu;
    const DatBuffer *buffer;
    LinuxBinding *binding;
} LinuxEvent;

/* Returns whether the records now represent the whole event. If not, the caller also emits it as a
 * point event. */
typedef bool LinuxHandler(LinuxInterpreter *interpreter, const LinuxEvent *event);

/* Whether the trace records the exits of one kind of entry. If exits have been seen and none has
 * been missed, an entry that has no exit yet is still running. */
typedef enum { LINUX_EXIT_SEEN = 1, LINUX_EXIT_MISSED = 2 } LinuxExits;

/* Binds one kind of event to its handler, and caches what the handler needs. */
struct LinuxBinding {
    LinuxHandler *handler;             /* or NULL */
    DatField fields[LINUX_FIELDS_MAX]; /* those that the table names, in its order */
    const DatEventKind *kind;
    ValueId value;             /* a cache for the handler's own use */
    ValueId on_cpu, on_thread; /* its value as a point event on each kind of row */
    unsigned exits;            /* LinuxExits, if it is an entry */
};

/* dispatch.c */

/* Emits a point event with the event's fields, named `name` unless that is NULL. It goes on the
 * row of `thread`, or on the CPU's row if `thread` is NULL or if an interrupt or the idle task
 * wrote it. */
void linux_emit_point(LinuxInterpreter *interpreter, const LinuxEvent *event, LinuxThread *thread,
                      const Text *name);

/* scheduler.c */
LinuxHandler linux_switch, linux_waking, linux_wakeup, linux_fork, linux_exec, linux_task_rename;

/* Makes the states of the CPU and of its threads unknown from the start of the gap. */
void linux_handle_gap(LinuxInterpreter *interpreter, LinuxCpu *cpu, const DatEvent *gap);

/* Ends all states, calls and interrupts at the end of the trace. */
void linux_finish_schedule(LinuxInterpreter *interpreter, int64_t end);

/* cpus.c */
LinuxHandler linux_irq_entry, linux_irq_exit, linux_softirq_entry, linux_softirq_exit;
LinuxHandler linux_vector_entry, linux_vector_exit, linux_frequency, linux_idle;

/* Ends the open interrupts: at a switch, or else where the CPU's events stop. */
void linux_end_interrupts(LinuxInterpreter *interpreter, LinuxCpu *cpu, int64_t time,
                          bool at_switch);

/* calls.c */
LinuxHandler linux_sys_enter, linux_sys_exit, linux_named_enter, linux_named_exit;
LinuxHandler linux_function_entry, linux_function_exit, linux_process_exit;

/* Ends the open calls and slices where the thread has died, or where its events stop. */
void linux_end_calls(LinuxInterpreter *interpreter, LinuxThread *thread, int64_t time);

/* markers.c */
LinuxHandler linux_marker, linux_printk_marker, linux_puts_marker, linux_driver_marker;

/* These two read a field by its position in the handler's row of the table in dispatch.c. */
static inline int64_t linux_number(const LinuxEvent *event, size_t index)
{
    return dat_field_number(&event->binding->fields[index], &event->data);
}

static inline const char *linux_text(const LinuxEvent *event, size_t index, size_t *length)
{
    return dat_field_text(&event->binding->fields[index], &event->data, length);
}

/* The thread that wrote the event. */
static inline LinuxThread *linux_writer(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxThread *thread = event->cpu->thread;
    if (G_LIKELY(thread && thread->pid == event->pid))
        return thread;
    thread = event->pid ? linux_thread(interpreter, event->pid)
                        : linux_idle_thread(interpreter, event->cpu);
    if (!thread->running)
        linux_set_cpu(thread, event->cpu);
    return thread;
}

#endif
