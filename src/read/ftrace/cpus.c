/* Handles the events of a CPU that do not concern threads: interrupts, frequency and idle
 * states. */
#include <inttypes.h>

#include "read/ftrace/spans.h"

enum { NESTING_MAX = 16 };

/* The key of an interrupt's span. */
enum { HARD, SOFT };

static unsigned exits_of(const LinuxInterpreter *interpreter, ValueId value)
{
    return GPOINTER_TO_UINT(map_get(&interpreter->interrupt_exits, value));
}

static void note_exit(LinuxInterpreter *interpreter, ValueId value, LinuxExits outcome)
{
    unsigned exits = exits_of(interpreter, value);
    if (!(exits & outcome))
        map_set(&interpreter->interrupt_exits, value, GUINT_TO_POINTER(exits | outcome));
}

static void miss_exit(LinuxInterpreter *interpreter, LinuxSpans *spans, size_t index)
{
    note_exit(interpreter, spans->open[index].value, LINUX_EXIT_MISSED);
    linux_span_abandon(interpreter, spans, index);
}

/* Returns whether the interrupt was open. Interrupts that began after it have no recorded exit. */
static bool end_interrupt(LinuxInterpreter *interpreter, const LinuxEvent *event, ValueId value)
{
    LinuxSpans *spans = event->cpu->interrupts;
    size_t depth = spans ? spans->depth : 0;
    while (depth > 0 && spans->open[depth - 1].value != value)
        depth--;
    if (depth == 0)
        return false;
    while (spans->depth > depth)
        miss_exit(interpreter, spans, spans->depth - 1);
    note_exit(interpreter, value, LINUX_EXIT_SEEN);
    linux_span_close(interpreter, spans, event->time);
    return true;
}

/* No interrupt nests within itself, and no softirq within another. If that seems to happen, the
 * exit of the earlier one was not recorded. */
static bool begin_interrupt(LinuxInterpreter *interpreter, const LinuxEvent *event, ValueId value,
                            int level)
{
    LinuxCpu *cpu = event->cpu;
    if (!cpu->interrupts)
        cpu->interrupts =
            linux_spans_new(linux_cpu_track(interpreter, cpu, LINUX_CPU_INTERRUPT), NULL);
    LinuxSpans *spans = cpu->interrupts;
    for (size_t i = spans->depth; i-- > 0;)
        if (spans->open[i].value == value || (level == SOFT && spans->open[i].key == SOFT))
            miss_exit(interpreter, spans, i);
    if (spans->depth == NESTING_MAX)
        miss_exit(interpreter, spans, 0);
    linux_span_open(interpreter, spans, event, level, value);
    return true;
}

/* Only a softirq can be running at a switch: PREEMPT_RT kernels preempt them. */
void linux_end_interrupts(LinuxInterpreter *interpreter, LinuxCpu *cpu, int64_t time,
                          bool at_switch)
{
    LinuxSpans *spans = cpu->interrupts;
    for (const LinuxSpan *span; (span = linux_innermost(spans));) {
        if (at_switch && span->key == HARD)
            miss_exit(interpreter, spans, spans->depth - 1);
        else if (exits_of(interpreter, span->value) == LINUX_EXIT_SEEN)
            linux_span_close(interpreter, spans, time);
        else
            linux_span_abandon(interpreter, spans, spans->depth - 1);
    }
}

static uint64_t irq_key(const LinuxEvent *event)
{
    return (uint64_t)linux_number(event, 0) * DAT_CPUS_MAX + event->cpu->number;
}

/* Handlers that share a line have one number and several names. The exit has only the number. */
bool linux_irq_entry(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    size_t length;
    const char *name = linux_text(event, 1, &length);
    GString *text = g_string_truncate(interpreter->text, 0);
    char *p = put_string(text_reserve(text, length + NUMBER_ROOM), "irq ");
    p = put_char(put_signed(p, linux_number(event, 0)), ' ');
    text_commit(text, put_bytes(p, name, length));
    ValueId value = linux_value(interpreter, LINUX_CPU_INTERRUPT, text->str, text->len);
    map_set(&interpreter->irqs, irq_key(event), GUINT_TO_POINTER(value));
    return begin_interrupt(interpreter, event, value, HARD);
}

bool linux_irq_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return end_interrupt(interpreter, event,
                         GPOINTER_TO_UINT(map_get(&interpreter->irqs, irq_key(event))));
}

static ValueId softirq_value(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    uint64_t vector = (uint64_t)linux_number(event, 0);
    ValueId value = value_cache_get(&interpreter->softirqs, vector);
    if (!value) {
        const Text *label = dat_label(&event->binding->fields[0], vector);
        g_autofree char *name = label ? g_strdup_printf("softirq %s", label->bytes)
                                      : g_strdup_printf("softirq %" PRIu64, vector);
        value = linux_cache_value(interpreter, &interpreter->softirqs, vector, LINUX_CPU_INTERRUPT,
                                  name);
    }
    return value;
}

bool linux_softirq_entry(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return begin_interrupt(interpreter, event, softirq_value(interpreter, event), SOFT);
}

bool linux_softirq_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return end_interrupt(interpreter, event, softirq_value(interpreter, event));
}

/* The interrupt has the name of its events, without "_entry" or "_exit". */
static ValueId vector_value(LinuxInterpreter *interpreter, LinuxBinding *binding)
{
    const char *name = binding->kind->name->bytes;
    if (!binding->value)
        binding->value = linux_value(interpreter, LINUX_CPU_INTERRUPT, name,
                                     (size_t)(strrchr(name, '_') - name));
    return binding->value;
}

bool linux_vector_entry(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return begin_interrupt(interpreter, event, vector_value(interpreter, event->binding), HARD);
}

bool linux_vector_exit(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return end_interrupt(interpreter, event, vector_value(interpreter, event->binding));
}

/* The second field names the CPU, which need not be the one that wrote the event. */
static bool set_level(LinuxInterpreter *interpreter, const LinuxEvent *event, LinuxTypeIndex type,
                      uint32_t level)
{
    uint64_t number = (uint64_t)linux_number(event, 1);
    if (number >= DAT_CPUS_MAX)
        return false;
    Track *track = linux_cpu_track(interpreter, linux_cpu(interpreter, (uint32_t)number), type);
    emitter_level(interpreter->emitter, track, event->time, level);
    return true;
}

bool linux_frequency(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return set_level(interpreter, event, LINUX_CPU_FREQUENCY, (uint32_t)linux_number(event, 0));
}

/* The kernel counts idle states from 0, and uses -1 for awake. The counter shows awake as 0. */
bool linux_idle(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    return set_level(interpreter, event, LINUX_CPU_IDLE, (uint32_t)linux_number(event, 0) + 1);
}
