/* The interpreter of one StarPU process, which is one MPI rank and one shard. It takes the events
 * in file order, which is time order for each thread, and calls the handler that events.c lists for
 * each.
 *
 * An interpreter lives only during starpu_interpret(), belongs to the thread that calls it, and
 * owns its workers, threads, tasks and data. The StarpuTrace is common to all interpreters, which
 * only read it. */
#ifndef READ_STARPU_INTERPRETER_H
#define READ_STARPU_INTERPRETER_H

#include "read/common/reorder_buffer.h"
#include "read/common/value_cache.h"
#include "read/fxt/flushes.h"
#include "read/starpu/handlers.h"
#include "read/starpu/messages.h"
#include "read/starpu/prescan.h"
#include "read/starpu/side.h"
#include "read/starpu/types.h"

/* A container, with a cache of its tracks. Each track is made when it is first needed. */
typedef struct {
    Container *container;
    Track *by_type[TYPE_ID_COUNT];
} StarpuContainerTracks;

/* Where the states of a worker or a thread go: to a track, and to trace.rec. */
typedef struct {
    Track *track;
    const StarpuStateSet *shown;  /* the states as the track shows them */
    const StarpuStateSet *logged; /* the states as trace.rec names them */
    const Text *owner;            /* see state_owner() */
    bool on_worker;
    bool shared; /* any thread may write it */
} StarpuRow;

typedef struct StarpuThread StarpuThread;

typedef struct {
    int id;
    StarpuContainerTracks tracks;
    StarpuRow row;
    StarpuThread *thread; /* NULL if its start was not recorded */
    const Text *label;
    uint32_t colour;
    Map contexts; /* from a scheduling context to its Track */
    /* The latest task: */
    const Text *task; /* NULL once it has ended */
    ValueId value;
    uint32_t context;
    GString *descriptions;
    int64_t start, end;
    int64_t smoothed_start;
    /* For activity.data and trace.html: */
    int64_t period_start, sleep_start, slept, worked;
    int64_t busy;
    uint64_t tasks;
} StarpuWorker;

typedef enum { ROLE_USER, ROLE_DRIVER, ROLE_MPI } StarpuThreadRole;

struct StarpuThread {
    uint64_t id;
    StarpuThreadRole role;
    StarpuRow row;
    StarpuContainerTracks *tracks; /* `user`, `driver` or the rank's MPI thread */
    StarpuContainerTracks user, driver;
    const Text *owner_as_user; /* of the MPI thread */
    StarpuWorker *worker;      /* the first worker that it drives */
    bool collapsed;            /* it has one worker, on whose track its states go */
    bool running;              /* it is driving workers now */
    int64_t latest;            /* the recorded time of its latest record */
};

/* How a task name appears on a track and in trace.rec. */
typedef struct {
    ValueId value;
    const Text *heading;
} StarpuTaskDisplay;

typedef struct StarpuTaskTable StarpuTaskTable;
typedef struct StarpuMemory StarpuMemory;

/* What the main thread has prepared for one rank. */
typedef struct {
    StarpuRecording *recording;
    Container *program;
    StarpuSide *side;
} StarpuRankSetup;

/* What all the ranks of a run share. Read-only while they run. */
typedef struct {
    const ReadContext *context;
    Schema *schema;
    const T2pStarpuOptions *options;
    const StarpuEventFormats *formats;
    StarpuTypes types;
    StarpuRankSetup *ranks; /* by shard */
    size_t rank_count;
} StarpuTrace;

struct StarpuInterpreter {
    FxtCursor cursor;
    int64_t now;
    const StarpuEventDef *def; /* of the current event */
    Emitter *emitter;
    StarpuSide *side;
    ReorderBuffer *reorder_buffer;
    bool wants_tasks;
    bool paused; /* recording is off, apart from the life of threads */
    bool muted;  /* the key mask confirms the pause: see row_is_shown() */

    const StarpuTrace *trace;
    const T2pStarpuOptions *options;
    StarpuRecording *recording;
    const char *prefix;
    TextPool *names;
    ValueCache values; /* by type and name */
    Map task_displays; /* by name */
    Arena arena;       /* holds the elements of `task_displays` */

    StarpuContainerTracks program, scheduler, mpi;
    StarpuRow mpi_row;
    Map threads, workers;
    GPtrArray *worker_list;
    Map streams; /* how many workers each CUDA device has so far */
    StarpuTaskTable *tasks;
    Map tags; /* see graph.c */
    uint64_t tag_count;
    Map executions;
    GPtrArray *spare_executions;
    Map data;
    uint64_t data_count;
    bool false_handles; /* see on_data_unregister() */
    uint64_t expected;  /* see datum_expect() */
    StarpuMemory *memory;
    Map components;
    uint32_t component_count;
    int64_t submitted, ready;
    uint64_t steals, clusters;
    FxtFlushLog flushes;
    StarpuMessageLog messages;
};

/* Interprets the whole file of one rank, and returns the time at which it ends. */
int64_t starpu_interpret(const StarpuTrace *trace, Shard *shard);

/* Puts the rank's prefix before the alias and the name. */
Container *starpu_add_container(StarpuInterpreter *interpreter, StarpuTypeId type,
                                Container *parent, int64_t order, const char *alias,
                                const char *name);

/* `colour` counts only when the value is new. */
ValueId starpu_value(StarpuInterpreter *interpreter, const Type *type, const Text *name,
                     uint32_t colour);

#define STARPU_WARN(interpreter, ...) \
    diag_add((interpreter)->trace->schema->diag, DIAG_WARNING, &(interpreter)->cursor.location, \
             __VA_ARGS__)

/* threads.c */
StarpuThread *thread_add(StarpuInterpreter *interpreter, uint64_t id);
void thread_report_time(StarpuInterpreter *interpreter, const StarpuThread *thread);
void thread_show_as_user(StarpuInterpreter *interpreter, StarpuThread *thread);
StarpuWorker *worker_add(StarpuInterpreter *interpreter, int id);
void worker_account(StarpuInterpreter *interpreter, StarpuWorker *worker, int64_t worked,
                    int64_t slept);
void row_init(StarpuInterpreter *interpreter, StarpuRow *row, StarpuContainerTracks *tracks,
              StarpuTypeId type, int worker, int64_t thread);
void threads_finish(StarpuInterpreter *interpreter);

/* data.c */
StarpuDatumLabel datum_label(StarpuInterpreter *interpreter, uint64_t handle);
/* A task is usually labelled with the datum that changed state just before it started. Finding that
 * datum takes two reads that miss the cache, so these two prefetch them, a few events apart. */
void datum_expect(StarpuInterpreter *interpreter, uint64_t handle);
void datum_prefetch(const StarpuInterpreter *interpreter);
void datum_fields(const StarpuDatumLabel *datum, FieldValue values[4]);
void data_finish(StarpuInterpreter *interpreter);

/* memory.c */
Container *memory_node(StarpuInterpreter *interpreter, uint32_t id);
void memory_finish(StarpuInterpreter *interpreter);

/* bodies.c */
void executions_finish(StarpuInterpreter *interpreter);

/* These read the word at `index` in the payload of the current event. */
static inline uint64_t event_word(const StarpuInterpreter *interpreter, unsigned index)
{
    return fxt_word(&interpreter->cursor.event, index);
}

static inline int64_t event_long(const StarpuInterpreter *interpreter, unsigned index)
{
    return fxt_long(&interpreter->cursor.event, index);
}

static inline int32_t event_int(const StarpuInterpreter *interpreter, unsigned index)
{
    return fxt_int(&interpreter->cursor.event, index);
}

static inline const Text *name_at(StarpuInterpreter *interpreter, unsigned index)
{
    size_t length;
    const char *raw = fxt_string(&interpreter->cursor.event, index, &length);
    return text_pool_name(interpreter->names, raw, length);
}

static inline const Text *unknown_name(StarpuInterpreter *interpreter)
{
    return text_pool_name(interpreter->names, "unknown", strlen("unknown"));
}

/* The event's string. */
static inline const Text *event_name(StarpuInterpreter *interpreter)
{
    return name_at(interpreter, interpreter->def->string);
}

static inline Track *container_track(const StarpuTrace *trace, StarpuContainerTracks *tracks,
                                     StarpuTypeId type)
{
    return schema_lazy_track(trace->schema, &tracks->by_type[type], tracks->container,
                             trace->types.by_id[type]);
}

static inline void emit_event(StarpuInterpreter *interpreter, StarpuContainerTracks *tracks,
                              StarpuTypeId type, int64_t what)
{
    emitter_event(interpreter->emitter, container_track(interpreter->trace, tracks, type),
                  interpreter->now, what, NULL);
}

static inline void add_to_counter(StarpuInterpreter *interpreter, StarpuContainerTracks *tracks,
                                  StarpuTypeId type, int64_t change)
{
    emitter_add(interpreter->emitter, container_track(interpreter->trace, tracks, type),
                interpreter->now, change);
}

/* Checks that the current event is not earlier than the previous one of its thread. */
static inline void thread_note_time(StarpuInterpreter *interpreter, StarpuThread *thread)
{
    if (G_UNLIKELY(interpreter->cursor.event.time < thread->latest))
        thread_report_time(interpreter, thread);
    thread->latest = interpreter->cursor.event.time;
}

/* The thread that logged the event. */
static inline StarpuThread *event_thread(StarpuInterpreter *interpreter)
{
    uint64_t id = event_word(interpreter, interpreter->def->tid);
    StarpuThread *thread = map_get(&interpreter->threads, id);
    if (G_UNLIKELY(!thread))
        thread = thread_add(interpreter, id);
    thread_note_time(interpreter, thread);
    return thread;
}

/* The worker whose id is in this word of the current event, or NULL if the id is negative. */
static inline StarpuWorker *event_worker(StarpuInterpreter *interpreter, unsigned index)
{
    int id = event_int(interpreter, index);
    StarpuWorker *worker = map_get(&interpreter->workers, (uint32_t)id);
    return G_LIKELY(worker) || id < 0 ? worker : worker_add(interpreter, id);
}

static inline void row_log(StarpuInterpreter *interpreter, const StarpuRow *row,
                           const Text *heading)
{
    DEFER_ENTRY(interpreter->side->parts[SIDE_STATES], StarpuStateChange, .time = interpreter->now,
                .what = heading, .owner = row->owner);
}

/* A state that begins while recording is off would seem to last until it resumes. */
static inline bool row_is_shown(const StarpuInterpreter *interpreter, const StarpuRow *row)
{
    return G_LIKELY(!interpreter->muted) || (interpreter->options->stand_in && !row->on_worker);
}

static inline void row_change(StarpuInterpreter *interpreter, const StarpuRow *row, RecordKind kind,
                              StarpuState state)
{
    if (!row_is_shown(interpreter, row))
        return;
    if (G_UNLIKELY(row->shared))
        reorder_buffer_change(interpreter->reorder_buffer, row->track, interpreter->now, kind,
                              row->shown->values[state]);
    else
        emitter_apply(interpreter->emitter, row->track, interpreter->now, kind,
                      row->shown->values[state]);
}

/* An event that nests pushes its state, or pops if it has none. */
static inline RecordKind nesting(StarpuState state)
{
    return state == NO_STATE ? RECORD_POP : RECORD_PUSH;
}

static inline void row_show(StarpuInterpreter *interpreter, const StarpuRow *row, StarpuState state)
{
    row_change(interpreter, row, RECORD_SET, state);
}

static inline void row_show_nested(StarpuInterpreter *interpreter, const StarpuRow *row,
                                   StarpuState state)
{
    row_change(interpreter, row, nesting(state), state);
}

static inline void row_set(StarpuInterpreter *interpreter, const StarpuRow *row, StarpuState state)
{
    row_show(interpreter, row, state);
    row_log(interpreter, row, row->logged->set[state]);
}

static inline void row_nest(StarpuInterpreter *interpreter, const StarpuRow *row, StarpuState state)
{
    row_show_nested(interpreter, row, state);
    row_log(interpreter, row, state ? row->logged->push[state] : interpreter->trace->types.pop);
}

#endif
