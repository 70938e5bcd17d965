/* Threads and workers. A driver thread runs one worker, such as a CPU core, or several, such as the
 * streams of a GPU. Any thread that is neither a driver nor the MPI thread is the user's. */
#include <inttypes.h>

#include "read/starpu/interpreter.h"

enum { KIND_FIRST = 0x100, CPUS_MAX = 65535, ACTIVITY_PERIOD = 75 * NS_PER_MS };

/* The clocks of two cores may disagree slightly, and threads migrate. */
enum { CLOCK_JITTER_MAX = NS_PER_MS };

/* Among the children of a program, these come after the memory nodes. */
#define USER_THREAD_ORDER ((int64_t)1 << 32)

static const char *kind_name(const StarpuRevision *revision, uint64_t kind)
{
    static const char *const names[STARPU_VERSIONS][9] = {
        {"APPS", "CPU", "CUDA", "OPENCL", "mic", "scc", "mpi_ms"},
        {"CPU", "CUDA", "OpenCL", "MIC", "FPGA", "MPI_MS", "TCPIP_MS", "HIP"},
        {"CPU", "CUDA", "OpenCL", NULL, "FPGA", "MPI_SC", "TCPIP_SC", "HIP", "SYCL"},
    };
    StarpuVersion version = revision->of[PROBE_KIND] == KIND_CPU_IS_0X101
                                ? STARPU_1_3
                                : MAX(revision->version, STARPU_1_4);
    uint64_t index = kind - KIND_FIRST;
    return index < G_N_ELEMENTS(*names) && names[version][index] ? names[version][index]
                                                                 : "unknown";
}

/* For dag.dot: greens for CPUs, and warm colours for the rest. */
static uint32_t worker_colour(bool cpu, int id)
{
    static const uint32_t colours[2][6] = {
        {0xa31621, 0xe8590c, 0xf5b83d, 0xc2255c, 0xffd8a8, 0x7a2e0e},
        {0x2b8a3e, 0x69db7c, 0x0b4f2a, 0xb2f2bb, 0x40a060, 0x087f5b}};
    return colours[cpu][(size_t)id % G_N_ELEMENTS(*colours)];
}

void row_init(StarpuInterpreter *interpreter, StarpuRow *row, StarpuContainerTracks *tracks,
              StarpuTypeId type, int worker, int64_t thread)
{
    const StarpuStateSet *states = starpu_states(&interpreter->trace->types, type);
    *row = (StarpuRow){.track = container_track(interpreter->trace, tracks, type),
                       .shown = states,
                       .logged = states,
                       .owner = state_owner(interpreter->names, worker, thread),
                       .on_worker = type == STATES_WORKER,
                       .shared = type == STATES_MPI};
}

StarpuThread *thread_add(StarpuInterpreter *interpreter, uint64_t id)
{
    StarpuThread *thread = g_new0(StarpuThread, 1);
    thread->id = id;
    map_add(&interpreter->threads, id, thread);
    return thread;
}

/* Records of different threads may be out of order, but those of one thread cannot. */
void thread_report_time(StarpuInterpreter *interpreter, const StarpuThread *thread)
{
    int64_t step = thread->latest - interpreter->cursor.event.time;
    if (step > CLOCK_JITTER_MAX && !interpreter->cursor.damaged)
        diag_add(interpreter->trace->schema->diag, DIAG_DAMAGE, &interpreter->cursor.location,
                 "a corrupt time: this record is %" PRId64 " ms earlier than the previous one of "
                 "thread %" PRIu64 ", so the states between them are wrong",
                 step / NS_PER_MS, thread->id);
}

void thread_show_as_user(StarpuInterpreter *interpreter, StarpuThread *thread)
{
    if (!thread->user.container) {
        g_autofree char *alias = g_strdup_printf("t%" PRIu64, thread->id);
        g_autofree char *name = g_strdup_printf("UserThread%" PRIu64, thread->id);
        thread->user.container =
            starpu_add_container(interpreter, CONTAINER_USER, interpreter->program.container,
                                 USER_THREAD_ORDER, alias, name);
        container_set_tid(thread->user.container, (int64_t)thread->id);
    }
    thread->role = ROLE_USER;
    thread->tracks = &thread->user;
    row_init(interpreter, &thread->row, &thread->user, STATES_USER, -1, (int64_t)thread->id);
}

static StarpuWorker *worker_new(StarpuInterpreter *interpreter, int id, Container *parent,
                                const char *name)
{
    StarpuWorker *worker = g_new0(StarpuWorker, 1);
    g_autofree char *alias = g_strdup_printf("w%d", id);
    worker->id = id;
    worker->tracks.container =
        starpu_add_container(interpreter, CONTAINER_WORKER, parent, id, alias, name);
    worker->label = text_pool_printf(interpreter->names, "%s", name);
    worker->colour = worker_colour(true, id);
    worker->descriptions = g_string_new(NULL);
    worker->start = worker->end = -1;
    row_init(interpreter, &worker->row, &worker->tracks, STATES_WORKER, id, -1);
    if (!interpreter->options->no_flops)
        add_to_counter(interpreter, &worker->tracks, COUNTER_FLOPS, 0);
    map_add(&interpreter->workers, (uint32_t)id, worker);
    g_ptr_array_add(interpreter->worker_list, worker);
    return worker;
}

StarpuWorker *worker_add(StarpuInterpreter *interpreter, int id)
{
    STARPU_WARN(interpreter, "worker %d is used, but its start is not in the trace", id);
    g_autofree char *name = g_strdup_printf("worker%d", id);
    Container *thread = starpu_add_container(interpreter, CONTAINER_THREAD,
                                             memory_node(interpreter, 0), id, name, name);
    return worker_new(interpreter, id, thread, name);
}

static char *worker_name(StarpuInterpreter *interpreter, const char *kind, int device)
{
    if (strcmp(kind, "CUDA") != 0)
        return g_strdup_printf("%s%d", kind, device);
    unsigned stream = GPOINTER_TO_UINT(map_get(&interpreter->streams, (uint32_t)device));
    map_set(&interpreter->streams, (uint32_t)device, GUINT_TO_POINTER(stream + 1));
    return g_strdup_printf("%s%d_%u", kind, device, stream);
}

static void thread_start_driving(StarpuInterpreter *interpreter, StarpuThread *thread,
                                 StarpuWorker *worker, bool collapsed)
{
    thread->role = ROLE_DRIVER;
    thread->tracks = &thread->driver;
    thread->worker = worker;
    thread->collapsed = collapsed;
    thread->running = true;
    row_init(interpreter, &thread->row, &thread->driver, STATES_THREAD, worker->id,
             (int64_t)thread->id);
    if (collapsed) {
        thread->row.track = worker->row.track;
        thread->row.shown = worker->row.shown;
        thread->row.on_worker = true;
        worker->tracks.container->cpu = thread->driver.container->cpu;
    }
}

void on_worker_init_start(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    const char *kind =
        kind_name(&interpreter->trace->formats->revision, event_word(interpreter, 0));
    int id = event_int(interpreter, 1);
    int device = event_int(interpreter, 2);
    int binding = event_int(interpreter, 4);
    if (id < 0)
        return;
    if (!thread->driver.container) {
        g_autofree char *alias = g_strdup_printf("t%" PRIu64, thread->id);
        g_autofree char *name = g_strdup_printf("T%d", binding);
        Container *node = memory_node(interpreter, (uint32_t)event_word(interpreter, 3));
        thread->driver.container =
            starpu_add_container(interpreter, CONTAINER_THREAD, node, id, alias, name);
        container_set_tid(thread->driver.container, (int64_t)thread->id);
        thread->driver.container->cpu =
            binding >= 0 && binding < CPUS_MAX ? (uint32_t)binding + 1 : 0;
    }
    StarpuWorker *worker = map_get(&interpreter->workers, (uint32_t)id);
    if (!worker) {
        g_autofree char *name = worker_name(interpreter, kind, device);
        worker = worker_new(interpreter, id, thread->driver.container, name);
    }
    worker->thread = thread;
    worker->label = text_pool_printf(interpreter->names, "%s %d", kind, device);
    worker->colour = worker_colour(strcmp(kind, "CPU") == 0, id);
    if (!thread->running)
        thread_start_driving(interpreter, thread, worker, event_word(interpreter, 5) != 0);
    row_set(interpreter, &thread->row, STATE_INITIALIZING);
    DEFER_ENTRY(interpreter->side->parts[SIDE_ACTIVITY], StarpuActivityEntry, .kind = ACTIVITY_NAME,
                .worker = id, .name = worker->label);
}

void on_worker_init_end(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role != ROLE_DRIVER)
        return;
    StarpuWorker *worker =
        interpreter->cursor.event.count < 2 ? thread->worker : event_worker(interpreter, 1);
    row_set(interpreter, &thread->row, STATE_OVERHEAD);
    if (!worker)
        return;
    row_set(interpreter, &worker->row, STATE_IDLE);
    worker->period_start = interpreter->now;
    worker->slept = worker->worked = 0;
}

/* A state that began at this very instant, as happens in simulated time, keeps a nanosecond. */
static void worker_clear(StarpuInterpreter *interpreter, StarpuWorker *worker)
{
    Track *track = worker->row.track;
    emitter_clear(interpreter->emitter, track, MAX(interpreter->now, track->since + 1));
    g_autoptr(GPtrArray) contexts = map_values(&worker->contexts);
    for (guint i = 0; i < contexts->len; i++)
        emitter_clear(interpreter->emitter, contexts->pdata[i], interpreter->now);
}

void on_worker_end(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role != ROLE_DRIVER)
        return;
    row_log(interpreter, &thread->row, interpreter->trace->types.thread_ended);
    if (!thread->collapsed)
        emitter_clear(interpreter->emitter, thread->row.track, interpreter->now);
    for (guint i = 0; i < interpreter->worker_list->len; i++)
        if (((StarpuWorker *)interpreter->worker_list->pdata[i])->thread == thread)
            worker_clear(interpreter, interpreter->worker_list->pdata[i]);
    thread->running = false;
    /* The application had lent this thread through starpu_driver_run(). */
    if (thread->user.container)
        thread_show_as_user(interpreter, thread);
}

void on_worker_set(StarpuInterpreter *interpreter)
{
    StarpuWorker *worker = event_worker(interpreter, 1);
    if (worker)
        row_set(interpreter, &worker->row, interpreter->def->state);
}

void on_driver_set(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role == ROLE_DRIVER)
        row_set(interpreter, &thread->row, interpreter->def->state);
}

void worker_account(StarpuInterpreter *interpreter, StarpuWorker *worker, int64_t worked,
                    int64_t slept)
{
    worker->worked += MAX(worked, 0);
    worker->slept += MAX(slept, 0);
    int64_t elapsed = interpreter->now - worker->period_start;
    if (elapsed <= ACTIVITY_PERIOD)
        return;
    DEFER_ENTRY(interpreter->side->parts[SIDE_ACTIVITY], StarpuActivityEntry,
                .kind = ACTIVITY_PERIOD_ENDED, .worker = worker->id, .time = interpreter->now,
                .numbers = {elapsed, worker->worked, worker->slept});
    worker->period_start = interpreter->now;
    worker->slept = worker->worked = 0;
}

void on_sleep_start(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role != ROLE_DRIVER)
        return;
    thread->worker->sleep_start = interpreter->now;
    row_set(interpreter, &thread->row, STATE_SLEEPING);
}

void on_sleep_end(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role != ROLE_DRIVER)
        return;
    row_set(interpreter, &thread->row, STATE_OVERHEAD);
    worker_account(interpreter, thread->worker, 0, interpreter->now - thread->worker->sleep_start);
}

/* A collapsed thread needs no such state, because its track already shows the task. */
void on_executing(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    StarpuState state = interpreter->def->state;
    if (thread->collapsed || thread->role != ROLE_DRIVER)
        return;
    row_set(interpreter, &thread->row, state);
    if (state == STATE_EXECUTING && interpreter->cursor.event.count > 1)
        emitter_begin(
            interpreter->emitter, thread->row.track, interpreter->now,
            thread->row.shown->values[state],
            &(Fields){.layout = interpreter->trace->types.executing,
                      .values = &(FieldValue){.number = (int64_t)event_word(interpreter, 1)}});
}

void on_parallel_sync(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (thread->role == ROLE_DRIVER)
        row_show_nested(interpreter, &thread->row, interpreter->def->state);
}

static StarpuThread *shown_thread(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = event_thread(interpreter);
    if (G_UNLIKELY(!thread->tracks))
        thread_show_as_user(interpreter, thread);
    return thread;
}

void on_thread_nest(StarpuInterpreter *interpreter)
{
    row_nest(interpreter, &shown_thread(interpreter)->row, interpreter->def->state);
}

/* In 1.3 a driver's callbacks replace its state instead of nesting. */
void on_callback_1_3(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = shown_thread(interpreter);
    StarpuState state = interpreter->def->state;
    if (thread->role == ROLE_DRIVER)
        row_set(interpreter, &thread->row, state == NO_STATE ? STATE_OVERHEAD : state);
    else
        row_nest(interpreter, &thread->row, state);
}

/* The trace.rec of 1.3 counts the MPI thread's scheduling as a user thread's. */
void on_scheduling_1_3(StarpuInterpreter *interpreter)
{
    StarpuThread *thread = shown_thread(interpreter);
    StarpuRow row = thread->row;
    if (thread->role == ROLE_MPI) {
        row.logged = starpu_states(&interpreter->trace->types, STATES_USER);
        row.owner = thread->owner_as_user;
    }
    row_nest(interpreter, &row, interpreter->def->state);
}

void threads_finish(StarpuInterpreter *interpreter)
{
    StarpuSide *side = interpreter->side;
    bool running = false;
    for (guint i = 0; i < interpreter->worker_list->len; i++) {
        StarpuWorker *worker = interpreter->worker_list->pdata[i];
        running |= worker->thread && worker->thread->running;
        if (interpreter->options->show_workers)
            DEFER_ENTRY(side->parts[SIDE_DAG], StarpuDagEntry, .kind = DAG_WORKER,
                        .colour = worker->colour, .a = (uint64_t)worker->id, .text = worker->label);
        DEFER_ENTRY(side->parts[SIDE_PAGE], StarpuPageEntry, .kind = PAGE_WORKER,
                    .name = worker->label,
                    .numbers = {(int64_t)worker->tasks, worker->busy, interpreter->now});
        map_clear(&worker->contexts, NULL);
        g_string_free(worker->descriptions, TRUE);
    }
    /* 1.3 does not log its shutdown while recording is off. */
    bool unlogged =
        interpreter->paused && interpreter->trace->formats->revision.version == STARPU_1_3;
    if (running && !unlogged && !interpreter->cursor.damaged) {
        interpreter->cursor.location.offset = NO_OFFSET;
        STARPU_WARN(interpreter,
                    "the run ended before StarPU shut down (killed or crashed?); what it had not "
                    "yet written is missing");
    }
    map_clear(&interpreter->threads, g_free);
    map_clear(&interpreter->workers, g_free);
    map_clear(&interpreter->streams, NULL);
    g_ptr_array_unref(interpreter->worker_list);
}
