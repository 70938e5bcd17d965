/* Interprets the events of one loom in time order. Only a loom's own threads run on its CPUs, so
 * each loom is a shard. An event that breaks a rule of its model is reported, and the state is
 * repaired to fit the event.
 *
 * The reader owns one interpreter for each loom, and initialises them on the main thread. After
 * that, only the thread that runs the loom's shard uses the interpreter, its threads and its
 * CPUs. */
#ifndef READ_OVNI_INTERPRETER_H
#define READ_OVNI_INTERPRETER_H

#include "model/emitter.h"
#include "read/ovni/types.h"

enum { DEPTH_MAX = 2048 }; /* of any stack; ovniemu's is 512 */

typedef struct OvniThread OvniThread;
typedef struct OvniBreakdowns OvniBreakdowns;

/* The value of one channel of a thread, and the stack below that value. */
typedef struct {
    int64_t top;
    Track *track;
    int64_t *below;
    uint32_t depth, capacity;
} OvniSlot;

typedef struct {
    Container *container;
    int64_t row; /* from 1, among the CPUs of all looms */
    bool is_virtual;
    unsigned running;
    uintptr_t runners; /* the XOR of the running threads' addresses */
    OvniThread *sole;  /* the running thread, if there is just one */
    bool used;         /* it has had a sole running thread */
    int64_t since;     /* when `running` last changed */
    Track **tracks;    /* by channel */
    Track *timeline;
    /* For each breakdown: */
    uint32_t values[TASK_MODELS];
    bool in_task[TASK_MODELS];
} OvniCpu;

/* A state on a thread's timeline. */
typedef struct {
    unsigned channel;
    OvniDisplayValues display;
} OvniLayer;

/* Something that a thread has started to run: a task, or one of the bodies of a parallel task. */
typedef struct {
    uint32_t task, body;
    const OvniTaskType *type;
    bool paused;
    bool left, marked; /* while paused: its subsystem is popped; a layer shows the pause */
} OvniTaskBody;

/* The tasks of one model in one process. */
typedef struct {
    GPtrArray *types;   /* the task types, which OvniTypes owns */
    Map type_positions; /* by type id: one more than the index in `types` */
    Map pages;          /* pages of one 32-bit word for each task or body */
    Arena arena;        /* holds the pages */
    uint32_t scope;     /* of its TaskIds */
} OvniTaskTable;

struct OvniThread {
    OvniSlot *slots;     /* by channel */
    unsigned state_mask; /* the bit of its state, and WHEN_OUT */
    OvniCpu *shown_on;   /* the CPU whose sole running thread it is */
    OvniCpu *cpu;
    Track *timeline;
    OvniLayer *layers;
    uint32_t layer_count, layer_capacity;
    Track **drawn; /* of marks and counters, from FIXED_CHANNELS on */
    Track *unknown_events, *flushes;
    int64_t counted; /* when it last read its counters */
    GArray *bodies[TASK_MODELS];
    OvniTaskTable *tasks; /* of its process, by model */
    const OvniThreadFile *file;
    Container *container;
    uint64_t events_left;
    bool outer_lost; /* a gap in its stream has hidden which subsystem it returns to */
};

typedef struct {
    Emitter *emitter; /* the shard's */
    int64_t now;
    const OvniChannelInfo *channel_info;
    OvniTypes *types;
    const OvniLoom *loom;
    OvniBreakdowns *breakdowns; /* NULL if there are none */
    RunWriter *changes;         /* the log for the breakdowns, if there are several looms */
    const OvniCursor *cursor;
    Location location;
    OvniThread *threads;
    size_t thread_count;
    Map by_tid;
    OvniCpu *cpus; /* by index; the virtual one follows the others */
    OvniTaskTable *tasks;
    ValueCache *mark_states;   /* for each mark's channel, by the mark's value */
    ValueCache unknown_events; /* by rules_key() */
    bool wants_tasks;
} OvniInterpreter;

/* What the looms so far have used of the numbers that run through the whole trace. */
typedef struct {
    int64_t cpus;
    uint32_t task_scopes;
} OvniRowCounts;

/* For the main thread: makes the containers of loom `number`. Call it for each loom in order. */
void ovni_interpreter_init(OvniInterpreter *interpreter, OvniTypes *types, guint number,
                           OvniRowCounts *counts);

/* Interprets all the events of the loom, with a buffer of `buffer_size` bytes for each stream. */
void ovni_interpreter_run(OvniInterpreter *interpreter, Emitter *emitter, size_t buffer_size);

/* Frees what the interpreter holds. It may be called again. */
void ovni_interpreter_clear(OvniInterpreter *interpreter);

/* The location of the current event. */
const Location *ovni_interpreter_location(OvniInterpreter *interpreter);

/* Reports that the current event breaks a rule, unless damage to its stream may be the cause. */
#define WARN_RULE(interpreter, format, ...) \
    ((interpreter)->cursor->stream->damaged \
         ? (void)0 \
         : diag_add((interpreter)->emitter->schema->diag, DIAG_WARNING, \
                    ovni_interpreter_location(interpreter), "event %.3s: " format, \
                    (interpreter)->cursor->at + 1, ##__VA_ARGS__))

/* The same for a rule that lost events of another thread would also break. */
#define WARN_LOOM_RULE(interpreter, ...) \
    ((interpreter)->loom->lossy ? (void)0 : WARN_RULE(interpreter, __VA_ARGS__))

/* threads.c */
void thread_execute(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu);
void thread_become(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state);
void thread_move(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu);
void thread_move_other(OvniInterpreter *interpreter, OvniThread *thread, int32_t cpu, uint32_t tid);
/* Brings the thread into a state in which it may emit the event. */
void thread_repair(OvniInterpreter *interpreter, OvniThread *thread, const OvniRule *rule);
/* Called before the thread's first event, and after its last. */
void thread_begin(OvniInterpreter *interpreter, OvniThread *thread);
void thread_finish(OvniInterpreter *interpreter, OvniThread *thread);
/* Called at the events before and after a gap in the thread's stream. Its tasks and subsystems
 * are ended at the gap, since the events that end them may be lost. */
void thread_enter_gap(OvniInterpreter *interpreter, OvniThread *thread);
void thread_leave_gap(OvniInterpreter *interpreter, OvniThread *thread);

static inline uint64_t thread_key(const OvniProcess *process, uint32_t tid)
{
    return (process ? (uint64_t)process->pid + 1 : 0) << 32 | tid;
}

/* tasks.c */
void task_apply(OvniInterpreter *interpreter, OvniThread *thread, const OvniRule *rule,
                OvniPayload payload);
void tasks_end_bodies(OvniInterpreter *interpreter, OvniThread *thread);
/* At the end of a stream: records the end of the tasks that the thread still runs. */
void tasks_record_stop(OvniInterpreter *interpreter, const OvniThread *thread);
void tasks_clear(OvniTaskTable *tasks);

/* timeline.c; for use only if the timeline is on */
void timeline_push(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel,
                   OvniDisplayValues display);
void timeline_pop(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel);
void timeline_become(OvniInterpreter *interpreter, OvniThread *thread, OvniThreadState state);
void timeline_show_cpu(OvniInterpreter *interpreter, OvniCpu *cpu);
void timeline_show_flush(OvniInterpreter *interpreter, OvniThread *thread);
void timeline_show_lost(OvniInterpreter *interpreter, OvniThread *thread, bool lost);
void timeline_show_mark(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel);
void timeline_show_count(OvniInterpreter *interpreter, OvniThread *thread, unsigned channel);

#endif
