#include "read/ftrace/dispatch.h"

#include "read/ftrace/describe.h"
#include "read/ftrace/handlers.h"
#include "read/ftrace/marker_rows.h"
#include "read/ftrace/merge.h"

/* An event gets the handler of the first row whose pattern matches its SYSTEM/NAME, and all of
 * whose fields it has. */
static const struct {
    const char *pattern;
    const char *fields;
    LinuxHandler *handler;
} handlers[] = {
    {.pattern = "sched/sched_switch",
     .fields = "prev_comm prev_pid prev_state next_comm next_pid",
     .handler = linux_switch},
    {.pattern = "sched/sched_waking", .fields = "comm pid", .handler = linux_waking},
    {.pattern = "sched/sched_wakeup", .fields = "comm pid target_cpu", .handler = linux_wakeup},
    {.pattern = "sched/sched_wakeup_new", .fields = "comm pid target_cpu", .handler = linux_wakeup},
    {.pattern = "sched/sched_process_fork",
     .fields = "child_comm child_pid",
     .handler = linux_fork},
    {.pattern = "sched/sched_process_exec", .fields = "old_pid", .handler = linux_exec},
    {.pattern = "sched/sched_process_exit", .fields = "", .handler = linux_process_exit},
    {.pattern = "task/task_newtask", .fields = "comm pid", .handler = linux_fork},
    {.pattern = "task/task_rename", .fields = "newcomm", .handler = linux_task_rename},
    {.pattern = "irq/irq_handler_entry", .fields = "irq name", .handler = linux_irq_entry},
    {.pattern = "irq/irq_handler_exit", .fields = "irq", .handler = linux_irq_exit},
    {.pattern = "irq/softirq_entry", .fields = "vec", .handler = linux_softirq_entry},
    {.pattern = "irq/softirq_exit", .fields = "vec", .handler = linux_softirq_exit},
    {.pattern = "irq_vectors/*_entry", .fields = "", .handler = linux_vector_entry},
    {.pattern = "irq_vectors/*_exit", .fields = "", .handler = linux_vector_exit},
    {.pattern = "ipi/*_entry", .fields = "", .handler = linux_vector_entry},
    {.pattern = "ipi/*_exit", .fields = "", .handler = linux_vector_exit},
    {.pattern = "powerpc/*_entry", .fields = "regs", .handler = linux_vector_entry},
    {.pattern = "powerpc/*_exit", .fields = "regs", .handler = linux_vector_exit},
    {.pattern = "power/cpu_frequency", .fields = "state cpu_id", .handler = linux_frequency},
    {.pattern = "power/cpu_idle", .fields = "state cpu_id", .handler = linux_idle},
    {.pattern = "raw_syscalls/sys_enter", .fields = "id", .handler = linux_sys_enter},
    {.pattern = "raw_syscalls/sys_exit", .fields = "id", .handler = linux_sys_exit},
    {.pattern = "syscalls/sys_enter_*", .fields = "__syscall_nr", .handler = linux_named_enter},
    {.pattern = "syscalls/sys_enter_*", .fields = "nr", .handler = linux_named_enter},
    {.pattern = "syscalls/sys_exit_*", .fields = "__syscall_nr", .handler = linux_named_exit},
    {.pattern = "syscalls/sys_exit_*", .fields = "nr", .handler = linux_named_exit},
    {.pattern = "ftrace/funcgraph_entry", .fields = "depth func", .handler = linux_function_entry},
    {.pattern = "ftrace/funcgraph_exit", .fields = "depth func", .handler = linux_function_exit},
    {.pattern = "ftrace/print", .fields = "buf", .handler = linux_marker},
    {.pattern = "ftrace/bprint", .fields = "fmt buf", .handler = linux_printk_marker},
    {.pattern = "ftrace/bputs", .fields = "str", .handler = linux_puts_marker},
    {.pattern = "*tracing_mark_write", .fields = "", .handler = linux_driver_marker},
    {.pattern = "*_trace_counter", .fields = "counter_name", .handler = linux_driver_marker},
};

static bool find_fields(LinuxBinding *binding, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", LINUX_FIELDS_MAX);
    for (size_t i = 0; wanted[i]; i++) {
        const DatField *field = dat_field(binding->kind, wanted[i]);
        if (!field)
            return false;
        binding->fields[i] = *field;
    }
    return true;
}

static LinuxBinding *binding_new(const DatFile *file, unsigned id)
{
    LinuxBinding *binding = g_new0(LinuxBinding, 1);
    const DatEventKind *kind = binding->kind = file->formats.kinds[id];
    g_autofree char *path = g_strconcat(kind->system->bytes, "/", kind->name->bytes, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(handlers) && !binding->handler; i++)
        if (g_pattern_match_simple(handlers[i].pattern, path) &&
            find_fields(binding, handlers[i].fields))
            binding->handler = handlers[i].handler;
    return binding;
}

/* Emits a point event. Its fields are in the scratch text, after a space if there are any. */
static void emit_point(LinuxInterpreter *interpreter, Track *track, int64_t time, ValueId value)
{
    const GString *text = interpreter->text;
    size_t length = text->len ? text_prefix(text->str + 1, text->len - 1, FIELD_TEXT_MAX) : 0;
    Fields fields = {.layout = interpreter->types->details,
                     .values = &(FieldValue){.number = (int64_t)length, .text = text->str + 1}};
    emitter_event(interpreter->emitter, track, time, value, length ? &fields : NULL);
}

static bool belongs_to_cpu(const LinuxEvent *event)
{
    return event->pid == 0 || dat_event_in_interrupt(&event->data);
}

void linux_emit_point(LinuxInterpreter *interpreter, const LinuxEvent *event, LinuxThread *thread,
                      const Text *name)
{
    LinuxBinding *binding = event->binding;
    bool of_cpu = !thread || belongs_to_cpu(event);
    Track *track = of_cpu ? linux_cpu_track(interpreter, event->cpu, LINUX_CPU_EVENT)
                          : linux_thread_track(interpreter, thread, LINUX_EVENT);
    ValueId uncached = 0;
    ValueId *value = name ? &uncached : of_cpu ? &binding->on_cpu : &binding->on_thread;
    if (!*value)
        *value = schema_value(
            interpreter->schema,
            &(Value){.type = track->type, .name = (name ? name : binding->kind->name)->bytes});
    dat_describe(interpreter->file, &event->data, ' ', g_string_truncate(interpreter->text, 0));
    emit_point(interpreter, track, event->time, *value);
}

static void interpret_gap(LinuxInterpreter *interpreter, LinuxCpu *cpu, const DatEvent *gap)
{
    linux_handle_gap(interpreter, cpu, gap);
    interpreter->lost_until = MAX(interpreter->lost_until, gap->resumed);
    GString *text = g_string_truncate(interpreter->text, 0);
    if (gap->lost)
        text_commit(
            text, put_unsigned(put_string(text_reserve(text, NUMBER_ROOM), " count="), gap->lost));
    emit_point(interpreter, linux_cpu_track(interpreter, cpu, LINUX_CPU_EVENT), gap->time,
               linux_value(interpreter, LINUX_CPU_EVENT, "lost_events", strlen("lost_events")));
}

/* Whether this is a second copy. The kernel writes an event to each buffer in which it is enabled,
 * one after the other. */
static bool is_repeat(const LinuxEvent *event)
{
    const GArray *fields = event->binding->kind->fields;
    uint64_t hash = (uint64_t)event->pid << 16 | dat_event_id(&event->data);
    for (guint i = 0; i < fields->len; i++) {
        const DatField *field = &g_array_index(fields, DatField, i);
        DatBytes bytes = dat_field_bytes(field, &event->data);
        if (field->shape == DAT_TEXT)
            dat_field_text(field, &event->data, &bytes.size);
        hash = hash * 31 + name_hash((const char *)bytes.bytes, bytes.size);
    }
    LinuxCpu *cpu = event->cpu;
    if (hash == cpu->last_hash && event->buffer != cpu->last_buffer)
        return true;
    cpu->last_hash = hash;
    cpu->last_buffer = event->buffer;
    return false;
}

static inline void interpret_event(LinuxInterpreter *interpreter, const LinuxEvent *event)
{
    LinuxCpu *cpu = event->cpu;
    if (G_UNLIKELY(interpreter->file->buffers->len > 1) && is_repeat(event))
        return;
    if (cpu->writer != event->pid) {
        cpu->writer = event->pid;
        cpu->writing_since = event->time;
    }
    if (cpu->pid == event->pid)
        cpu->confirmed = event->time;
    if (!event->binding->handler || !event->binding->handler(interpreter, event))
        linux_emit_point(interpreter, event,
                         belongs_to_cpu(event) ? NULL : linux_writer(interpreter, event), NULL);
}

/* Returns the time of the last event. */
static int64_t interpret_events(LinuxInterpreter *interpreter, DatMerge *merge)
{
    g_autofree LinuxBinding **bindings = g_new0(LinuxBinding *, DAT_IDS);
    g_autoptr(GPtrArray) all_bindings = g_ptr_array_new_with_free_func(g_free);
    int64_t time = 0;
    for (const DatEvent *event; (event = dat_merge_next(merge));) {
        LinuxCpu *cpu = linux_cpu(interpreter, event->stream->cpu);
        time = event->time;
        if (G_UNLIKELY(!event->data.bytes)) {
            interpret_gap(interpreter, cpu, event);
            continue;
        }
        unsigned id = dat_event_id(&event->data);
        if (G_UNLIKELY(!bindings[id]))
            g_ptr_array_add(all_bindings, bindings[id] = binding_new(interpreter->file, id));
        interpret_event(interpreter, &(LinuxEvent){.time = time,
                                                   .data = event->data,
                                                   .pid = dat_event_pid(&event->data),
                                                   .cpu = cpu,
                                                   .buffer = event->stream->buffer,
                                                   .binding = bindings[id]});
    }
    /* The spans that are still open point to the bindings, so they must end here. */
    linux_finish_schedule(interpreter, time);
    linux_marker_rows_finish(interpreter);
    return time;
}

int64_t linux_interpret(const ReadContext *context, const LinuxTypes *types, DatFile *file,
                        Container *host, int64_t origin, Shard *shard)
{
    Location location = input_location(file->source.input, NO_OFFSET);
    shard->emitter.location = &location;
    LinuxInterpreter interpreter = {.types = types,
                                    .file = file,
                                    .index = (unsigned)shard->index,
                                    .schema = context->schema,
                                    .emitter = &shard->emitter,
                                    .host = host};
    linux_interpreter_init(&interpreter);
    DatMerge merge;
    dat_merge_init(&merge, file, context->thread_pool, origin);
    int64_t end = interpret_events(&interpreter, &merge);
    shard->result.events = merge.events;
    shard->emitter.location = NULL;
    dat_merge_clear(&merge);
    linux_interpreter_finish(&interpreter);
    dat_names_clear(&file->names[DAT_SYMBOLS]);
    return end;
}
