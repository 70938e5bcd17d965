/* The rows that atrace markers add under a process: counters and asynchronous slices. The
 * interpreter owns their state, and only its thread may call these functions. */
#ifndef READ_FTRACE_MARKER_ROWS_H
#define READ_FTRACE_MARKER_ROWS_H

#include "read/ftrace/interpreter.h"

/* Raw text from a trace, without a NUL. */
typedef struct {
    const char *start;
    size_t length;
} LinuxMarkerText;

typedef struct {
    char type; /* atrace's letter */
    int32_t pid;
    LinuxMarkerText row, name;
    int64_t number;   /* a slice's cookie, or a counter's value */
    bool is_fraction; /* the value is multiplied by 10 to the power LINUX_DECIMALS */
} LinuxMarker;

/* These return whether the records now represent the whole marker. */
bool linux_marker_count(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker);
bool linux_marker_start(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker);
bool linux_marker_finish(LinuxInterpreter *interpreter, int64_t time, const LinuxMarker *marker);

/* Writes the values that are still held back, and frees the rows' state. */
void linux_marker_rows_finish(LinuxInterpreter *interpreter);

#endif
