/* libfxt's buffer flushes, during which the thread that filled the buffer stands still. Each
 * process that flushed gets a row that shows them. Each shard has its own log. */
#ifndef READ_FXT_FLUSHES_H
#define READ_FXT_FLUSHES_H

#include "read/fxt/cursor.h"
#include "read/reader.h"

/* The flushes of one file. Set the first three members; the others start as zeros. */
typedef struct {
    const FxtFile *file;
    Stalls *stalls;     /* where they are counted */
    Container *process; /* NULL to count flushes without showing them */
    Track *track;
    bool started;
    int64_t start, previous_end;
} FxtFlushLog;

/* For a record with the code FXT_FLUSH_START or FXT_FLUSH_STOP. */
void flush_log_add(FxtFlushLog *log, Emitter *emitter, const FxtEvent *event);

/* Reports the flushes of all FxtFiles, once they are read. */
void flushes_report(const GPtrArray *files, const ReadFinish *finish, const char *advice,
                    Diagnostics *diag);

#endif
