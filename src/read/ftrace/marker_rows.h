/* The rows that markers add under a process: counters, and asynchronous slices. */
#ifndef READ_FTRACE_MARKER_ROWS_H
#define READ_FTRACE_MARKER_ROWS_H

#include "read/ftrace/scene.h"

/* Raw text from a trace, without a NUL. */
typedef struct {
    const char *start;
    size_t length;
} MarkerText;

typedef struct {
    char type; /* atrace's letter */
    int32_t pid;
    MarkerText row, name;
    int64_t number;   /* a slice's cookie, or a counter's value */
    bool is_fraction; /* the value is multiplied by 10 to the power LINUX_DECIMALS */
} Marker;

/* These return whether the marker now shows in full. */
bool linux_marker_count(LinuxScene *scene, int64_t time, const Marker *marker);
bool linux_marker_start(LinuxScene *scene, int64_t time, const Marker *marker);
bool linux_marker_finish(LinuxScene *scene, int64_t time, const Marker *marker);

/* Writes the values that are still held back, and frees the rows' state. */
void linux_marker_rows_finish(LinuxScene *scene);

#endif
