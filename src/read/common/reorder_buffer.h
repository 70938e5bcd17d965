/* Orders the changes of state tracks that several threads write. A thread that is preempted stamps
 * its record later than those that follow it in the file, so changes wait here, sorted, until many
 * more have come, and only then reach the state machine. */
#ifndef READ_COMMON_REORDER_BUFFER_H
#define READ_COMMON_REORDER_BUFFER_H

#include "model/emitter.h"

typedef struct ReorderBuffer ReorderBuffer;

ReorderBuffer *reorder_buffer_new(Emitter *emitter);

/* Flushes it first. */
void reorder_buffer_free(ReorderBuffer *reorder_buffer);

/* `kind` is RECORD_SET, RECORD_PUSH or RECORD_POP. */
void reorder_buffer_change(ReorderBuffer *reorder_buffer, Track *track, int64_t time,
                           RecordKind kind, ValueId value);

/* Passes on all that is waiting. */
void reorder_buffer_flush(ReorderBuffer *reorder_buffer);

#endif
