/* What a CPU does apart from running threads: interrupts, frequency and idle states. */
#include <inttypes.h>

#include "read/ftrace/spans.h"

enum { NESTING_MAX = 16 };

/* The key of an interrupt's span. */
enum { HARD, SOFT };

static unsigned exits_of(const LinuxScene *scene, ValueId value)
{
    return GPOINTER_TO_UINT(map_get(&scene->interrupt_exits, value));
}

static void note_exit(LinuxScene *scene, ValueId value, LinuxExits outcome)
{
    unsigned exits = exits_of(scene, value);
    if (!(exits & outcome))
        map_set(&scene->interrupt_exits, value, GUINT_TO_POINTER(exits | outcome));
}

static void miss_exit(LinuxScene *scene, LinuxSpans *spans, size_t index)
{
    note_exit(scene, spans->open[index].value, LINUX_EXIT_MISSED);
    linux_span_abandon(scene, spans, index);
}

/* Returns whether the interrupt was open. Those that began after it have missed their exits. */
static bool end_interrupt(LinuxScene *scene, const LinuxEvent *event, ValueId value)
{
    LinuxSpans *spans = event->cpu->interrupts;
    size_t depth = spans ? spans->depth : 0;
    while (depth > 0 && spans->open[depth - 1].value != value)
        depth--;
    if (depth == 0)
        return false;
    while (spans->depth > depth)
        miss_exit(scene, spans, spans->depth - 1);
    note_exit(scene, value, LINUX_EXIT_SEEN);
    linux_span_close(scene, spans, event->time);
    return true;
}

/* No interrupt nests within itself, and no softirq within another. If such a one is open, its exit
 * was not recorded. */
static bool begin_interrupt(LinuxScene *scene, const LinuxEvent *event, ValueId value, int level)
{
    LinuxCpu *cpu = event->cpu;
    if (!cpu->interrupts)
        cpu->interrupts = linux_spans_new(linux_cpu_track(scene, cpu, LINUX_CPU_INTERRUPT), NULL);
    LinuxSpans *spans = cpu->interrupts;
    for (size_t i = spans->depth; i-- > 0;)
        if (spans->open[i].value == value || (level == SOFT && spans->open[i].key == SOFT))
            miss_exit(scene, spans, i);
    if (spans->depth == NESTING_MAX)
        miss_exit(scene, spans, 0);
    linux_span_open(scene, spans, event, level, value);
    return true;
}

/* Only a softirq can be running at a switch: PREEMPT_RT kernels preempt them. */
void linux_cut_interrupts(LinuxScene *scene, LinuxCpu *cpu, int64_t time, bool at_switch)
{
    LinuxSpans *spans = cpu->interrupts;
    for (const LinuxSpan *span; (span = linux_innermost(spans));) {
        if (at_switch && span->key == HARD)
            miss_exit(scene, spans, spans->depth - 1);
        else if (exits_of(scene, span->value) == LINUX_EXIT_SEEN)
            linux_span_close(scene, spans, time);
        else
            linux_span_abandon(scene, spans, spans->depth - 1);
    }
}

static uint64_t irq_key(const LinuxEvent *event)
{
    return (uint64_t)linux_number(event, 0) * DAT_CPUS_MAX + event->cpu->number;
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
    return begin_interrupt(scene, event, value, HARD);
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
    return begin_interrupt(scene, event, softirq_value(scene, event), SOFT);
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
    return begin_interrupt(scene, event, vector_value(scene, event->role), HARD);
}

bool linux_vector_exit(LinuxScene *scene, const LinuxEvent *event)
{
    return end_interrupt(scene, event, vector_value(scene, event->role));
}

/* The second field names the CPU, which need not be the one that wrote the event. */
static bool set_level(LinuxScene *scene, const LinuxEvent *event, LinuxType type, uint32_t level)
{
    uint64_t number = (uint64_t)linux_number(event, 1);
    if (number >= DAT_CPUS_MAX)
        return false;
    Track *track = linux_cpu_track(scene, linux_cpu(scene, (uint32_t)number), type);
    emitter_level(&scene->emitter, track, event->time, level);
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
