/* What ovni's events mean, as tables. A model is the events of one runtime, and writes channels:
 * values or stacks that each thread has, and that a CPU shows while it runs the thread. The numbers
 * and labels are ovniemu's, on which users' views depend. */
#ifndef READ_OVNI_MODELS_H
#define READ_OVNI_MODELS_H

#include "model/schema.h"

/* The releases from which the layout, or the meaning of an event, is new. */
typedef enum { ERA_UNKNOWN, ERA_2021, ERA_1_0, ERA_1_1, ERA_1_5, ERA_1_7, ERA_1_11 } Era;

typedef enum {
    THREAD_UNKNOWN,
    THREAD_RUNNING,
    THREAD_PAUSED,
    THREAD_DEAD,
    THREAD_COOLING,
    THREAD_WARMING,
    THREAD_STATES
} ThreadState;

/* Sets of thread states, with a further bit for a thread that the kernel has switched out. */
enum {
    WHEN_RUNNING = 1 << THREAD_RUNNING,
    WHEN_ACTIVE = WHEN_RUNNING | 1 << THREAD_COOLING | 1 << THREAD_WARMING,
    WHEN_ALIVE = WHEN_ACTIVE | 1 << THREAD_PAUSED,
    WHEN_ANY = (1 << THREAD_STATES) - 1,
    WHEN_OUT = 1 << THREAD_STATES
};

/* Those with tasks come first. */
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
} ModelId;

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
} ChannelId;

enum { NO_SUBSYSTEM = 2, PROGRESSING = 100, RESTING = 101 };

/* A value of a channel. `events` is a category and two letters, of which the first pushes the value
 * and the second pops it; or a category and one letter, which sets it; or nothing. */
typedef struct {
    const char *events;
    uint8_t value;
    Activity activity;
    const char *label;
    Era before; /* if not 0, its events mean this only before that era */
} Meaning;

enum {
    SHOWN_ON_CPU = 1,
    DRAWN = 2,     /* its values are also states of the thread's timeline */
    REPEATS = 4,   /* it may be given the value that it has */
    BALANCED = 8,  /* it must be empty when the thread ends */
    IS_IDLE = 16,  /* it starts as PROGRESSING, and is RESTING on a CPU without a thread */
    IS_AMOUNT = 32 /* a hardware counter */
};

typedef struct {
    ModelId model;
    uint32_t number;
    const char *view; /* below the model's folder */
    const char *title;
    unsigned when; /* the states in which a thread's row shows it */
    unsigned flags;
    const Meaning *meanings; /* end with a NULL label */
} Channel;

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
} Action;

/* An event that does more, or less, than push or pop a constant. */
typedef struct {
    const char *events; /* a category and a letter, or the category alone for any letter */
    Action action;
    uint8_t argument;
    uint8_t min; /* bytes of payload */
    const char *text;
    /* For --dump: names, each after a letter for its kind. i and u are 32-bit numbers, l and x
     * 64-bit ones, L any count of those, and s is text. */
    const char *fields;
} Special;

typedef struct {
    ChannelId task, type, app, rank, body, subsystem, idle;
    uint8_t in_body; /* the subsystem of a task's body; 0 if the task channels are stacks */
    bool runs_again, nests_unpaused;
    uint32_t breakdown;
    const char *breakdown_row_set, *breakdown_title;
} Tasking;

typedef struct {
    const char *name;
    char letter;
    unsigned major;
    unsigned when; /* the states in which a thread may emit its events */
    Era from, before;
    const Special *specials; /* end with NULL events */
} Model;

extern const Model models[MODELS];
extern const Tasking taskings[TASK_MODELS];
extern const Channel fixed_channels[FIXED_CHANNELS];

static inline bool model_exists(ModelId model, Era era)
{
    return era >= models[model].from && (!models[model].before || era < models[model].before);
}

#endif
