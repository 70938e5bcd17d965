/* Threads and workers. A driver thread runs one worker, such as a CPU core, or several, such as the
 * streams of a GPU. Any thread that is neither a driver nor the MPI thread is the user's. */
#include <inttypes.h>

#include "read/starpu/rank.h"

enum { KIND_FIRST = 0x100, CPUS_MAX = 65535, ACTIVITY_PERIOD = 75 * NS_PER_MS };

/* The clocks of two cores may disagree slightly, and threads migrate. */
enum { CLOCK_JITTER_MAX = NS_PER_MS };

/* Among the children of a program, these come after the memory nodes. */
#define USER_THREAD_ORDER ((int64_t)1 << 32)

static const char *kind_name(const Revision *revision, uint64_t kind)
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

void row_init(Rank *rank, Row *row, Holder *holder, TypeId type, int worker, int64_t thread)
{
    const StateSet *states = vocabulary_states(&rank->run->vocabulary, type);
    *row = (Row){.track = holder_track(rank->run, holder, type),
                 .shown = states,
                 .noted = states,
                 .who = state_owner(rank->names, worker, thread),
                 .on_worker = type == STATES_WORKER,
                 .shared = type == STATES_MPI};
}

Thread *thread_add(Rank *rank, uint64_t id)
{
    Thread *thread = g_new0(Thread, 1);
    thread->id = id;
    map_add(&rank->threads, id, thread);
    return thread;
}

/* Records of different threads may be out of order, but those of one thread cannot. */
void thread_report_time(Rank *rank, const Thread *thread)
{
    int64_t step = thread->latest - rank->cursor.event.time;
    if (step > CLOCK_JITTER_MAX && !rank->cursor.damaged)
        diag_add(rank->run->schema->diag, DIAG_DAMAGE, &rank->cursor.location,
                 "a corrupt time: this record is %" PRId64 " ms earlier than the previous one of "
                 "thread %" PRIu64 ", so the states between them are wrong",
                 step / NS_PER_MS, thread->id);
}

void thread_show_as_user(Rank *rank, Thread *thread)
{
    if (!thread->user.container) {
        g_autofree char *alias = g_strdup_printf("t%" PRIu64, thread->id);
        g_autofree char *name = g_strdup_printf("UserThread%" PRIu64, thread->id);
        thread->user.container = rank_add_container(rank, HOLDER_USER, rank->program.container,
                                                    USER_THREAD_ORDER, alias, name);
        container_set_tid(thread->user.container, (int64_t)thread->id);
    }
    thread->role = ROLE_USER;
    thread->holder = &thread->user;
    row_init(rank, &thread->row, &thread->user, STATES_USER, -1, (int64_t)thread->id);
}

static Worker *worker_new(Rank *rank, int id, Container *parent, const char *name)
{
    Worker *worker = g_new0(Worker, 1);
    g_autofree char *alias = g_strdup_printf("w%d", id);
    worker->id = id;
    worker->holder.container = rank_add_container(rank, HOLDER_WORKER, parent, id, alias, name);
    worker->label = text_pool_printf(rank->names, "%s", name);
    worker->colour = worker_colour(true, id);
    worker->descriptions = g_string_new(NULL);
    worker->start = worker->end = -1;
    row_init(rank, &worker->row, &worker->holder, STATES_WORKER, id, -1);
    if (!rank->options->no_flops)
        rank_add(rank, &worker->holder, COUNTER_FLOPS, 0);
    map_add(&rank->workers, (uint32_t)id, worker);
    g_ptr_array_add(rank->worker_list, worker);
    return worker;
}

Worker *worker_add(Rank *rank, int id)
{
    RANK_WARN(rank, "worker %d is used, but its start is not in the trace", id);
    g_autofree char *name = g_strdup_printf("worker%d", id);
    Container *thread =
        rank_add_container(rank, HOLDER_THREAD, memory_node(rank, 0), id, name, name);
    return worker_new(rank, id, thread, name);
}

static char *worker_name(Rank *rank, const char *kind, int device)
{
    if (strcmp(kind, "CUDA") != 0)
        return g_strdup_printf("%s%d", kind, device);
    unsigned stream = GPOINTER_TO_UINT(map_get(&rank->streams, (uint32_t)device));
    map_set(&rank->streams, (uint32_t)device, GUINT_TO_POINTER(stream + 1));
    return g_strdup_printf("%s%d_%u", kind, device, stream);
}

static void thread_start_driving(Rank *rank, Thread *thread, Worker *worker, bool collapsed)
{
    thread->role = ROLE_DRIVER;
    thread->holder = &thread->driver;
    thread->worker = worker;
    thread->collapsed = collapsed;
    thread->running = true;
    row_init(rank, &thread->row, &thread->driver, STATES_THREAD, worker->id, (int64_t)thread->id);
    if (collapsed) {
        thread->row.track = worker->row.track;
        thread->row.shown = worker->row.shown;
        thread->row.on_worker = true;
        worker->holder.container->cpu = thread->driver.container->cpu;
    }
}

void on_worker_init_start(Rank *rank)
{
    Thread *thread = event_thread(rank);
    const char *kind = kind_name(&rank->run->dialect->revision, word(rank, 0));
    int id = int_word(rank, 1);
    int device = int_word(rank, 2);
    int binding = int_word(rank, 4);
    if (id < 0)
        return;
    if (!thread->driver.container) {
        g_autofree char *alias = g_strdup_printf("t%" PRIu64, thread->id);
        g_autofree char *name = g_strdup_printf("T%d", binding);
        Container *node = memory_node(rank, (uint32_t)word(rank, 3));
        thread->driver.container = rank_add_container(rank, HOLDER_THREAD, node, id, alias, name);
        container_set_tid(thread->driver.container, (int64_t)thread->id);
        thread->driver.container->cpu =
            binding >= 0 && binding < CPUS_MAX ? (uint32_t)binding + 1 : 0;
    }
    Worker *worker = map_get(&rank->workers, (uint32_t)id);
    if (!worker) {
        g_autofree char *name = worker_name(rank, kind, device);
        worker = worker_new(rank, id, thread->driver.container, name);
    }
    worker->thread = thread;
    worker->label = text_pool_printf(rank->names, "%s %d", kind, device);
    worker->colour = worker_colour(strcmp(kind, "CPU") == 0, id);
    if (!thread->running)
        thread_start_driving(rank, thread, worker, word(rank, 5) != 0);
    row_set(rank, &thread->row, STATE_INITIALIZING);
    DEFER_ENTRY(rank->side->parts[SIDE_ACTIVITY], ActivityEntry, ACTIVITY_NAME, id,
                .name = worker->label);
}

void on_worker_init_end(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role != ROLE_DRIVER)
        return;
    Worker *worker = rank->cursor.event.count < 2 ? thread->worker : event_worker(rank, 1);
    row_set(rank, &thread->row, STATE_OVERHEAD);
    if (!worker)
        return;
    row_set(rank, &worker->row, STATE_IDLE);
    worker->period_start = rank->now;
    worker->slept = worker->worked = 0;
}

/* A state that began at this very instant, as happens in simulated time, keeps a nanosecond. */
static void worker_clear(Rank *rank, Worker *worker)
{
    Track *track = worker->row.track;
    emitter_clear(rank->emitter, track, MAX(rank->now, track->since + 1));
    g_autoptr(GPtrArray) contexts = map_values(&worker->contexts);
    for (guint i = 0; i < contexts->len; i++)
        emitter_clear(rank->emitter, contexts->pdata[i], rank->now);
}

void on_worker_end(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role != ROLE_DRIVER)
        return;
    row_note(rank, &thread->row, rank->run->vocabulary.thread_ended);
    if (!thread->collapsed)
        emitter_clear(rank->emitter, thread->row.track, rank->now);
    for (guint i = 0; i < rank->worker_list->len; i++)
        if (((Worker *)rank->worker_list->pdata[i])->thread == thread)
            worker_clear(rank, rank->worker_list->pdata[i]);
    thread->running = false;
    /* The application lent it, through starpu_driver_run(). */
    if (thread->user.container)
        thread_show_as_user(rank, thread);
}

void on_worker_set(Rank *rank)
{
    Worker *worker = event_worker(rank, 1);
    if (worker)
        row_set(rank, &worker->row, rank->def->state);
}

void on_driver_set(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role == ROLE_DRIVER)
        row_set(rank, &thread->row, rank->def->state);
}

void worker_account(Rank *rank, Worker *worker, int64_t worked, int64_t slept)
{
    worker->worked += MAX(worked, 0);
    worker->slept += MAX(slept, 0);
    int64_t elapsed = rank->now - worker->period_start;
    if (elapsed <= ACTIVITY_PERIOD)
        return;
    DEFER_ENTRY(rank->side->parts[SIDE_ACTIVITY], ActivityEntry, ACTIVITY_PERIOD_ENDED, worker->id,
                rank->now, .numbers = {elapsed, worker->worked, worker->slept});
    worker->period_start = rank->now;
    worker->slept = worker->worked = 0;
}

void on_sleep_start(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role != ROLE_DRIVER)
        return;
    thread->worker->sleep_start = rank->now;
    row_set(rank, &thread->row, STATE_SLEEPING);
}

void on_sleep_end(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role != ROLE_DRIVER)
        return;
    row_set(rank, &thread->row, STATE_OVERHEAD);
    worker_account(rank, thread->worker, 0, rank->now - thread->worker->sleep_start);
}

/* On a collapsed thread the task itself shows this. */
void on_executing(Rank *rank)
{
    Thread *thread = event_thread(rank);
    State state = rank->def->state;
    if (thread->collapsed || thread->role != ROLE_DRIVER)
        return;
    row_set(rank, &thread->row, state);
    if (state == STATE_EXECUTING && rank->cursor.event.count > 1)
        emitter_begin(rank->emitter, thread->row.track, rank->now, thread->row.shown->values[state],
                      &(Fields){.layout = rank->run->vocabulary.executing,
                                .values = &(FieldValue){(int64_t)word(rank, 1), NULL}});
}

void on_parallel_sync(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (thread->role == ROLE_DRIVER)
        row_show_nested(rank, &thread->row, rank->def->state);
}

static Thread *shown_thread(Rank *rank)
{
    Thread *thread = event_thread(rank);
    if (G_UNLIKELY(!thread->holder))
        thread_show_as_user(rank, thread);
    return thread;
}

void on_thread_nest(Rank *rank)
{
    row_nest(rank, &shown_thread(rank)->row, rank->def->state);
}

/* In 1.3 a driver's callbacks replace its state instead of nesting. */
void on_callback_1_3(Rank *rank)
{
    Thread *thread = shown_thread(rank);
    State state = rank->def->state;
    if (thread->role == ROLE_DRIVER)
        row_set(rank, &thread->row, state == NO_STATE ? STATE_OVERHEAD : state);
    else
        row_nest(rank, &thread->row, state);
}

/* The trace.rec of 1.3 counts the MPI thread's scheduling as a user thread's. */
void on_scheduling_1_3(Rank *rank)
{
    Thread *thread = shown_thread(rank);
    Row row = thread->row;
    if (thread->role == ROLE_MPI) {
        row.noted = vocabulary_states(&rank->run->vocabulary, STATES_USER);
        row.who = thread->who_as_user;
    }
    row_nest(rank, &row, rank->def->state);
}

void threads_finish(Rank *rank)
{
    Side *side = rank->side;
    bool running = false;
    for (guint i = 0; i < rank->worker_list->len; i++) {
        Worker *worker = rank->worker_list->pdata[i];
        running |= worker->thread && worker->thread->running;
        if (rank->options->show_workers)
            DEFER_ENTRY(side->parts[SIDE_DAG], DagEntry, DAG_WORKER, worker->colour,
                        (uint64_t)worker->id, .text = worker->label);
        DEFER_ENTRY(side->parts[SIDE_PAGE], PageEntry, PAGE_WORKER, .name = worker->label,
                    .numbers = {(int64_t)worker->tasks, worker->busy, rank->now});
        map_clear(&worker->contexts, NULL);
        g_string_free(worker->descriptions, TRUE);
    }
    /* 1.3 does not log its shutdown while recording is off. */
    bool unlogged = rank->paused && rank->run->dialect->revision.version == STARPU_1_3;
    if (running && !unlogged && !rank->cursor.damaged) {
        rank->cursor.location.offset = NO_OFFSET;
        RANK_WARN(rank,
                  "the run ended before StarPU shut down (killed or crashed?); what it had not "
                  "yet written is missing");
    }
    map_clear(&rank->threads, g_free);
    map_clear(&rank->workers, g_free);
    map_clear(&rank->streams, NULL);
    g_ptr_array_unref(rank->worker_list);
}
