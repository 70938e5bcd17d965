/* The interpreter of one StarPU process. Events are taken in file order, which is time order for
 * each thread; the sorter deals with the rest. */
#ifndef READ_STARPU_RANK_H
#define READ_STARPU_RANK_H

#include "read/common/reorder_buffer.h"
#include "read/common/value_cache.h"
#include "read/fxt/flushes.h"
#include "read/starpu/handlers.h"
#include "read/starpu/messages.h"
#include "read/starpu/side.h"
#include "read/starpu/survey.h"
#include "read/starpu/vocabulary.h"

/* A container, and its tracks as they come to be needed. */
typedef struct {
    Container *container;
    Track *tracks[TYPE_ID_COUNT];
} Holder;

/* Where states go: a track, and a place in trace.rec. */
typedef struct {
    Track *track;
    const StateSet *shown; /* for the track */
    const StateSet *noted; /* for trace.rec */
    const Text *who;       /* see state_owner() */
    bool on_worker;
    bool shared; /* any thread may write it */
} Row;

typedef struct Thread Thread;

typedef struct {
    int id;
    Holder holder;
    Row row;
    Thread *thread; /* NULL if its start was not recorded */
    const Text *label;
    uint32_t colour;
    Map contexts; /* Tracks */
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
} Worker;

typedef enum { ROLE_USER, ROLE_DRIVER, ROLE_MPI } Role;

struct Thread {
    uint64_t id;
    Role role;
    Row row;
    Holder *holder; /* `user`, `driver` or the rank's MPI thread */
    Holder user, driver;
    const Text *who_as_user; /* of the MPI thread */
    Worker *worker;          /* the first that it drives */
    bool collapsed;          /* it has one worker, on whose track its states go */
    bool running;            /* as a driver */
    int64_t latest;          /* the recorded time of its latest record */
};

typedef struct {
    ValueId value;
    const Text *heading;
} TaskLook;

typedef struct Tasks Tasks;
typedef struct Memory Memory;

/* What the main thread has prepared for one rank. */
typedef struct {
    Recording *recording;
    Container *program;
    Side *side;
} RankSetup;

/* What all the ranks of a run share. Read-only while they run. */
typedef struct {
    const ReadContext *context;
    Schema *schema;
    const T2pStarpuOptions *options;
    const Dialect *dialect;
    Vocabulary vocabulary;
    RankSetup *ranks; /* by shard */
    size_t rank_count;
} Run;

struct Rank {
    FxtCursor cursor;
    int64_t now;
    const EventDef *def; /* of the current event */
    Emitter *emitter;
    Side *side;
    ReorderBuffer *reorder_buffer;
    bool wants_tasks;
    bool paused; /* recording is off, apart from the life of threads */
    bool muted;  /* and the key mask says so: see row_is_shown() */

    const Run *run;
    const T2pStarpuOptions *options;
    Recording *recording;
    const char *prefix;
    TextPool *names;
    ValueCache values; /* by type and name */
    Map task_looks;    /* by name */
    Arena arena;       /* for those */

    Holder program, scheduler, mpi;
    Row mpi_row;
    Map threads, workers;
    GPtrArray *worker_list;
    Map streams; /* how many workers each CUDA device has so far */
    Tasks *tasks;
    Map tags; /* see graph.c */
    uint64_t tag_count;
    Map executions;
    GPtrArray *spare_executions;
    Map data;
    uint64_t data_count;
    bool false_handles; /* see on_data_unregister() */
    uint64_t expected;  /* see datum_expect() */
    Memory *memory;
    Map components;
    uint32_t component_count;
    int64_t submitted, ready;
    uint64_t steals, clusters;
    FlushLog flushes;
    StarpuMessageLog messages;
};

/* Interprets the whole file of one rank, and returns the time at which it ends. */
int64_t rank_read(const Run *run, Shard *shard);

/* Puts the rank's prefix before the alias and the name. */
Container *rank_add_container(Rank *rank, TypeId type, Container *parent, int64_t order,
                              const char *alias, const char *name);

/* `colour` counts only when the value is new. */
ValueId rank_value(Rank *rank, const Type *type, const Text *name, uint32_t colour);

#define RANK_WARN(rank, ...) \
    diag_add((rank)->run->schema->diag, DIAG_WARNING, &(rank)->cursor.location, __VA_ARGS__)

/* threads.c */
Thread *thread_add(Rank *rank, uint64_t id);
void thread_report_time(Rank *rank, const Thread *thread);
void thread_show_as_user(Rank *rank, Thread *thread);
Worker *worker_add(Rank *rank, int id);
void worker_account(Rank *rank, Worker *worker, int64_t worked, int64_t slept);
void row_init(Rank *rank, Row *row, Holder *holder, TypeId type, int worker, int64_t thread);
void threads_finish(Rank *rank);

/* data.c */
DatumLabel datum_label(Rank *rank, uint64_t handle);
/* Hints, a few events apart. A task is labelled with the datum that changed state just before it,
 * and to find that takes two reads that miss the cache. */
void datum_expect(Rank *rank, uint64_t handle);
void datum_prefetch(const Rank *rank);
void datum_fields(const DatumLabel *datum, FieldValue values[4]);
void data_finish(Rank *rank);

/* memory.c */
Container *memory_node(Rank *rank, uint32_t id);
void memory_finish(Rank *rank);

/* bodies.c */
void executions_finish(Rank *rank);

static inline uint64_t word(const Rank *rank, unsigned place)
{
    return fxt_word(&rank->cursor.event, place);
}

static inline int64_t long_word(const Rank *rank, unsigned place)
{
    return fxt_long(&rank->cursor.event, place);
}

static inline int32_t int_word(const Rank *rank, unsigned place)
{
    return fxt_int(&rank->cursor.event, place);
}

static inline const Text *name_at(Rank *rank, unsigned place)
{
    size_t length;
    const char *raw = fxt_string(&rank->cursor.event, place, &length);
    return text_pool_name(rank->names, raw, length);
}

static inline const Text *unknown_name(Rank *rank)
{
    return text_pool_name(rank->names, "unknown", strlen("unknown"));
}

/* The event's string. */
static inline const Text *event_name(Rank *rank)
{
    return name_at(rank, rank->def->string);
}

static inline Track *holder_track(const Run *run, Holder *holder, TypeId type)
{
    return schema_lazy_track(run->schema, &holder->tracks[type], holder->container,
                             run->vocabulary.types[type]);
}

static inline void rank_event(Rank *rank, Holder *holder, TypeId type, int64_t what)
{
    emitter_event(rank->emitter, holder_track(rank->run, holder, type), rank->now, what, NULL);
}

static inline void rank_add(Rank *rank, Holder *holder, TypeId type, int64_t change)
{
    emitter_add(rank->emitter, holder_track(rank->run, holder, type), rank->now, change);
}

/* For the thread that logged the event. */
static inline void thread_note_time(Rank *rank, Thread *thread)
{
    if (G_UNLIKELY(rank->cursor.event.time < thread->latest))
        thread_report_time(rank, thread);
    thread->latest = rank->cursor.event.time;
}

/* The thread that logged the event. */
static inline Thread *event_thread(Rank *rank)
{
    uint64_t id = word(rank, rank->def->tid);
    Thread *thread = map_get(&rank->threads, id);
    if (G_UNLIKELY(!thread))
        thread = thread_add(rank, id);
    thread_note_time(rank, thread);
    return thread;
}

/* The worker that a word names; NULL if that is negative. */
static inline Worker *event_worker(Rank *rank, unsigned place)
{
    int id = int_word(rank, place);
    Worker *worker = map_get(&rank->workers, (uint32_t)id);
    return G_LIKELY(worker) || id < 0 ? worker : worker_add(rank, id);
}

static inline void row_note(Rank *rank, const Row *row, const Text *heading)
{
    DEFER_ENTRY(rank->side->parts[SIDE_STATES], StateChange, rank->now, heading, row->who);
}

/* A state that begins while recording is off would seem to last until it resumes. */
static inline bool row_is_shown(const Rank *rank, const Row *row)
{
    return G_LIKELY(!rank->muted) || (rank->options->stand_in && !row->on_worker);
}

static inline void row_change(Rank *rank, const Row *row, RecordKind kind, State state)
{
    if (!row_is_shown(rank, row))
        return;
    if (G_UNLIKELY(row->shared))
        reorder_buffer_change(rank->reorder_buffer, row->track, rank->now, kind,
                              row->shown->values[state]);
    else
        emitter_apply(rank->emitter, row->track, rank->now, kind, row->shown->values[state]);
}

/* An event that nests pushes its state, or pops if it has none. */
static inline RecordKind nesting(State state)
{
    return state == NO_STATE ? RECORD_POP : RECORD_PUSH;
}

static inline void row_show(Rank *rank, const Row *row, State state)
{
    row_change(rank, row, RECORD_SET, state);
}

static inline void row_show_nested(Rank *rank, const Row *row, State state)
{
    row_change(rank, row, nesting(state), state);
}

static inline void row_set(Rank *rank, const Row *row, State state)
{
    row_show(rank, row, state);
    row_note(rank, row, row->noted->set[state]);
}

static inline void row_nest(Rank *rank, const Row *row, State state)
{
    row_show_nested(rank, row, state);
    row_note(rank, row, state ? row->noted->push[state] : rank->run->vocabulary.pop);
}

#endif
