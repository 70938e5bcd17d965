/* The rows of one Linux machine, and what is known of its CPUs and threads as events go by. Rows,
 * tracks and values are added to the schema when they are first needed. */
#ifndef READ_FTRACE_SCENE_H
#define READ_FTRACE_SCENE_H

#include "model/emitter.h"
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
    LINUX_TYPES
} LinuxType;

typedef enum {
    LINUX_RUNNING,
    LINUX_RUNNABLE,
    LINUX_SLEEPING,
    LINUX_BLOCKED,
    LINUX_STOPPED,
    LINUX_IDLE, /* these two are of CPUs */
    LINUX_LOST,
    LINUX_STATES
} LinuxState;

enum { LINUX_TRACKS = 5, LINUX_COMM_SIZE = 16, LINUX_DECIMALS = 6 };

#define LINUX_NOBODY INT64_MIN

typedef struct {
    const Type *types[LINUX_TYPES];
    const Layout *details; /* of a point event */
} LinuxVocabulary;

typedef struct LinuxCpu LinuxCpu;
typedef struct LinuxCall LinuxCall;
typedef struct LinuxSpans LinuxSpans;

typedef struct {
    int32_t pid;
    bool running, dead;
    bool exiting;   /* it is known to be on its way to its end */
    bool undecided; /* it left its CPU either idle or preempted; see task_state.h */
    int64_t undecided_since;
    Container *row;
    Track *tracks[LINUX_TRACKS]; /* from LINUX_STATE */
    char comm[LINUX_COMM_SIZE];  /* raw, and padded with zeros */
    ValueId on_cpu;              /* what a CPU that runs it shows; 0 until needed */
    LinuxCpu *cpu;               /* where it last ran or was woken to */
    GList link;                  /* among the threads of `cpu` */
    Container *waker;            /* of a wake-up that it has yet to run after, or NULL */
    int64_t woken;
    bool waking;                      /* sched_waking has told of it, and sched_wakeup not yet */
    LinuxSpans *syscalls, *functions; /* NULL until needed */
    LinuxCall *call;                  /* the latest system call */
    unsigned syscall_events; /* a bit for each family of events that has reported that call */
} LinuxThread;

struct LinuxCpu {
    uint32_t number;
    Container *row;
    Track *tracks[LINUX_TRACKS];   /* from LINUX_CPU_THREAD */
    int64_t pid;                   /* that the last switch brought in, or LINUX_NOBODY */
    LinuxThread *thread;           /* the same; NULL for the idle task */
    int64_t confirmed;             /* the latest event of that thread */
    int64_t writer, writing_since; /* whose the latest events are */
    int64_t lost_until;            /* the end of the latest gap */
    bool skips;                    /* switches go unrecorded, as under a filter */
    LinuxSpans *interrupts;        /* NULL until needed */
    GQueue threads;
    LinuxThread *idle; /* for the calls of its idle task; may be NULL */
    /* To tell an event that several buffers hold: */
    const DatBuffer *last_buffer;
    uint64_t last_hash;
};

typedef struct {
    const LinuxVocabulary *vocabulary;
    const DatFile *file;
    unsigned index;
    Schema *schema;
    Emitter emitter;
    Container *host;
    Container *interrupts; /* where their wake-ups start; may be NULL */
    Track *wake_ups;
    uint64_t wake_up_count;
    int64_t lost_until; /* the end of the latest gap of any CPU */
    bool has_wake_ups;  /* the trace has had a wake-up event */
    ValueId do_exit;    /* the kernel function that ends a thread; 0 until it is called */
    unsigned row_count;
    ValueId states[LINUX_STATES];
    LinuxCpu **cpus; /* by number */
    GPtrArray *all_cpus, *all_threads;
    Map threads;                /* by pid: the latest to bear it */
    const DatBuffer *scheduler; /* holds the switches; NULL before the first */
    TextPool *pool;
    Map values;                    /* by type and Text */
    Map irqs, softirqs, functions; /* values by number */
    Map syscalls;                  /* LinuxCalls by number */
    Map interrupt_exits;           /* LinuxExits by value */
    Map marked;                    /* see marker_rows.c */
    GString *text;                 /* scratch space */
} LinuxScene;

void linux_vocabulary_init(LinuxVocabulary *vocabulary, Schema *schema);

/* `scene` comes with its first four members set. */
void linux_scene_open(LinuxScene *scene, const char *name);

/* Names each thread's row after what the thread was last called. */
void linux_scene_close(LinuxScene *scene);

/* `name` is clean text. */
Container *linux_add_row(LinuxScene *scene, LinuxType type, Container *parent, const char *name,
                         int64_t order);
Track *linux_add_track(LinuxScene *scene, Container *row, LinuxType type);
LinuxCpu *linux_add_cpu(LinuxScene *scene, uint32_t number);

/* A new thread, which takes the pid from any that had it. */
LinuxThread *linux_add_thread(LinuxScene *scene, int32_t pid);
LinuxThread *linux_idle_thread(LinuxScene *scene, LinuxCpu *cpu);

/* Notes that a gap on `cpu` would hide what the thread does. */
void linux_place(LinuxThread *thread, LinuxCpu *cpu);
void linux_rename(LinuxThread *thread, const char *raw, size_t length);
ValueId linux_on_cpu(LinuxScene *scene, LinuxThread *thread);

ValueId linux_add_state(LinuxScene *scene, LinuxState state);

/* The value that a raw name stands for. */
ValueId linux_value(LinuxScene *scene, LinuxType type, const char *raw, size_t length);
ValueId linux_value_printf(LinuxScene *scene, LinuxType type, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* `number` is below DAT_CPUS_MAX. */
static inline LinuxCpu *linux_cpu(LinuxScene *scene, uint32_t number)
{
    return G_LIKELY(scene->cpus[number]) ? scene->cpus[number] : linux_add_cpu(scene, number);
}

static inline LinuxThread *linux_thread(LinuxScene *scene, int32_t pid)
{
    LinuxThread *thread = map_get(&scene->threads, (uint32_t)pid);
    return G_LIKELY(thread) ? thread : linux_add_thread(scene, pid);
}

static inline ValueId linux_state(LinuxScene *scene, LinuxState state)
{
    return G_LIKELY(scene->states[state]) ? scene->states[state] : linux_add_state(scene, state);
}

static inline Track *linux_cpu_track(LinuxScene *scene, LinuxCpu *cpu, LinuxType type)
{
    Track **track = &cpu->tracks[type - LINUX_CPU_THREAD];
    return G_LIKELY(*track) ? *track : (*track = linux_add_track(scene, cpu->row, type));
}

static inline Track *linux_thread_track(LinuxScene *scene, LinuxThread *thread, LinuxType type)
{
    Track **track = &thread->tracks[type - LINUX_STATE];
    return G_LIKELY(*track) ? *track : (*track = linux_add_track(scene, thread->row, type));
}

#endif
