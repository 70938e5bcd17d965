/* The encodings of sched_switch's prev_state. Most kernels store the bits that the event's print
 * format lists. Two generations list those bits too, but store something else:
 *
 * - Linux 4.14, until commit 3f5fe9fef5b2, stores the position of the bit, counted from 1.
 * - From that commit until 3054426dc68e in Linux 4.20, every bit is one place too high. Running
 *   is then 1, and an idle kernel thread has the bit that also means preempted.
 *
 * Both commits went into stable and vendor kernels, so the release does not tell the encoding. */
#ifndef READ_FTRACE_TASK_STATE_H
#define READ_FTRACE_TASK_STATE_H

#include "read/ftrace/file.h"

/* The label of the value that has two meanings. */
#define DAT_IDLE_OR_PREEMPTED "I or R+"

/* Makes the labels of prev_state describe the stored values. `id` is that of sched_switch. Only
 * the thread that reads the file may call it. */
void dat_correct_state_labels(DatFile *file, unsigned id);

#endif
