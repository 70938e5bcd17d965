/* Replays the events of one loom in time order. Only a loom's own threads meet on its CPUs, so each
 * is a shard. An event that breaks a rule is reported, and the state is repaired to fit it. */
#ifndef READ_OVNI_REPLAY_H
#define READ_OVNI_REPLAY_H

#include "model/emitter.h"
#include "read/ovni/catalogue.h"

enum { DEPTH_MAX = 2048 }; /* of any stack; ovniemu's is 512 */

typedef struct Thread Thread;
typedef struct Breakdowns Breakdowns;

/* One channel of a thread. */
typedef struct {
    int64_t top;
    Track *track;
    int64_t *below;
    uint32_t depth, capacity;
} Slot;

typedef struct {
    Container *container;
    int64_t row; /* from 1, among the CPUs of all looms */
    bool is_virtual;
    unsigned running;
    uintptr_t runners; /* the exclusive or of their addresses, and so that of the only one */
    Thread *sole;      /* the running thread, if there is just one */
    bool used;         /* there has been such a thread */
    int64_t since;     /* when `running` last changed */
    Track **tracks;    /* by channel */
    Track *timeline;
    /* For each breakdown: */
    uint32_t values[TASK_MODELS];
    bool in_task[TASK_MODELS];
} Cpu;

/* A state on a thread's timeline. */
typedef struct {
    unsigned channel;
    Look look;
} Layer;

/* Something that a thread has started to run: a task, or one of the bodies of a parallel task. */
typedef struct {
    uint32_t task, body;
    const TaskType *type;
    bool paused;
    bool left, marked; /* while paused: it is out of its subsystem; it has a layer that says so */
} Body;

typedef struct {
    GPtrArray *types; /* Tasks' own */
    Map type_places;  /* by id: one more than the index in `types` */
    Map pages;        /* of 32 bits for each task or body */
    Arena arena;      /* for those */
} Tasks;

struct Thread {
    Slot *slots;       /* by channel */
    unsigned standing; /* the bit of its state, and WHEN_OUT */
    Cpu *shown_on;     /* the CPU whose sole running thread it is */
    Cpu *cpu;
    Track *timeline;
    Layer *layers;
    uint32_t layer_count, layer_capacity;
    Track **drawn; /* of marks and counters, from FIXED_CHANNELS on */
    Track *unknown_events, *flushes;
    int64_t counted; /* when it last read its counters */
    GArray *bodies[TASK_MODELS];
    Tasks *tasks; /* of its process, by model */
    const ThreadFile *file;
    Container *container;
    uint64_t events_left;
    bool outer_lost; /* a gap in its stream has hidden which subsystem it returns to */
};

typedef struct {
    Emitter emitter;
    int64_t now;
    const Shown *shown;
    Catalogue *catalogue;
    const Loom *loom;
    RunWriter *run_writer;
    Breakdowns *breakdowns; /* NULL if there are none */
    RunWriter *changes;     /* for them, if other looms have a say too */
    const ObsCursor *cursor;
    Location location;
    Thread *threads;
    size_t thread_count;
    Map by_tid;
    Cpu *cpus; /* by index; the virtual one follows the others */
    Tasks *tasks;
    Map *mark_states, unknown_events; /* ValueIds */
} Replay;

/* For the leader: makes the containers of a loom. `cpu_rows` counts the CPUs of the looms so far.
 */
void replay_init(Replay *replay, Catalogue *catalogue, guint number, int64_t *cpu_rows);

/* Replays all events, and frees what the replay holds. */
void replay_run(Replay *replay, size_t buffer_size);
void replay_clear(Replay *replay);

/* The place of the current event. */
const Location *replay_location(Replay *replay);

/* Reports that the current event breaks a rule, unless damage to its stream may be the cause. */
#define BREACH(replay, format, ...) \
    ((replay)->cursor->obs->damaged \
         ? (void)0 \
         : diag_add((replay)->emitter.schema->diag, DIAG_WARNING, replay_location(replay), \
                    "event %.3s: " format, (replay)->cursor->at + 1, ##__VA_ARGS__))

/* The same for a rule that lost events of another thread would also break. */
#define JOINT_BREACH(replay, ...) ((replay)->loom->lossy ? (void)0 : BREACH(replay, __VA_ARGS__))

/* threads.c */
void thread_execute(Replay *replay, Thread *thread, int32_t cpu);
void thread_become(Replay *replay, Thread *thread, ThreadState state);
void thread_move(Replay *replay, Thread *thread, int32_t cpu);
void thread_move_other(Replay *replay, Thread *thread, int32_t cpu, uint32_t tid);
/* Brings it into a state in which it may emit the event. */
void thread_repair(Replay *replay, Thread *thread, const Rule *rule);
/* Before its first event, and after its last. */
void thread_begin(Replay *replay, Thread *thread);
void thread_retire(Replay *replay, Thread *thread);
/* At the events before and after a gap in its stream. Its tasks and subsystems end at the gap,
 * since their own ends may be in it. */
void thread_enter_gap(Replay *replay, Thread *thread);
void thread_leave_gap(Replay *replay, Thread *thread);

static inline uint64_t thread_key(const Process *process, uint32_t tid)
{
    return (process ? (uint64_t)process->pid + 1 : 0) << 32 | tid;
}

/* tasks.c */
void task_apply(Replay *replay, Thread *thread, const Rule *rule, Payload payload);
void tasks_end_bodies(Replay *replay, Thread *thread);
void tasks_clear(Tasks *tasks);

/* timeline.c; for use only if the timeline is on */
void timeline_push(Replay *replay, Thread *thread, unsigned channel, Look look);
void timeline_pop(Replay *replay, Thread *thread, unsigned channel);
void timeline_become(Replay *replay, Thread *thread, ThreadState state);
void timeline_show_cpu(Replay *replay, Cpu *cpu);
void timeline_show_flush(Replay *replay, Thread *thread);
void timeline_show_lost(Replay *replay, Thread *thread, bool lost);
void timeline_show_mark(Replay *replay, Thread *thread, unsigned channel);
void timeline_show_count(Replay *replay, Thread *thread, unsigned channel);

/* Gives `*track`, having made it if it is NULL. */
static inline Track *replay_track(Replay *replay, Track **track, Container *container,
                                  const Type *type)
{
    if (G_UNLIKELY(!*track))
        *track = schema_track(replay->emitter.schema, container, type);
    return *track;
}

#endif
