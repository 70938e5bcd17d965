/* The system calls and kernel functions that a thread is in. */
#include <inttypes.h>

#include "read/ftrace/handlers.h"
#include "read/ftrace/syscalls.h"

/* One call can be told of twice: by sys_enter, and by sys_enter_NAME. */
enum { BY_NUMBER = 1, BY_NAME = 2 };

static inline bool enter(LinuxScene *scene, const LinuxEvent *event, int64_t number, ValueId value,
                         unsigned family)
{
    LinuxThread *thread = linux_writer(scene, event);
    Track *track = linux_thread_track(scene, thread, LINUX_SYSCALL);
    if (G_LIKELY(track->depth == 0)) {
        machine_set(&scene->machine, track, event->time, value);
    } else if (thread->syscall == number && !(thread->syscall_events & family)) {
        machine_set(&scene->machine, track, event->time, value);
        family |= thread->syscall_events;
    } else {
        machine_begin(&scene->machine, track, event->time, value, NULL);
    }
    thread->syscall = number;
    thread->syscall_events = family;
    return true;
}

static inline bool leave(LinuxScene *scene, const LinuxEvent *event, unsigned family)
{
    LinuxThread *thread = linux_writer(scene, event);
    if (!(thread->syscall_events & family))
        return false;
    thread->syscall_events &= ~family;
    Track *track = linux_thread_track(scene, thread, LINUX_SYSCALL);
    if (track->depth > 0)
        machine_pop(&scene->machine, track, event->time);
    return true;
}

static ValueId add_syscall(LinuxScene *scene, int64_t number)
{
    size_t length;
    const char *name = linux_syscall_name(scene->file->machine, number, &length);
    ValueId value = name ? linux_value(scene, LINUX_SYSCALL, name, length)
                         : linux_value_printf(scene, LINUX_SYSCALL, "syscall %" PRId64, number);
    map_add(&scene->syscalls, (uint64_t)number, GUINT_TO_POINTER(value));
    return value;
}

bool linux_sys_enter(LinuxScene *scene, const LinuxEvent *event)
{
    int64_t number = linux_number(event, 0);
    ValueId value = GPOINTER_TO_UINT(map_get(&scene->syscalls, (uint64_t)number));
    return enter(scene, event, number, value ? value : add_syscall(scene, number), BY_NUMBER);
}

bool linux_sys_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return leave(scene, event, BY_NUMBER);
}

/* From here on, the number alone gives this name too. */
bool linux_named_enter(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxRole *role = event->role;
    int64_t number = linux_number(event, 0);
    if (!role->value) {
        const char *name = role->kind->name->bytes + strlen("sys_enter_");
        role->value = linux_value(scene, LINUX_SYSCALL, name, strlen(name));
        map_set(&scene->syscalls, (uint64_t)number, GUINT_TO_POINTER(role->value));
    }
    return enter(scene, event, number, role->value, BY_NAME);
}

bool linux_named_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return leave(scene, event, BY_NAME);
}

/* Ends the functions at `depth` or deeper. Returns whether one was at `depth`. */
static bool unwind(LinuxScene *scene, LinuxThread *thread, int64_t time, int64_t depth)
{
    GArray *depths = thread->depths;
    bool found = false;
    while (depths && depths->len > 0 && g_array_index(depths, int64_t, depths->len - 1) >= depth) {
        found = g_array_index(depths, int64_t, depths->len - 1) == depth;
        g_array_set_size(depths, depths->len - 1);
        machine_pop(&scene->machine, linux_thread_track(scene, thread, LINUX_FUNCTION), time);
    }
    return found;
}

static ValueId function_value(LinuxScene *scene, uint64_t address)
{
    ValueId value = GPOINTER_TO_UINT(map_get(&scene->functions, address));
    if (!value) {
        const char *name = dat_symbol(&scene->file->names[DAT_SYMBOLS], address);
        value = name ? linux_value(scene, LINUX_FUNCTION, name, strlen(name))
                     : linux_value_printf(scene, LINUX_FUNCTION, "0x%" PRIx64, address);
        map_add(&scene->functions, address, GUINT_TO_POINTER(value));
    }
    return value;
}

bool linux_function_entry(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxThread *thread = linux_writer(scene, event);
    int64_t depth = linux_number(event, 0);
    unwind(scene, thread, event->time, depth);
    if (!thread->depths)
        thread->depths = g_array_new(FALSE, FALSE, sizeof depth);
    g_array_append_val(thread->depths, depth);
    machine_push(&scene->machine, linux_thread_track(scene, thread, LINUX_FUNCTION), event->time,
                 function_value(scene, (uint64_t)linux_number(event, 1)));
    return true;
}

bool linux_function_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return unwind(scene, linux_writer(scene, event), event->time, linux_number(event, 0));
}

void linux_forget_calls(LinuxScene *scene, LinuxThread *thread, int64_t time)
{
    unwind(scene, thread, time, INT64_MIN);
    machine_clear(&scene->machine, linux_thread_track(scene, thread, LINUX_SYSCALL), time);
    machine_clear(&scene->machine, linux_thread_track(scene, thread, LINUX_SLICE), time);
    thread->syscall_events = 0;
}
