/* What a CPU does apart from running threads: interrupts, frequency and idle states. */
#include <inttypes.h>

#include "read/ftrace/handlers.h"

enum { NESTING_MOST = 16 };

/* Ends `value` and what has interrupted it. Returns whether it was open. */
static bool end_interrupt(LinuxScene *scene, const LinuxEvent *event, ValueId value)
{
    Track *track = linux_cpu_track(scene, event->cpu, LINUX_CPU_INTERRUPT);
    for (uint32_t depth = track->depth; depth > 0; depth--) {
        if (value != (depth == track->depth ? track->top : track->below[depth]))
            continue;
        while (track->depth >= depth)
            machine_pop(&scene->machine, track, event->time);
        return true;
    }
    return false;
}

/* No interrupt nests within itself, so if it is open, its end was not recorded. */
static bool begin_interrupt(LinuxScene *scene, const LinuxEvent *event, ValueId value)
{
    end_interrupt(scene, event, value);
    Track *track = linux_cpu_track(scene, event->cpu, LINUX_CPU_INTERRUPT);
    if (track->depth == NESTING_MOST)
        return false;
    machine_push(&scene->machine, track, event->time, value);
    return true;
}

static uint64_t irq_key(const LinuxEvent *event)
{
    return (uint64_t)linux_number(event, 0) * DAT_CPUS_MOST + event->cpu->number;
}

/* Handlers that share a line have one number and several names. The exit has only the number. */
bool linux_irq_entry(LinuxScene *scene, const LinuxEvent *event)
{
    size_t length;
    const char *name = linux_text(event, 1, &length);
    GString *text = g_string_truncate(scene->text, 0);
    char *p = put_string(text_reserve(text, length + NUMBER_ROOM), "irq ");
    p = put_char(put_signed(p, linux_number(event, 0)), ' ');
    text_commit(text, put_bytes(p, name, length));
    ValueId value = linux_value(scene, LINUX_CPU_INTERRUPT, text->str, text->len);
    map_set(&scene->irqs, irq_key(event), GUINT_TO_POINTER(value));
    return begin_interrupt(scene, event, value);
}

bool linux_irq_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return end_interrupt(scene, event, GPOINTER_TO_UINT(map_get(&scene->irqs, irq_key(event))));
}

static ValueId softirq_value(LinuxScene *scene, const LinuxEvent *event)
{
    uint64_t vector = (uint64_t)linux_number(event, 0);
    ValueId value = GPOINTER_TO_UINT(map_get(&scene->softirqs, vector));
    if (!value) {
        const Text *name = dat_label(&event->role->fields[0], vector);
        value = name ? linux_value_printf(scene, LINUX_CPU_INTERRUPT, "softirq %s", name->bytes)
                     : linux_value_printf(scene, LINUX_CPU_INTERRUPT, "softirq %" PRIu64, vector);
        map_add(&scene->softirqs, vector, GUINT_TO_POINTER(value));
    }
    return value;
}

bool linux_softirq_entry(LinuxScene *scene, const LinuxEvent *event)
{
    return begin_interrupt(scene, event, softirq_value(scene, event));
}

bool linux_softirq_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return end_interrupt(scene, event, softirq_value(scene, event));
}

/* Named as its events are, without "_entry" or "_exit". */
static ValueId vector_value(LinuxScene *scene, LinuxRole *role)
{
    const char *name = role->kind->name->bytes;
    if (!role->value)
        role->value =
            linux_value(scene, LINUX_CPU_INTERRUPT, name, (size_t)(strrchr(name, '_') - name));
    return role->value;
}

bool linux_vector_entry(LinuxScene *scene, const LinuxEvent *event)
{
    return begin_interrupt(scene, event, vector_value(scene, event->role));
}

bool linux_vector_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return end_interrupt(scene, event, vector_value(scene, event->role));
}

/* The second field names the CPU, which need not be the one that wrote the event. */
static bool set_level(LinuxScene *scene, const LinuxEvent *event, LinuxType type, uint32_t level)
{
    uint64_t number = (uint64_t)linux_number(event, 1);
    if (number >= DAT_CPUS_MOST)
        return false;
    Track *track = linux_cpu_track(scene, linux_cpu(scene, (uint32_t)number), type);
    machine_level(&scene->machine, track, event->time, level);
    return true;
}

bool linux_frequency(LinuxScene *scene, const LinuxEvent *event)
{
    return set_level(scene, event, LINUX_CPU_FREQUENCY, (uint32_t)linux_number(event, 0));
}

/* The kernel's states count from 0, and all ones is awake. */
bool linux_idle(LinuxScene *scene, const LinuxEvent *event)
{
    return set_level(scene, event, LINUX_CPU_IDLE, (uint32_t)linux_number(event, 0) + 1);
}
