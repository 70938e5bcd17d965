/* The schema's types and values for an ovni trace. The trace is shown in two ways, either of
 * which may be off:
 *
 * - As channels, with the types, values and rows that ovniemu gives Paraver.
 * - As a timeline, where all the subsystems and tasks of a thread are one stack of states.
 *
 * The reader owns the OvniTypes and builds it on the main thread. Shards only read it, except
 * through ovni_types_task_type(), which takes the lock. */
#ifndef READ_OVNI_TYPES_H
#define READ_OVNI_TYPES_H

#include "read/common/value_cache.h"
#include "read/ovni/trace.h"

/* The states that show something on a thread's row and on the row of its CPU. If `cpu` is 0, the
 * CPU goes on showing the state below. */
typedef struct {
    ValueId thread, cpu;
} OvniDisplayValues;

typedef struct {
    uint32_t number; /* a hash of the label, and so the same in all processes */
    OvniDisplayValues display;
} OvniTaskType;

/* How one channel is shown. */
typedef struct {
    unsigned when; /* the thread states in which it is shown; 0 if channels are off */
    unsigned flags;
    const Type *on_thread, *on_cpu;
    const Type *drawn; /* of a mark or a counter, if the timeline is on */
    const OvniMark *mark;
} OvniChannelInfo;

typedef struct {
    const Type *row, *channel, *state; /* `row` is NULL if there is no such view */
    ValueCache states;                 /* by the number that the channel shows */
} OvniBreakdownTypes;

typedef struct {
    const OvniTrace *trace;
    Schema *schema;
    bool channels, timeline;
    Container *root;
    const Type *loom_type, *process_type, *thread_type, *cpu_type;
    const Type *thread_states, *cpu_states, *unknown_events, *flushes;

    OvniChannelInfo *channel_info; /* by channel */
    unsigned channel_count, first_counter;
    unsigned mark_channels[MARK_TYPES];
    GArray *in_use; /* the enabled channels that a CPU copies from its thread */

    OvniDisplayValues rules[RULES_MAX], states[THREAD_STATES], paused_task;
    OvniDisplayValues lost; /* only if a stream is damaged */
    ValueId runtime, idle;  /* of a CPU */
    ValueId flushing;       /* on the track of `flushes` */
    OvniBreakdownTypes breakdowns[TASK_MODELS];

    pthread_mutex_t mutex;
    GHashTable *task_types[TASK_MODELS]; /* by label */
} OvniTypes;

OvniTypes *ovni_types_new(const OvniTrace *trace);
void ovni_types_free(OvniTypes *types);

/* Finds or adds a task type. Any thread may call it. `label` is the raw text of the trace. */
const OvniTaskType *ovni_types_task_type(OvniTypes *types, OvniModelId model, const char *label);

/* After all shards have ended: warns of task types that share a number. */
void ovni_types_check_numbers(const OvniTypes *types, OvniModelId model, const Location *location);

/* Gives a name and a colour to one value of a channel. */
void ovni_types_label(const OvniTypes *types, const Type *type, int64_t number, const char *name,
                      uint32_t colour);

#endif
