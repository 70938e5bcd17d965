#include "read/ftrace/scene.h"

#include "model/colour.h"
#include "read/ftrace/spans.h"

enum { DETAILS_EVENT = 50, TOP = LINUX_TYPES };

/* The CPUs come first, then their idle tasks, then the threads by pid. */
enum { CPU_ORDER = -2 * DAT_CPUS_MAX };

static const struct {
    unsigned parent;
    Activity activity; /* of the values that a trace names */
    Type type;
} types[] = {
    [LINUX_HOST] = {.parent = TOP,
                    .type = {.kind = TYPE_CONTAINER,
                             .parent = NULL,
                             .alias = "LxH",
                             .name = "Linux host",
                             .is_process = true}},
    [LINUX_CPU] = {.parent = LINUX_HOST,
                   .type = {.kind = TYPE_CONTAINER,
                            .parent = NULL,
                            .alias = "LxC",
                            .name = "Linux CPU",
                            .number = 0,
                            .row_set = "cpu"}},
    [LINUX_THREAD] = {.parent = LINUX_HOST,
                      .type = {.kind = TYPE_CONTAINER,
                               .parent = NULL,
                               .alias = "LxT",
                               .name = "Linux thread",
                               .number = 1}},
    [LINUX_MARKED] = {.parent = LINUX_THREAD,
                      .type = {.kind = TYPE_CONTAINER,
                               .parent = NULL,
                               .alias = "LxM",
                               .name = "Marked row",
                               .number = 2}},
    [LINUX_WAKE_UP] = {.parent = LINUX_HOST,
                       .type = {.kind = TYPE_LINK,
                                .parent = NULL,
                                .alias = "Lw",
                                .name = "Wake-up",
                                .number = 5300,
                                .key_prefix = "w"}},
    [LINUX_CPU_THREAD] = {LINUX_CPU,
                          ACTIVITY_TASK,
                          {.kind = TYPE_STATE,
                           .parent = NULL,
                           .alias = "Lr",
                           .name = "Running thread",
                           .number = 5000}},
    [LINUX_CPU_INTERRUPT] =
        {LINUX_CPU,
         ACTIVITY_RUNTIME,
         {.kind = TYPE_STATE, .parent = NULL, .alias = "Li", .name = "Interrupt", .number = 5001}},
    [LINUX_CPU_EVENT] = {.parent = LINUX_CPU,
                         .type = {.kind = TYPE_EVENT,
                                  .parent = NULL,
                                  .alias = "Lc",
                                  .name = "CPU event",
                                  .number = 5002}},
    [LINUX_CPU_FREQUENCY] = {.parent = LINUX_CPU,
                             .type = {.kind = TYPE_COUNTER,
                                      .parent = NULL,
                                      .alias = "Lq",
                                      .name = "Frequency (kHz)",
                                      .number = 5003}},
    [LINUX_CPU_IDLE] = {.parent = LINUX_CPU,
                        .type = {.kind = TYPE_COUNTER,
                                 .parent = NULL,
                                 .alias = "Ld",
                                 .name = "Idle depth",
                                 .number = 5004}},
    [LINUX_STATE] = {.parent = LINUX_THREAD,
                     .type = {.kind = TYPE_STATE,
                              .parent = NULL,
                              .alias = "Ls",
                              .name = "Scheduling",
                              .number = 5100}},
    [LINUX_SYSCALL] = {LINUX_THREAD,
                       ACTIVITY_RUNTIME,
                       {.kind = TYPE_STATE,
                        .parent = NULL,
                        .alias = "Ly",
                        .name = "System call",
                        .number = 5101}},
    [LINUX_FUNCTION] = {LINUX_THREAD,
                        ACTIVITY_RUNTIME,
                        {.kind = TYPE_STATE,
                         .parent = NULL,
                         .alias = "Lf",
                         .name = "Kernel function",
                         .number = 5102}},
    [LINUX_SLICE] =
        {LINUX_THREAD,
         ACTIVITY_TASK,
         {.kind = TYPE_STATE, .parent = NULL, .alias = "Lm", .name = "Marker", .number = 5103}},
    [LINUX_EVENT] = {.parent = LINUX_THREAD,
                     .type = {.kind = TYPE_EVENT,
                              .parent = NULL,
                              .alias = "Le",
                              .name = "Thread event",
                              .number = 5104}},
    [LINUX_ASYNC] = {LINUX_MARKED,
                     ACTIVITY_TASK,
                     {.kind = TYPE_STATE,
                      .parent = NULL,
                      .alias = "La",
                      .name = "Asynchronous marker",
                      .number = 5200}},
    [LINUX_COUNTER] = {.parent = LINUX_MARKED,
                       .type = {.kind = TYPE_COUNTER,
                                .parent = NULL,
                                .alias = "Ln",
                                .name = "Marker counter",
                                .number = 5201}},
    [LINUX_FRACTION] = {.parent = LINUX_MARKED,
                        .type = {.kind = TYPE_COUNTER,
                                 .parent = NULL,
                                 .alias = "Lo",
                                 .name = "Fractional marker counter",
                                 .number = 5202,
                                 .decimals = LINUX_DECIMALS}},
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

void linux_vocabulary_init(LinuxVocabulary *vocabulary, Schema *schema)
{
    static const Field details[] = {{"Fields", FIELD_TEXT, 0, 0}};
    for (size_t i = 0; i < LINUX_TYPES; i++) {
        Type type = types[i].type;
        type.parent = types[i].parent == TOP ? NULL : vocabulary->types[types[i].parent];
        type.ends = type.kind == TYPE_LINK ? vocabulary->types[LINUX_THREAD] : NULL;
        vocabulary->types[i] = schema_type(schema, &type);
    }
    vocabulary->details = schema_layout(
        schema,
        &(Layout){.kind = RECORD_EVENT, .number = DETAILS_EVENT, .fields = details, .count = 1});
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

void linux_scene_open(LinuxScene *scene, const char *name)
{
    scene->cpus = g_new0(LinuxCpu *, DAT_CPUS_MAX);
    scene->all_cpus = g_ptr_array_new_with_free_func(cpu_free);
    scene->all_threads = g_ptr_array_new_with_free_func(thread_free);
    scene->pool = text_pool_new();
    scene->text = g_string_new(NULL);
    scene->host = linux_add_row(scene, LINUX_HOST, NULL, name, scene->index);
    scene->wake_ups = linux_add_track(scene, scene->host, LINUX_WAKE_UP);
}

/* "comm-pid", raw, in the scratch space. */
static const char *thread_name(LinuxScene *scene, const LinuxThread *thread)
{
    g_string_printf(scene->text, "%.*s-%d", LINUX_COMM_SIZE, *thread->comm ? thread->comm : "<...>",
                    thread->pid);
    return scene->text->str;
}

void linux_scene_close(LinuxScene *scene)
{
    for (guint i = 0; i < scene->all_threads->len; i++) {
        const LinuxThread *thread = scene->all_threads->pdata[i];
        g_autofree char *name = text_clean(thread_name(scene, thread));
        schema_rename(scene->schema, thread->row, name);
    }
    Map *maps[] = {&scene->threads,  &scene->values,          &scene->irqs,
                   &scene->softirqs, &scene->interrupt_exits, &scene->functions};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        map_clear(maps[i], NULL);
    map_clear(&scene->syscalls, g_free);
    g_free(scene->cpus);
    g_ptr_array_unref(scene->all_cpus);
    g_ptr_array_unref(scene->all_threads);
    text_pool_free(scene->pool);
    g_string_free(scene->text, TRUE);
}

Container *linux_add_row(LinuxScene *scene, LinuxType type, Container *parent, const char *name,
                         int64_t order)
{
    g_autofree char *alias = g_strdup_printf("L%u_%u", scene->index, scene->row_count++);
    return schema_container(scene->schema, &(Container){.type = scene->vocabulary->types[type],
                                                        .parent = parent,
                                                        .alias = alias,
                                                        .name = name,
                                                        .order = order,
                                                        .host = parent ? NULL : scene->file->host});
}

Track *linux_add_track(LinuxScene *scene, Container *row, LinuxType type)
{
    return schema_track(scene->schema, row, scene->vocabulary->types[type]);
}

LinuxCpu *linux_add_cpu(LinuxScene *scene, uint32_t number)
{
    g_autofree char *name = g_strdup_printf("CPU %u", number);
    LinuxCpu *cpu = scene->cpus[number] = g_new(LinuxCpu, 1);
    *cpu = (LinuxCpu){
        .number = number,
        .row = linux_add_row(scene, LINUX_CPU, scene->host, name, CPU_ORDER + (int)number),
        .pid = LINUX_NOBODY,
        .writer = LINUX_NOBODY};
    cpu->row->cpu = number + 1;
    g_ptr_array_add(scene->all_cpus, cpu);
    return cpu;
}

static LinuxThread *new_thread(LinuxScene *scene, int32_t pid, const char *comm, int64_t order)
{
    LinuxThread *thread = g_new(LinuxThread, 1);
    *thread = (LinuxThread){.pid = pid, .link.data = thread};
    if (comm)
        linux_rename(thread, comm, strlen(comm));
    g_autofree char *name = text_clean(thread_name(scene, thread));
    thread->row = linux_add_row(scene, LINUX_THREAD, scene->host, name, order);
    container_set_tid(thread->row, pid);
    g_ptr_array_add(scene->all_threads, thread);
    return thread;
}

LinuxThread *linux_add_thread(LinuxScene *scene, int32_t pid)
{
    const char *comm = dat_name(&scene->file->names[DAT_THREADS], (uint64_t)pid);
    LinuxThread *thread = new_thread(scene, pid, comm, (uint32_t)pid);
    map_set(&scene->threads, (uint32_t)pid, thread);
    return thread;
}

LinuxThread *linux_idle_thread(LinuxScene *scene, LinuxCpu *cpu)
{
    if (!cpu->idle) {
        g_autofree char *comm = g_strdup_printf("swapper/%u", cpu->number);
        cpu->idle = new_thread(scene, 0, comm, (int64_t)cpu->number - DAT_CPUS_MAX);
    }
    return cpu->idle;
}

void linux_place(LinuxThread *thread, LinuxCpu *cpu)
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

ValueId linux_on_cpu(LinuxScene *scene, LinuxThread *thread)
{
    if (G_UNLIKELY(!thread->on_cpu)) {
        const char *name = thread_name(scene, thread);
        thread->on_cpu = linux_value(scene, LINUX_CPU_THREAD, name, strlen(name));
    }
    return thread->on_cpu;
}

ValueId linux_add_state(LinuxScene *scene, LinuxState state)
{
    Value value = states[state];
    value.type = scene->vocabulary->types[state < LINUX_IDLE ? LINUX_STATE : LINUX_CPU_THREAD];
    return scene->states[state] = schema_value(scene->schema, &value);
}

ValueId linux_value(LinuxScene *scene, LinuxType type, const char *raw, size_t length)
{
    const Text *name = text_pool_name(scene->pool, raw, MIN(length, DAT_NAME_MAX));
    uint64_t key = (uint64_t)name->index * LINUX_TYPES + type;
    ValueId value = GPOINTER_TO_UINT(map_get(&scene->values, key));
    if (!value) {
        value = schema_value(scene->schema, &(Value){.type = scene->vocabulary->types[type],
                                                     .alias = NULL,
                                                     .name = name->bytes,
                                                     .colour = colour_of_name(name->bytes),
                                                     .activity = types[type].activity});
        map_add(&scene->values, key, GUINT_TO_POINTER(value));
    }
    return value;
}

ValueId linux_value_printf(LinuxScene *scene, LinuxType type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return linux_value(scene, type, raw, strlen(raw));
}
