#include "read/ftrace/interpret.h"

#include "read/ftrace/describe.h"
#include "read/ftrace/handlers.h"
#include "read/ftrace/marker_rows.h"
#include "read/ftrace/merge.h"

/* The first line counts whose pattern matches SYSTEM/NAME and whose fields the event has. */
static const struct {
    const char *pattern;
    const char *fields;
    LinuxHandler *handler;
} meanings[] = {
    {"sched/sched_switch", "prev_comm prev_pid prev_state next_comm next_pid", linux_switch},
    {"sched/sched_waking", "comm pid", linux_waking},
    {"sched/sched_wakeup", "comm pid target_cpu", linux_wakeup},
    {"sched/sched_wakeup_new", "comm pid target_cpu", linux_wakeup},
    {"sched/sched_process_fork", "child_comm child_pid", linux_fork},
    {"sched/sched_process_exec", "old_pid", linux_exec},
    {"sched/sched_process_exit", "", linux_process_exit},
    {"task/task_newtask", "comm pid", linux_fork},
    {"task/task_rename", "newcomm", linux_task_rename},
    {"irq/irq_handler_entry", "irq name", linux_irq_entry},
    {"irq/irq_handler_exit", "irq", linux_irq_exit},
    {"irq/softirq_entry", "vec", linux_softirq_entry},
    {"irq/softirq_exit", "vec", linux_softirq_exit},
    {"irq_vectors/*_entry", "", linux_vector_entry},
    {"irq_vectors/*_exit", "", linux_vector_exit},
    {"ipi/*_entry", "", linux_vector_entry},
    {"ipi/*_exit", "", linux_vector_exit},
    {"powerpc/*_entry", "regs", linux_vector_entry},
    {"powerpc/*_exit", "regs", linux_vector_exit},
    {"power/cpu_frequency", "state cpu_id", linux_frequency},
    {"power/cpu_idle", "state cpu_id", linux_idle},
    {"raw_syscalls/sys_enter", "id", linux_sys_enter},
    {"raw_syscalls/sys_exit", "id", linux_sys_exit},
    {"syscalls/sys_enter_*", "__syscall_nr", linux_named_enter},
    {"syscalls/sys_enter_*", "nr", linux_named_enter},
    {"syscalls/sys_exit_*", "__syscall_nr", linux_named_exit},
    {"syscalls/sys_exit_*", "nr", linux_named_exit},
    {"ftrace/funcgraph_entry", "depth func", linux_function_entry},
    {"ftrace/funcgraph_exit", "depth func", linux_function_exit},
    {"ftrace/print", "buf", linux_marker},
    {"ftrace/bprint", "fmt buf", linux_printk_marker},
    {"ftrace/bputs", "str", linux_puts_marker},
    {"*tracing_mark_write", "", linux_driver_marker},
    {"*_trace_counter", "counter_name", linux_driver_marker},
};

typedef struct {
    LinuxScene scene;
    DatFile *file;
    ThreadPool *thread_pool;
    RunWriter *run_writer;
    int64_t origin;
} Shard;

static bool find_fields(LinuxRole *role, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, " ", LINUX_FIELDS_MAX);
    for (size_t i = 0; wanted[i]; i++) {
        const DatField *field = dat_field(role->kind, wanted[i]);
        if (!field)
            return false;
        role->fields[i] = *field;
    }
    return true;
}

static LinuxRole *role_new(const DatFile *file, unsigned id)
{
    LinuxRole *role = g_new0(LinuxRole, 1);
    const DatKind *kind = role->kind = file->catalogue.kinds[id];
    g_autofree char *path = g_strconcat(kind->system->bytes, "/", kind->name->bytes, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(meanings) && !role->handler; i++)
        if (g_pattern_match_simple(meanings[i].pattern, path) &&
            find_fields(role, meanings[i].fields))
            role->handler = meanings[i].handler;
    return role;
}

/* The details are in the scratch space, after a space if there are any. */
static void note_event(LinuxScene *scene, Track *track, int64_t time, ValueId value)
{
    const GString *text = scene->text;
    size_t length = text->len ? text_prefix(text->str + 1, text->len - 1, FIELD_TEXT_MAX) : 0;
    Fields fields = {.layout = scene->vocabulary->details,
                     .values = &(FieldValue){(int64_t)length, text->str + 1}};
    emitter_event(&scene->emitter, track, time, value, length ? &fields : NULL);
}

static bool belongs_to_cpu(const LinuxEvent *event)
{
    return event->pid == 0 || dat_event_in_interrupt(&event->data);
}

void linux_show_point(LinuxScene *scene, const LinuxEvent *event, LinuxThread *thread,
                      const Text *name)
{
    LinuxRole *role = event->role;
    bool of_cpu = !thread || belongs_to_cpu(event);
    Track *track = of_cpu ? linux_cpu_track(scene, event->cpu, LINUX_CPU_EVENT)
                          : linux_thread_track(scene, thread, LINUX_EVENT);
    ValueId uncached = 0;
    ValueId *value = name ? &uncached : of_cpu ? &role->on_cpu : &role->on_thread;
    if (!*value)
        *value =
            schema_value(scene->schema, &(Value){.type = track->type,
                                                 .name = (name ? name : role->kind->name)->bytes});
    dat_describe(scene->file, &event->data, ' ', g_string_truncate(scene->text, 0));
    note_event(scene, track, event->time, *value);
}

static void show_gap(LinuxScene *scene, LinuxCpu *cpu, const DatEvent *gap)
{
    linux_lose(scene, cpu, gap);
    scene->lost_until = MAX(scene->lost_until, gap->resumed);
    GString *text = g_string_truncate(scene->text, 0);
    if (gap->lost)
        text_commit(
            text, put_unsigned(put_string(text_reserve(text, NUMBER_ROOM), " count="), gap->lost));
    note_event(scene, linux_cpu_track(scene, cpu, LINUX_CPU_EVENT), gap->time,
               linux_value(scene, LINUX_CPU_EVENT, "lost_events", strlen("lost_events")));
}

/* An event that is enabled in several buffers goes to one after the other. */
static bool is_repeat(const LinuxEvent *event)
{
    const GArray *fields = event->role->kind->fields;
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

static inline void show_event(LinuxScene *scene, const LinuxEvent *event)
{
    LinuxCpu *cpu = event->cpu;
    if (G_UNLIKELY(scene->file->buffers->len > 1) && is_repeat(event))
        return;
    if (cpu->writer != event->pid) {
        cpu->writer = event->pid;
        cpu->writing_since = event->time;
    }
    if (cpu->pid == event->pid)
        cpu->confirmed = event->time;
    if (!event->role->handler || !event->role->handler(scene, event))
        linux_show_point(scene, event, belongs_to_cpu(event) ? NULL : linux_writer(scene, event),
                         NULL);
}

static void read_file(void *data, size_t index)
{
    Shard *shard = (Shard *)data + index;
    LinuxScene *scene = &shard->scene;
    Location location = input_location(shard->file->source.input, NO_OFFSET);
    g_autofree LinuxRole **roles = g_new0(LinuxRole *, DAT_IDS);
    g_autoptr(GPtrArray) all_roles = g_ptr_array_new_with_free_func(g_free);
    emitter_init(&scene->emitter, scene->schema, shard->run_writer, &location);
    DatMerge merge;
    dat_merge_init(&merge, shard->file, shard->thread_pool, shard->origin);
    int64_t time = 0;
    for (const DatEvent *event; (event = dat_merge_next(&merge));) {
        LinuxCpu *cpu = linux_cpu(scene, event->stream->cpu);
        time = event->time;
        if (G_UNLIKELY(!event->data.bytes)) {
            show_gap(scene, cpu, event);
            continue;
        }
        unsigned id = dat_event_id(&event->data);
        if (G_UNLIKELY(!roles[id]))
            g_ptr_array_add(all_roles, roles[id] = role_new(shard->file, id));
        show_event(scene, &(LinuxEvent){.time = time,
                                        .data = event->data,
                                        .pid = dat_event_pid(&event->data),
                                        .cpu = cpu,
                                        .buffer = event->stream->buffer,
                                        .role = roles[id]});
    }
    dat_merge_clear(&merge);
    linux_finish_schedule(scene, time);
    linux_marker_rows_finish(scene);
    emitter_finish(&scene->emitter, time);
    linux_scene_close(scene);
    dat_names_clear(&shard->file->names[DAT_SYMBOLS]);
}

void linux_interpret(T2pConversion *conversion, const GPtrArray *files, int64_t origin)
{
    LinuxVocabulary vocabulary;
    linux_vocabulary_init(&vocabulary, conversion->schema);
    g_autofree Shard *shards = g_new(Shard, files->len);
    for (guint i = 0; i < files->len; i++) {
        DatFile *file = files->pdata[i];
        shards[i] = (Shard){.scene = {.vocabulary = &vocabulary,
                                      .file = file,
                                      .index = i,
                                      .schema = conversion->schema},
                            .file = file,
                            .thread_pool = conversion->thread_pool,
                            .run_writer = sorter_add_run_writer(conversion->records),
                            .origin = origin};
        const char *host = file->host ? file->host : "Linux";
        g_autofree char *name = files->len > 1 ? g_strdup_printf("%u_%s", i, host) : g_strdup(host);
        linux_scene_open(&shards[i].scene, name);
    }
    parallel_for(conversion->thread_pool, files->len, read_file, shards);
}
