/* The types, states and events that show a S.Ha.R.K. recording. */
#ifndef READ_SHARK_VOCABULARY_H
#define READ_SHARK_VOCABULARY_H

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
    /* Only ways to show a task that runs or is ready: */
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

/* How the records of one code are shown. */
typedef struct {
    ValueId value;
    SharkGroup group;
    const Layout *layout; /* or NULL. It has par1 and par2, or if only one field, par2 */
} SharkMark;

typedef struct {
    Schema *schema;
    const Type *system, *cpu, *task, *cpu_state, *task_state;
    const Type *groups[GROUP_COUNT];
    const Layout *layouts[8];
    ValueId states[SHARK_STATE_COUNT];
    ValueId timer, irqs[SHARK_IRQS + 1];
    SharkMark marks[2][SHARK_CODES]; /* on the CPU's row, and on a task's */
} SharkVocabulary;

void shark_vocabulary_init(SharkVocabulary *vocabulary, Schema *schema);

/* The states of the CPU. */
ValueId shark_irq_value(SharkVocabulary *vocabulary, unsigned irq);
ValueId shark_task_value(const SharkVocabulary *vocabulary, const char *name, uint32_t number,
                         bool idle);

void shark_define_mark(SharkVocabulary *vocabulary, uint8_t code, bool on_task);

static inline const SharkMark *shark_mark(SharkVocabulary *vocabulary, uint8_t code, bool on_task)
{
    if (G_UNLIKELY(!vocabulary->marks[on_task][code].value))
        shark_define_mark(vocabulary, code, on_task);
    return &vocabulary->marks[on_task][code];
}

#endif
