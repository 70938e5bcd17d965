/* The files behind the arguments, and what format each holds. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include <stdatomic.h>

#include "base/report.h"

typedef struct {
    char *path;
    unsigned order;
    uint64_t size; /* as stored */
    int spool;     /* a copy of what came through a pipe, or -1 */
    const void *format;
    uint64_t inode;             /* when it was found; if 0, changes to the file go unnoticed */
    const Report *_Atomic told; /* the last to be told that it has grown */
} Input;

/* The format that a file's first bytes, once decompressed, belong to; or NULL. */
typedef const void *(*Recogniser)(const uint8_t *head, size_t length);

typedef struct {
    Report *report;
    Recogniser recognise;
    const void *forced; /* the format of every file that is named, or NULL */
    const char *tmpdir;
} InputSearch;

/* The Inputs, each once, in the natural order of their paths; NULL after a failure. Other files are
 * passed over in a folder. If they are named, text is left out and the rest is refused. */
GPtrArray *inputs_find(const InputSearch *search, char **arguments);

/* An empty list, which frees the Inputs that are added. */
GPtrArray *inputs_new(void);

uint64_t inputs_size(const GPtrArray *inputs);

/* Opens the file, or gives -1 after a failure. It is read up to the size that it was found with, so
 * one that has grown since is damage, and one that has shrunk or been replaced is a failure. */
int input_open(const Input *input, Report *report);

/* Checks an open file again in that way. */
bool input_check(const Input *input, int fd, Report *report);

typedef enum {
    CONTENT_NONE, /* nothing to look at */
    CONTENT_TRACE,
    CONTENT_TEXT,
    CONTENT_BINARY,
    CONTENT_UNREADABLE
} Content;

/* Looks at the start of the file, and sets the format of a trace. */
Content input_recognise(Input *input, Recogniser recognise, Report *report);

/* The same for any path, and without a report. */
Content input_content(const char *path, Recogniser recognise);

static inline Place input_place(const Input *input, int64_t offset)
{
    return (Place){input->path, input->order, offset};
}

#endif
