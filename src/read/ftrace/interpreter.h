/* The state of the interpreter of one trace.dat: what the events so far have revealed about the
 * CPUs and threads of its host. Rows, tracks and values are added to the schema when first needed.
 * A shard owns the interpreter and all its CPUs and threads, and uses them from one thread. */
#ifndef READ_FTRACE_INTERPRETER_H
#define READ_FTRACE_INTERPRETER_H

#include "model/emitter.h"
#include "read/common/value_cache.h"
#include "read/ftrace/cursor.h"

typedef enum {
    LINUX_HOST,
    LINUX_CPU,
    LINUX_THREAD,
    LINUX_MARKED, /* the row of one counter or asynchronous slice */
    LINUX_WAKE_UP,
    LINUX_CPU_THREAD,
    LINUX_CPU_INTERRUPT,
    LINUX_CPU_EVENT,
    LINUX_CPU_FREQUENCY,
    LINUX_CPU_IDLE,
    LINUX_STATE,
    LINUX_SYSCALL,
    LINUX_FUNCTION,
    LINUX_SLICE,
    LINUX_EVENT,
    LINUX_ASYNC,
    LINUX_COUNTER,
    LINUX_FRACTION, /* a counter with decimals */
    LINUX_TYPE_COUNT
} LinuxTypeIndex;

typedef enum {
    LINUX_RUNNING,
    LINUX_RUNNABLE,
    LINUX_SLEEPING,
    LINUX_BLOCKED,
    LINUX_STOPPED,
    LINUX_IDLE, /* these two are states of CPUs */
    LINUX_LOST,
    LINUX_STATE_COUNT
} LinuxState;

enum { LINUX_TRACKS = 5, LINUX_COMM_SIZE = 16, LINUX_DECIMALS = 6 };

#define LINUX_NO_PID INT64_MIN

typedef struct {
    const Type *all[LINUX_TYPE_COUNT];
    const Layout *details; /* of a point event */
} LinuxTypes;

typedef struct LinuxCpu LinuxCpu;
typedef struct LinuxCall LinuxCall;
typedef struct LinuxSpans LinuxSpans;

typedef struct {
    int32_t pid;
    bool running, dead;
    bool exiting;   /* it has begun to exit */
    bool undecided; /* it left its CPU either idle or preempted; see task_state.h */
    int64_t undecided_since;
    Container *row;
    Track *tracks[LINUX_TRACKS]; /* from LINUX_STATE */
    char comm[LINUX_COMM_SIZE];  /* raw, and padded with zeros */
    ValueId on_cpu;              /* its value on the row of a CPU that runs it; 0 until needed */
    LinuxCpu *cpu;               /* where it last ran or was woken to */
    GList link;                  /* among the threads of `cpu` */
    Container *waker;            /* who woke it, if it has not run since; otherwise NULL */
    int64_t woken;
    bool waking;                      /* sched_waking has occurred, but sched_wakeup not yet */
    LinuxSpans *syscalls, *functions; /* NULL until needed */
    LinuxCall *call;                  /* the latest system call */
    unsigned syscall_events; /* a bit for each family of events that has reported that call */
} LinuxThread;

struct LinuxCpu {
    uint32_t number;
    Container *row;
    Track *tracks[LINUX_TRACKS];   /* from LINUX_CPU_THREAD */
    int64_t pid;                   /* of the thread that was last switched in, or LINUX_NO_PID */
    LinuxThread *thread;           /* that thread; NULL for the idle task */
    int64_t confirmed;             /* the time of that thread's latest event */
    int64_t writer, writing_since; /* the pid that wrote the latest events, and since when */
    int64_t lost_until;            /* the end of the latest gap */
    bool misses_switches;          /* some switches are not recorded, as under a filter */
    LinuxSpans *interrupts;        /* NULL until needed */
    GQueue threads;
    LinuxThread *idle; /* for the calls of its idle task; may be NULL */
    /* For recognising an event that several buffers hold: */
    const DatBuffer *last_buffer;
    uint64_t last_hash;
};

typedef struct {
    const LinuxTypes *types;
    const DatFile *file;
    unsigned index;
    Schema *schema;
    Emitter *emitter;
    Container *host;
    Container *interrupts; /* the row where wake-ups by interrupts start; may be NULL */
    Track *wake_ups;
    uint64_t wake_up_count;
    int64_t lost_until; /* the end of the latest gap of any CPU */
    bool has_wake_ups;  /* the trace has had a wake-up event */
    ValueId do_exit;    /* the kernel function that ends a thread; 0 until it is called */
    unsigned row_count;
    ValueId states[LINUX_STATE_COUNT];
    LinuxCpu **cpus; /* by number */
    GPtrArray *all_cpus, *all_threads;
    Map threads;                /* by pid: the latest thread to have it */
    const DatBuffer *scheduler; /* the buffer with sched_switch; NULL before the first */
    TextPool *pool;
    ValueCache values;    /* by type and name */
    ValueCache softirqs;  /* by vector */
    ValueCache functions; /* by address */
    Map irqs;             /* the value of the latest handler, by IRQ number and CPU */
    Map syscalls;         /* LinuxCalls by number */
    Map interrupt_exits;  /* LinuxExits by value */
    Map marked;           /* see marker_rows.c */
    GString *text;        /* scratch space */
} LinuxInterpreter;

void linux_types_declare(LinuxTypes *types, Schema *schema);

/* Adds the container that holds all rows of a file, which is number `index` of `count`. */
Container *linux_add_host(const LinuxTypes *types, Schema *schema, const DatFile *file,
                          unsigned index, unsigned count);

/* The caller has set the members up to `host`, and zeroed the rest. */
void linux_interpreter_init(LinuxInterpreter *interpreter);

/* Gives each thread's row the last name that the thread had, and frees the interpreter's state. */
void linux_interpreter_finish(LinuxInterpreter *interpreter);

/* `name` is clean text. */
Container *linux_add_row(LinuxInterpreter *interpreter, LinuxTypeIndex type, Container *parent,
                         const char *name, int64_t order);
Track *linux_add_track(LinuxInterpreter *interpreter, Container *row, LinuxTypeIndex type);
LinuxCpu *linux_add_cpu(LinuxInterpreter *interpreter, uint32_t number);

/* Adds a thread, which replaces any earlier thread with the same pid. */
LinuxThread *linux_add_thread(LinuxInterpreter *interpreter, int32_t pid);
LinuxThread *linux_idle_thread(LinuxInterpreter *interpreter, LinuxCpu *cpu);

/* Associates the thread with `cpu`, so that a gap on that CPU makes the thread's state unknown. */
void linux_set_cpu(LinuxThread *thread, LinuxCpu *cpu);
void linux_rename(LinuxThread *thread, const char *raw, size_t length);
ValueId linux_on_cpu(LinuxInterpreter *interpreter, LinuxThread *thread);

ValueId linux_add_state(LinuxInterpreter *interpreter, LinuxState state);

/* The value for a name from the trace, which need not be clean text. */
ValueId linux_value(LinuxInterpreter *interpreter, LinuxTypeIndex type, const char *raw,
                    size_t length);

/* The same, and stores the value in `cache` under `key`, which must be absent. */
ValueId linux_cache_value(LinuxInterpreter *interpreter, ValueCache *cache, uint64_t key,
                          LinuxTypeIndex type, const char *raw);

/* `number` is below DAT_CPUS_MAX. */
static inline LinuxCpu *linux_cpu(LinuxInterpreter *interpreter, uint32_t number)
{
    return G_LIKELY(interpreter->cpus[number]) ? interpreter->cpus[number]
                                               : linux_add_cpu(interpreter, number);
}

static inline LinuxThread *linux_thread(LinuxInterpreter *interpreter, int32_t pid)
{
    LinuxThread *thread = map_get(&interpreter->threads, (uint32_t)pid);
    return G_LIKELY(thread) ? thread : linux_add_thread(interpreter, pid);
}

static inline ValueId linux_state(LinuxInterpreter *interpreter, LinuxState state)
{
    return G_LIKELY(interpreter->states[state]) ? interpreter->states[state]
                                                : linux_add_state(interpreter, state);
}

static inline Track *linux_cpu_track(LinuxInterpreter *interpreter, LinuxCpu *cpu,
                                     LinuxTypeIndex type)
{
    return schema_lazy_track(interpreter->schema, &cpu->tracks[type - LINUX_CPU_THREAD], cpu->row,
                             interpreter->types->all[type]);
}

static inline Track *linux_thread_track(LinuxInterpreter *interpreter, LinuxThread *thread,
                                        LinuxTypeIndex type)
{
    return schema_lazy_track(interpreter->schema, &thread->tracks[type - LINUX_STATE], thread->row,
                             interpreter->types->all[type]);
}

#endif
