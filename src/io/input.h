/* Finds the files behind the arguments, and what format each holds. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include "base/report.h"

typedef struct {
    char *path;
    unsigned order;
    uint64_t size; /* as stored */
    int spool;     /* a copy of what came through a pipe, or -1 */
    const void *format;
} Input;

/* The format that a file's first bytes, once decompressed, belong to; or NULL. */
typedef const void *(*Recogniser)(const uint8_t *head, size_t length);

typedef struct {
    Report *report;
    Recogniser recognise;
    const void *forced; /* the format of every file that is named, or NULL */
    const char *tmpdir;
} InputSearch;

/* The Inputs, each once, in the natural order of their paths; NULL after a failure. A file that is
 * named must be a trace, while in a folder the others are passed over. */
GPtrArray *inputs_find(const InputSearch *search, char **arguments);

uint64_t inputs_size(const GPtrArray *inputs);

/* Whether `path` is a regular file that `recognise` takes for a trace. */
bool input_is_trace(const char *path, Recogniser recognise);

static inline Place input_place(const Input *input, int64_t offset)
{
    return (Place){input->path, input->order, offset};
}

#endif
