/* The breakdown views. Each physical CPU has one value, which tells what it is doing. The values of
 * all CPUs of all looms are sorted, and row k shows the k-th. */
#ifndef READ_OVNI_BREAKDOWN_H
#define READ_OVNI_BREAKDOWN_H

#include "read/ovni/replay.h"

/* NULL if the catalogue has none. */
Breakdowns *breakdowns_new(Catalogue *catalogue);

/* For the leader, before the replay runs. */
void breakdowns_attach(Breakdowns *breakdowns, Replay *replay);

/* Takes the CPU's values anew. `written` has the bit of each model whose subsystem has changed. */
void breakdowns_review(Replay *replay, Cpu *cpu, unsigned written);

/* For the leader, after all replays. Frees them too. */
void breakdowns_finish(Breakdowns *breakdowns);

#endif
