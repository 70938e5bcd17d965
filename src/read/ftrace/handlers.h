/* What the events that Linux has rows for do to them. interpret.c has the table. */
#ifndef READ_FTRACE_HANDLERS_H
#define READ_FTRACE_HANDLERS_H

#include "read/ftrace/scene.h"

enum { LINUX_FIELDS_MAX = 5 };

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

/* What the trace has shown about the exits of some entries. If they have been seen and none has
 * been missed, an entry that has no exit yet is still running. */
typedef enum { LINUX_EXIT_SEEN = 1, LINUX_EXIT_MISSED = 2 } LinuxExits;

/* What is known of one kind of event. */
struct LinuxRole {
    LinuxHandler *handler;             /* or NULL */
    DatField fields[LINUX_FIELDS_MAX]; /* those that the table names, in its order */
    const DatKind *kind;
    ValueId value;             /* the handler's to keep */
    ValueId on_cpu, on_thread; /* as a point event */
    unsigned exits;            /* LinuxExits, if it is an entry */
};

/* interpret.c */

/* Shows the event with its fields, under `name` unless that is NULL. It goes to the row of
 * `thread`, or to the CPU's if `thread` is NULL or an interrupt or the idle task wrote the event.
 */
void linux_show_point(LinuxScene *scene, const LinuxEvent *event, LinuxThread *thread,
                      const Text *name);

/* scheduler.c */
LinuxHandler linux_switch, linux_waking, linux_wakeup, linux_fork, linux_exec, linux_task_rename;
void linux_lose(LinuxScene *scene, LinuxCpu *cpu, const DatEvent *gap);
void linux_finish_schedule(LinuxScene *scene, int64_t end);

/* cpus.c */
LinuxHandler linux_irq_entry, linux_irq_exit, linux_softirq_entry, linux_softirq_exit;
LinuxHandler linux_vector_entry, linux_vector_exit, linux_frequency, linux_idle;

/* Ends the open interrupts: at a switch, or else where the CPU's events stop. */
void linux_cut_interrupts(LinuxScene *scene, LinuxCpu *cpu, int64_t time, bool at_switch);

/* calls.c */
LinuxHandler linux_sys_enter, linux_sys_exit, linux_named_enter, linux_named_exit;
LinuxHandler linux_function_entry, linux_function_exit, linux_process_exit;

/* Ends the open calls and slices where the thread has died, or where its events stop. */
void linux_cut_calls(LinuxScene *scene, LinuxThread *thread, int64_t time);

/* markers.c */
LinuxHandler linux_marker, linux_printk_marker, linux_puts_marker, linux_driver_marker;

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
