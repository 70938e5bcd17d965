/* Sorts the state changes of tracks that several traced threads write. If such a thread is
 * preempted while it logs, its record is out of time order in the file. So changes wait here, in
 * a sorted window of fixed size, before they reach the emitter. The buffer borrows the emitter,
 * and belongs to the thread that uses it. */
#ifndef READ_COMMON_REORDER_BUFFER_H
#define READ_COMMON_REORDER_BUFFER_H

#include "model/emitter.h"

typedef struct ReorderBuffer ReorderBuffer;

ReorderBuffer *reorder_buffer_new(Emitter *emitter);

/* Flushes the buffer first. */
void reorder_buffer_free(ReorderBuffer *reorder_buffer);

/* `kind` is RECORD_SET, RECORD_PUSH or RECORD_POP. */
void reorder_buffer_change(ReorderBuffer *reorder_buffer, Track *track, int64_t time,
                           RecordKind kind, ValueId value);

/* Passes all waiting changes to the emitter. */
void reorder_buffer_flush(ReorderBuffer *reorder_buffer);

#endif
