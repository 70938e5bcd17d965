#include "read/ftrace/interpreter.h"

#include "model/colour.h"
#include "read/common/type_table.h"
#include "read/ftrace/spans.h"

enum { DETAILS_EVENT = 50 };

/* The CPUs come first, then their idle tasks, then the threads by pid. */
enum { CPU_ORDER = -2 * DAT_CPUS_MAX };

static const TypeRow type_rows[LINUX_TYPE_COUNT] = {
    [LINUX_HOST] = {.parent = NO_PARENT,
                    .type = {.kind = TYPE_CONTAINER,
                             .alias = "LxH",
                             .name = "Linux host",
                             .is_process = true}},
    [LINUX_CPU] =
        {.parent = LINUX_HOST,
         .type = {.kind = TYPE_CONTAINER, .alias = "LxC", .name = "Linux CPU", .row_set = "cpu"}},
    [LINUX_THREAD] =
        {.parent = LINUX_HOST,
         .type = {.kind = TYPE_CONTAINER, .alias = "LxT", .name = "Linux thread", .order = 1}},
    [LINUX_MARKED] =
        {.parent = LINUX_THREAD,
         .type = {.kind = TYPE_CONTAINER, .alias = "LxM", .name = "Marked row", .order = 2}},
    [LINUX_WAKE_UP] = {.parent = LINUX_HOST,
                       .type = {.kind = TYPE_LINK,
                                .alias = "Lw",
                                .name = "Wake-up",
                                .order = 5300,
                                .key_prefix = "w"},
                       .ends = LINUX_THREAD},
    [LINUX_CPU_THREAD] = {.parent = LINUX_CPU,
                          .type = {.kind = TYPE_STATE,
                                   .alias = "Lr",
                                   .name = "Running thread",
                                   .paraver_type = 5000}},
    [LINUX_CPU_INTERRUPT] =
        {.parent = LINUX_CPU,
         .type = {.kind = TYPE_STATE, .alias = "Li", .name = "Interrupt", .paraver_type = 5001}},
    [LINUX_CPU_EVENT] =
        {.parent = LINUX_CPU,
         .type = {.kind = TYPE_EVENT, .alias = "Lc", .name = "CPU event", .paraver_type = 5002}},
    [LINUX_CPU_FREQUENCY] = {.parent = LINUX_CPU,
                             .type = {.kind = TYPE_COUNTER,
                                      .alias = "Lq",
                                      .name = "Frequency (kHz)",
                                      .paraver_type = 5003}},
    [LINUX_CPU_IDLE] =
        {.parent = LINUX_CPU,
         .type = {.kind = TYPE_COUNTER, .alias = "Ld", .name = "Idle depth", .paraver_type = 5004}},
    [LINUX_STATE] =
        {.parent = LINUX_THREAD,
         .type = {.kind = TYPE_STATE, .alias = "Ls", .name = "Scheduling", .paraver_type = 5100}},
    [LINUX_SYSCALL] =
        {.parent = LINUX_THREAD,
         .type = {.kind = TYPE_STATE, .alias = "Ly", .name = "System call", .paraver_type = 5101}},
    [LINUX_FUNCTION] = {.parent = LINUX_THREAD,
                        .type = {.kind = TYPE_STATE,
                                 .alias = "Lf",
                                 .name = "Kernel function",
                                 .paraver_type = 5102}},
    [LINUX_SLICE] =
        {.parent = LINUX_THREAD,
         .type = {.kind = TYPE_STATE, .alias = "Lm", .name = "Marker", .paraver_type = 5103}},
    [LINUX_EVENT] =
        {.parent = LINUX_THREAD,
         .type = {.kind = TYPE_EVENT, .alias = "Le", .name = "Thread event", .paraver_type = 5104}},
    [LINUX_ASYNC] = {.parent = LINUX_MARKED,
                     .type = {.kind = TYPE_STATE,
                              .alias = "La",
                              .name = "Asynchronous marker",
                              .paraver_type = 5200}},
    [LINUX_COUNTER] = {.parent = LINUX_MARKED,
                       .type = {.kind = TYPE_COUNTER,
                                .alias = "Ln",
                                .name = "Marker counter",
                                .paraver_type = 5201}},
    [LINUX_FRACTION] = {.parent = LINUX_MARKED,
                        .type = {.kind = TYPE_COUNTER,
                                 .alias = "Lo",
                                 .name = "Fractional marker counter",
                                 .paraver_type = 5202,
                                 .decimals = LINUX_DECIMALS}},
};

/* The activity of the values that take their names from the trace. */
static const Activity activities[LINUX_TYPE_COUNT] = {
    [LINUX_CPU_THREAD] = ACTIVITY_TASK, [LINUX_CPU_INTERRUPT] = ACTIVITY_RUNTIME,
    [LINUX_SYSCALL] = ACTIVITY_RUNTIME, [LINUX_FUNCTION] = ACTIVITY_RUNTIME,
    [LINUX_SLICE] = ACTIVITY_TASK,      [LINUX_ASYNC] = ACTIVITY_TASK,
};

static const Value states[] = {
    [LINUX_RUNNING] = {.name = "Running", .colour = 0x2ca02c, .activity = ACTIVITY_TASK},
    [LINUX_RUNNABLE] = {.name = "Runnable", .colour = 0xffc125, .activity = ACTIVITY_WAITING},
    [LINUX_SLEEPING] = {.name = "Sleeping", .colour = 0xa8cff7, .activity = ACTIVITY_IDLE},
    [LINUX_BLOCKED] = {.name = "Blocked", .colour = 0xd62728, .activity = ACTIVITY_SYNCHRONISING},
    [LINUX_STOPPED] = {.name = "Stopped", .colour = 0x8c564b, .activity = ACTIVITY_IDLE},
    [LINUX_IDLE] = {.name = "Idle", .colour = 0xe8e8e8, .activity = ACTIVITY_IDLE},
    [LINUX_LOST] = {.name = "Lost events", .colour = 0x202020, .activity = ACTIVITY_IDLE},
};

void linux_types_declare(LinuxTypes *types, Schema *schema)
{
    static const Field details[] = {{.name = "Fields", .format = FIELD_TEXT}};
    type_table_declare(schema, type_rows, LINUX_TYPE_COUNT, types->all);
    types->details = schema_layout(schema, &(Layout){.kind = RECORD_EVENT,
                                                     .paje_event = DETAILS_EVENT,
                                                     .fields = details,
                                                     .count = 1});
}

static void thread_free(void *data)
{
    LinuxThread *thread = data;
    linux_spans_free(thread->syscalls);
    linux_spans_free(thread->functions);
    g_free(thread);
}

static void cpu_free(void *data)
{
    LinuxCpu *cpu = data;
    linux_spans_free(cpu->interrupts);
    g_free(cpu);
}

Container *linux_add_host(const LinuxTypes *types, Schema *schema, const DatFile *file,
                          unsigned index, unsigned count)
{
    const char *host = file->host ? file->host : "Linux";
    g_autofree char *name = count > 1 ? g_strdup_printf("%u_%s", index, host) : g_strdup(host);
    g_autofree char *alias = g_strdup_printf("L%u_0", index);
    return schema_container(schema, &(Container){.type = types->all[LINUX_HOST],
                                                 .alias = alias,
                                                 .name = name,
                                                 .order = index,
                                                 .host = file->host});
}

void linux_interpreter_init(LinuxInterpreter *interpreter)
{
    interpreter->cpus = g_new0(LinuxCpu *, DAT_CPUS_MAX);
    interpreter->all_cpus = g_ptr_array_new_with_free_func(cpu_free);
    interpreter->all_threads = g_ptr_array_new_with_free_func(thread_free);
    interpreter->pool = text_pool_new();
    interpreter->text = g_string_new(NULL);
    interpreter->wake_ups = linux_add_track(interpreter, interpreter->host, LINUX_WAKE_UP);
}

/* Returns "comm-pid" in the scratch text. It has not been cleaned. */
static const char *thread_name(LinuxInterpreter *interpreter, const LinuxThread *thread)
{
    g_string_printf(interpreter->text, "%.*s-%d", LINUX_COMM_SIZE,
                    *thread->comm ? thread->comm : "<...>", thread->pid);
    return interpreter->text->str;
}

void linux_interpreter_finish(LinuxInterpreter *interpreter)
{
    for (guint i = 0; i < interpreter->all_threads->len; i++) {
        const LinuxThread *thread = interpreter->all_threads->pdata[i];
        g_autofree char *name = text_clean(thread_name(interpreter, thread));
        schema_rename(interpreter->schema, thread->row, name);
    }
    value_cache_clear(&interpreter->values);
    value_cache_clear(&interpreter->softirqs);
    value_cache_clear(&interpreter->functions);
    map_clear(&interpreter->threads, NULL);
    map_clear(&interpreter->irqs, NULL);
    map_clear(&interpreter->interrupt_exits, NULL);
    map_clear(&interpreter->syscalls, g_free);
    g_free(interpreter->cpus);
    g_ptr_array_unref(interpreter->all_cpus);
    g_ptr_array_unref(interpreter->all_threads);
    text_pool_free(interpreter->pool);
    g_string_free(interpreter->text, TRUE);
}

Container *linux_add_row(LinuxInterpreter *interpreter, LinuxTypeIndex type, Container *parent,
                         const char *name, int64_t order)
{
    g_autofree char *alias =
        g_strdup_printf("L%u_%u", interpreter->index, ++interpreter->row_count);
    return schema_container(interpreter->schema, &(Container){.type = interpreter->types->all[type],
                                                              .parent = parent,
                                                              .alias = alias,
                                                              .name = name,
                                                              .order = order});
}

Track *linux_add_track(LinuxInterpreter *interpreter, Container *row, LinuxTypeIndex type)
{
    return schema_track(interpreter->schema, row, interpreter->types->all[type]);
}

LinuxCpu *linux_add_cpu(LinuxInterpreter *interpreter, uint32_t number)
{
    g_autofree char *name = g_strdup_printf("CPU %u", number);
    LinuxCpu *cpu = interpreter->cpus[number] = g_new(LinuxCpu, 1);
    *cpu = (LinuxCpu){.number = number,
                      .row = linux_add_row(interpreter, LINUX_CPU, interpreter->host, name,
                                           CPU_ORDER + (int)number),
                      .pid = LINUX_NO_PID,
                      .writer = LINUX_NO_PID};
    cpu->row->cpu = number + 1;
    g_ptr_array_add(interpreter->all_cpus, cpu);
    return cpu;
}

static LinuxThread *new_thread(LinuxInterpreter *interpreter, int32_t pid, const char *comm,
                               int64_t order)
{
    LinuxThread *thread = g_new(LinuxThread, 1);
    *thread = (LinuxThread){.pid = pid, .link.data = thread};
    if (comm)
        linux_rename(thread, comm, strlen(comm));
    g_autofree char *name = text_clean(thread_name(interpreter, thread));
    thread->row = linux_add_row(interpreter, LINUX_THREAD, interpreter->host, name, order);
    container_set_tid(thread->row, pid);
    thread->row->is_worker = pid != 0;
    g_ptr_array_add(interpreter->all_threads, thread);
    return thread;
}

LinuxThread *linux_add_thread(LinuxInterpreter *interpreter, int32_t pid)
{
    const char *comm = dat_name(&interpreter->file->names[DAT_THREADS], (uint64_t)pid);
    LinuxThread *thread = new_thread(interpreter, pid, comm, (uint32_t)pid);
    map_set(&interpreter->threads, (uint32_t)pid, thread);
    return thread;
}

LinuxThread *linux_idle_thread(LinuxInterpreter *interpreter, LinuxCpu *cpu)
{
    if (!cpu->idle) {
        g_autofree char *comm = g_strdup_printf("swapper/%u", cpu->number);
        cpu->idle = new_thread(interpreter, 0, comm, (int64_t)cpu->number - DAT_CPUS_MAX);
    }
    return cpu->idle;
}

void linux_set_cpu(LinuxThread *thread, LinuxCpu *cpu)
{
    if (thread->cpu == cpu)
        return;
    if (thread->cpu)
        g_queue_unlink(&thread->cpu->threads, &thread->link);
    if (cpu)
        g_queue_push_tail_link(&cpu->threads, &thread->link);
    thread->cpu = cpu;
}

void linux_rename(LinuxThread *thread, const char *raw, size_t length)
{
    char comm[LINUX_COMM_SIZE] = {0};
    memcpy(comm, raw, strnlen(raw, MIN(length, sizeof comm)));
    if (memcmp(comm, thread->comm, sizeof comm) != 0) {
        memcpy(thread->comm, comm, sizeof comm);
        thread->on_cpu = 0;
    }
}

ValueId linux_on_cpu(LinuxInterpreter *interpreter, LinuxThread *thread)
{
    if (G_UNLIKELY(!thread->on_cpu)) {
        const char *name = thread_name(interpreter, thread);
        thread->on_cpu = linux_value(interpreter, LINUX_CPU_THREAD, name, strlen(name));
    }
    return thread->on_cpu;
}

ValueId linux_add_state(LinuxInterpreter *interpreter, LinuxState state)
{
    Value value = states[state];
    value.type = interpreter->types->all[state < LINUX_IDLE ? LINUX_STATE : LINUX_CPU_THREAD];
    return interpreter->states[state] = schema_value(interpreter->schema, &value);
}

static ValueId add_value(LinuxInterpreter *interpreter, ValueCache *cache, uint64_t key,
                         LinuxTypeIndex type, const Text *name)
{
    return value_cache_add(cache, key, interpreter->schema,
                           &(Value){.type = interpreter->types->all[type],
                                    .name = name->bytes,
                                    .colour = colour_of_name(name->bytes),
                                    .activity = activities[type]});
}

ValueId linux_value(LinuxInterpreter *interpreter, LinuxTypeIndex type, const char *raw,
                    size_t length)
{
    const Text *name = text_pool_name(interpreter->pool, raw, MIN(length, DAT_NAME_MAX));
    uint64_t key = value_cache_name_key(interpreter->types->all[type], name);
    ValueId value = value_cache_get(&interpreter->values, key);
    return value ? value : add_value(interpreter, &interpreter->values, key, type, name);
}

ValueId linux_cache_value(LinuxInterpreter *interpreter, ValueCache *cache, uint64_t key,
                          LinuxTypeIndex type, const char *raw)
{
    return add_value(interpreter, cache, key, type,
                     text_pool_name(interpreter->pool, raw, strnlen(raw, DAT_NAME_MAX)));
}
