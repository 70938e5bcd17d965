/* The breakdown views. Each physical CPU has one value, which tells what it is doing. The values
 * of all CPUs of all looms are sorted, and row k shows the k-th.
 *
 * The reader owns the OvniBreakdowns. With one loom, its shard draws the rows. With several,
 * each shard logs its changes to a sorter, and the rows are drawn from that at the end. */
#ifndef READ_OVNI_BREAKDOWN_H
#define READ_OVNI_BREAKDOWN_H

#include "read/ovni/interpreter.h"

/* For the main thread. Returns NULL if `types` has no breakdown view. */
OvniBreakdowns *breakdowns_new(OvniTypes *types);

/* For the main thread, before the interpreter runs. */
void breakdowns_attach(OvniBreakdowns *breakdowns, OvniInterpreter *interpreter);

/* For the loom's shard: recomputes the CPU's value. `written` says that the model's subsystem
 * channel has changed. */
void breakdown_update(OvniInterpreter *interpreter, OvniCpu *cpu, OvniModelId model, bool written);

/* For the main thread, after all shards: draws the rows if several looms contribute to them. */
void breakdowns_finish(OvniBreakdowns *breakdowns, Emitter *emitter);
void breakdowns_free(OvniBreakdowns *breakdowns);

#endif
