/* What ovni's events mean, as constant tables that any thread may read. A model is the set of
 * events of one runtime. Its events write channels: values or stacks that each thread has, and
 * that a CPU shows while it runs the thread. The numbers and labels are ovniemu's, on which
 * users' views depend. */
#ifndef READ_OVNI_MODELS_H
#define READ_OVNI_MODELS_H

#include "model/schema.h"

/* The releases of ovni that changed the layout of a trace or the meaning of an event. */
typedef enum {
    OVNI_VERSION_UNKNOWN,
    OVNI_VERSION_2021,
    OVNI_VERSION_1_0,
    OVNI_VERSION_1_1,
    OVNI_VERSION_1_5,
    OVNI_VERSION_1_7,
    OVNI_VERSION_1_11
} OvniVersion;

typedef enum {
    THREAD_UNKNOWN,
    THREAD_RUNNING,
    THREAD_PAUSED,
    THREAD_DEAD,
    THREAD_COOLING,
    THREAD_WARMING,
    THREAD_STATES
} OvniThreadState;

/* Sets of thread states, with a further bit for a thread that the kernel has switched out. */
enum {
    WHEN_RUNNING = 1 << THREAD_RUNNING,
    WHEN_ACTIVE = WHEN_RUNNING | 1 << THREAD_COOLING | 1 << THREAD_WARMING,
    WHEN_ALIVE = WHEN_ACTIVE | 1 << THREAD_PAUSED,
    WHEN_ANY = (1 << THREAD_STATES) - 1,
    WHEN_OUT = 1 << THREAD_STATES
};

/* The models that have tasks come first. */
typedef enum {
    MODEL_NOSV,
    MODEL_NANOS6,
    MODEL_OPENMP,
    TASK_MODELS,
    MODEL_OVNI = TASK_MODELS,
    MODEL_KERNEL,
    MODEL_NODES,
    MODEL_TAMPI,
    MODEL_MPI,
    MODEL_OLD_TAMPI,
    MODEL_OLD_OPENMP,
    MODELS
} OvniModelId;

typedef enum {
    CHANNEL_NONE,
    CHANNEL_AFFINITY,
    CHANNEL_STATE,
    CHANNEL_RUNNING,
    CHANNEL_TID,
    CHANNEL_PID,
    CHANNEL_FLUSH,
    CHANNEL_KERNEL,
    CHANNEL_NOSV,
    CHANNEL_NOSV_TASK,
    CHANNEL_NOSV_TYPE,
    CHANNEL_NOSV_APP,
    CHANNEL_NOSV_RANK,
    CHANNEL_NOSV_BODY,
    CHANNEL_NOSV_IDLE,
    CHANNEL_NANOS6,
    CHANNEL_NANOS6_TASK,
    CHANNEL_NANOS6_TYPE,
    CHANNEL_NANOS6_RANK,
    CHANNEL_NANOS6_THREAD,
    CHANNEL_NANOS6_IDLE,
    CHANNEL_OPENMP,
    CHANNEL_OPENMP_LABEL,
    CHANNEL_OPENMP_TASK,
    CHANNEL_NODES,
    CHANNEL_TAMPI,
    CHANNEL_MPI,
    CHANNEL_OLD_TAMPI,
    CHANNEL_OLD_OPENMP,
    FIXED_CHANNELS /* a trace's marks and counters follow */
} OvniChannelId;

enum { NO_SUBSYSTEM = 2, PROGRESSING = 100, RESTING = 101 };

/* A value of a channel. `events` is a category and two letters, of which the first pushes the value
 * and the second pops it; or a category and one letter, which sets it; or nothing. */
typedef struct {
    const char *events;
    uint8_t value;
    Activity activity;
    const char *label;
    OvniVersion before; /* if not 0, its events mean this only before that version */
} OvniChannelValue;

enum {
    SHOWN_ON_CPU = 1,
    DRAWN = 2,     /* its values are also states of the thread's timeline */
    REPEATS = 4,   /* it may be given the value that it has */
    BALANCED = 8,  /* it must be empty when the thread ends */
    IS_IDLE = 16,  /* it starts as PROGRESSING, and is RESTING on a CPU without a thread */
    IS_AMOUNT = 32 /* a hardware counter */
};

typedef struct {
    OvniModelId model;
    uint32_t number;
    const char *view; /* the view's name in the model's directory */
    const char *title;
    unsigned when; /* the states in which a thread's row shows it */
    unsigned flags;
    const OvniChannelValue *values; /* the last has a NULL label */
} OvniChannel;

typedef enum {
    ACTION_UNKNOWN,
    ACTION_PUSH,
    ACTION_POP,
    ACTION_SET,
    ACTION_NONE,
    ACTION_UNSORTED, /* the argument tells whether a region of late events begins */
    ACTION_EXECUTE,
    ACTION_BECOME, /* the argument is a ThreadState */
    ACTION_MOVE,
    ACTION_MOVE_OTHER,
    ACTION_MARK, /* the argument is ACTION_PUSH, ACTION_POP or ACTION_SET */
    ACTION_COUNTERS,
    ACTION_TYPE,
    ACTION_CREATE, /* the argument tells whether the task is parallel */
    ACTION_RUN,
    ACTION_END,
    ACTION_PAUSE,
    ACTION_RESUME,
    ACTION_SHARE /* OpenMP's worksharing; the argument is ACTION_PUSH or ACTION_POP */
} OvniAction;

/* An event that does something other than push, pop or set a constant. */
typedef struct {
    const char *events; /* a category and a letter, or the category alone for any letter */
    OvniAction action;
    uint8_t argument;
    uint8_t min; /* bytes of payload */
    const char *text;
    /* For --dump: names, each after a letter for its kind. i and u are 32-bit numbers, l and x
     * 64-bit ones, L any count of those, and s is text. */
    const char *fields;
} OvniSpecialEvent;

/* The channels and the rules of a model that has tasks. */
typedef struct {
    OvniChannelId task, type, app, rank, body, subsystem, idle;
    uint8_t in_body; /* the subsystem of a task's body; 0 if the task channels are stacks */
    bool runs_again, nests_unpaused;
    uint32_t breakdown;
    const char *breakdown_row_set, *breakdown_title;
} OvniTaskModel;

typedef struct {
    const char *name;
    char letter;
    unsigned major;
    unsigned when; /* the states in which a thread may emit its events */
    OvniVersion from, before;
    const OvniSpecialEvent *specials; /* the last has NULL events */
} OvniModel;

extern const OvniModel models[MODELS];
extern const OvniTaskModel ovni_task_models[TASK_MODELS];
extern const OvniChannel fixed_channels[FIXED_CHANNELS];

static inline bool model_exists(OvniModelId model, OvniVersion version)
{
    return version >= models[model].from &&
           (!models[model].before || version < models[model].before);
}

#endif
