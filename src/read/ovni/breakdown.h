/* The breakdown views. Each physical CPU has one value, which tells what it is doing. The values of
 * all CPUs of all looms are sorted, and row k shows the k-th. */
#ifndef READ_OVNI_BREAKDOWN_H
#define READ_OVNI_BREAKDOWN_H

#include "read/ovni/replay.h"

/* NULL if the catalogue has none. */
Breakdowns *breakdowns_new(Catalogue *catalogue);

/* For the leader, before the replay runs. */
void breakdowns_attach(Breakdowns *breakdowns, Replay *replay);

/* Takes the CPU's value anew. `written` tells that the model's subsystem has changed. */
void breakdown_review(Replay *replay, Cpu *cpu, ModelId model, bool written);

/* For the leader, after all replays. Frees them too. */
void breakdowns_finish(Breakdowns *breakdowns);

#endif
