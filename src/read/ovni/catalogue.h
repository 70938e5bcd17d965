/* An ovni trace in the terms of the schema. It is shown in two ways, either of which may be off:
 *
 * - As channels, with the types, values and rows that ovniemu gives Paraver.
 * - As a timeline, where all the subsystems and tasks of a thread are one stack of states. */
#ifndef READ_OVNI_CATALOGUE_H
#define READ_OVNI_CATALOGUE_H

#include "read/ovni/system.h"
#include "util/map.h"

/* How something is drawn on a thread's row and on that of its CPU, where 0 keeps what it covers. */
typedef struct {
    ValueId thread, cpu;
} Look;

typedef struct {
    uint32_t number; /* a hash of the label, and so the same in all processes */
    Look look;
} TaskType;

typedef struct {
    unsigned when; /* 0 if channels are off */
    unsigned flags;
    const Type *on_thread, *on_cpu;
    const Type *drawn; /* of a mark or a counter, if the timeline is on */
    const Mark *mark;
} Shown;

typedef struct {
    const Type *row, *channel, *state; /* `row` is NULL if there is no such view */
    Map states;                        /* the ValueId of each number */
} BreakdownTypes;

typedef struct {
    const System *system;
    Schema *schema;
    bool channels, timeline;
    Container *root;
    const Type *loom_type, *process_type, *thread_type, *cpu_type;
    const Type *thread_states, *cpu_states, *unknown_events, *flushes;

    Shown *shown; /* by channel */
    unsigned channel_count, first_counter;
    unsigned mark_channels[MARK_TYPES];
    GArray
        *in_use; /* the channels of the models that are on, and whose rows depend on the thread */

    Look rules[RULES_MAX], states[THREAD_STATES], paused_task;
    Look lost;             /* only if a stream is damaged */
    ValueId runtime, idle; /* of a CPU */
    ValueId flushing;      /* on the track of `flushes` */
    BreakdownTypes breakdowns[TASK_MODELS];

    pthread_mutex_t mutex;
    GHashTable *task_types[TASK_MODELS]; /* by label */
} Catalogue;

Catalogue *catalogue_new(const System *system);
void catalogue_free(Catalogue *catalogue);

/* From any thread. `label` is as the trace has it. */
const TaskType *catalogue_task_type(Catalogue *catalogue, ModelId model, const char *label);

/* Once all looms are replayed: warns of task types that share a number. */
void catalogue_check_numbers(const Catalogue *catalogue, ModelId model, const Location *location);

/* Names a number of a channel's type. */
void catalogue_label(const Catalogue *catalogue, const Type *type, int64_t number, const char *name,
                     uint32_t colour);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalogue, catalogue_free)

#endif
