/* Orders the changes of state tracks that several threads write. A thread that is preempted stamps
 * its record later than those that follow it in the file, so changes wait here, sorted, until many
 * more have come, and only then reach the state machine. */
#ifndef MODEL_SETTLER_H
#define MODEL_SETTLER_H

#include "model/machine.h"

typedef struct Settler Settler;

Settler *settler_new(Machine *machine);

/* Flushes it first. */
void settler_free(Settler *settler);

/* `kind` is RECORD_SET, RECORD_PUSH or RECORD_POP. */
void settler_change(Settler *settler, Track *track, int64_t time, RecordKind kind, ValueId value);

/* Passes on all that is waiting. */
void settler_flush(Settler *settler);

#endif
