/* The types, states and events that show a S.Ha.R.K. recording. The schema owns them. A SharkTypes
 * caches them on first use, so only one thread may use it. */
#ifndef READ_SHARK_TYPES_H
#define READ_SHARK_TYPES_H

#include "model/schema.h"
#include "read/shark/record.h"

typedef enum {
    SHARK_UNKNOWN, /* or ended */
    SHARK_RUNNING,
    SHARK_READY,
    SHARK_WAITING,
    SHARK_SUSPENDED,
    SHARK_ON_MUTEX,
    SHARK_ON_SEMAPHORE,
    /* These are only emitted, as variants of running and ready: */
    SHARK_IDLING,
    SHARK_RUNNING_LATE,
    SHARK_READY_LATE,
    SHARK_UNSURE,
    SHARK_UNSURE_LATE,
    SHARK_STATE_COUNT
} SharkState;

/* The types of point events. */
typedef enum { GROUP_JOB, GROUP_SYNC, GROUP_USER, GROUP_CPU, GROUP_COUNT } SharkGroup;

enum { SHARK_IRQS = 16 };

/* The point event that shows the records of one code. */
typedef struct {
    ValueId value;
    SharkGroup group;
    const Layout *layout; /* or NULL; its fields are par1 and par2, or par2 alone */
} SharkEvent;

typedef struct {
    Schema *schema;
    const Type *system, *cpu, *task, *cpu_state, *task_state;
    const Type *groups[GROUP_COUNT];
    const Layout *layouts[8];
    ValueId states[SHARK_STATE_COUNT];
    ValueId timer, irqs[SHARK_IRQS + 1];
    SharkEvent events[2][SHARK_CODES]; /* on the CPU's row, and on a task's */
} SharkTypes;

void shark_types_init(SharkTypes *types, Schema *schema);

/* The states of the CPU. */
ValueId shark_irq_value(SharkTypes *types, unsigned irq);
ValueId shark_task_value(const SharkTypes *types, const char *name, uint32_t number, bool idle);

void shark_define_event(SharkTypes *types, uint8_t code, bool on_task);

static inline const SharkEvent *shark_event(SharkTypes *types, uint8_t code, bool on_task)
{
    if (G_UNLIKELY(!types->events[on_task][code].value))
        shark_define_event(types, code, on_task);
    return &types->events[on_task][code];
}

#endif
