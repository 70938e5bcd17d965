/* Pairs entry events with their exits, for interrupts, system calls and kernel functions.
 *
 * A trace.dat does not say which events were enabled or filtered, and some entries never get an
 * exit. So an entry is held back until its outcome is known. With an exit it becomes a state, and
 * without one a point event. The spans nested in a held entry are held back with it, because a
 * track takes its changes in time order.
 *
 * A LinuxThread or LinuxCpu owns its LinuxSpans, which only the interpreter's thread may use. */
#ifndef READ_FTRACE_SPANS_H
#define READ_FTRACE_SPANS_H

#include "read/ftrace/handlers.h"

typedef struct {
    LinuxEvent entry; /* its data points to `bytes` */
    uint8_t *bytes;
    size_t capacity;
    int64_t key; /* chosen by the caller, to recognise the exit */
    ValueId value;
    size_t change; /* the index of its push among the held changes, unless it is confirmed */
} LinuxSpan;

typedef struct {
    int64_t time;
    ValueId value;
    RecordKind kind; /* RECORD_PUSH, RECORD_POP, or RECORD_NONE if withdrawn */
} LinuxChange;

/* The open spans of one track. */
struct LinuxSpans {
    Track *track;
    LinuxThread *thread; /* that owns the track; NULL for a CPU's track */
    LinuxSpan *open;     /* outermost first */
    size_t depth, capacity;
    size_t confirmed; /* how many of the outermost are already on the track */
    LinuxChange *changes;
    size_t change_count, change_capacity;
};

LinuxSpans *linux_spans_new(Track *track, LinuxThread *thread);
void linux_spans_free(LinuxSpans *spans);

void linux_span_open(LinuxInterpreter *interpreter, LinuxSpans *spans, const LinuxEvent *entry,
                     int64_t key, ValueId value);

/* Ends the innermost span at `time`, as a state. */
void linux_span_close(LinuxInterpreter *interpreter, LinuxSpans *spans, int64_t time);

/* Gives up on the exit of the span at `index`, whose entry becomes a point event. A confirmed span
 * must be the innermost. It stays a state, and ends where the last span nested in it ended. */
void linux_span_abandon(LinuxInterpreter *interpreter, LinuxSpans *spans, size_t index);

/* Puts all open spans on the track, for when it is known that they are still running. */
void linux_spans_confirm(LinuxInterpreter *interpreter, LinuxSpans *spans);

/* NULL if no span is open. `spans` may be NULL. */
static inline LinuxSpan *linux_innermost(const LinuxSpans *spans)
{
    return spans && spans->depth > 0 ? &spans->open[spans->depth - 1] : NULL;
}

#endif
