/* The files that a conversion writes. Each grows under a temporary name beside its own, and all
 * take their names together at the end. Pipes and devices are written directly. Failures go to the
 * report. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "io/input.h"

typedef struct Outputs Outputs;
typedef struct Output Output;

/* Relative paths are taken from `folder`, if not NULL. A file that `recognise` takes for a trace is
 * never replaced. */
Outputs *outputs_new(Report *report, const char *folder, Recogniser recognise);

/* Abandons what has not been committed. */
void outputs_free(Outputs *outputs);

/* "-" is standard output, and a name that ends in .gz is compressed. NULL after a failure. */
Output *outputs_open(Outputs *outputs, const char *path);

/* Makes a folder for outputs, which is removed again if they are abandoned. */
bool outputs_make_folder(Outputs *outputs, const char *path);

void outputs_commit(Outputs *outputs);

/* From any thread: removes every temporary file. Nothing can be opened or committed afterwards. */
void outputs_abandon(Outputs *outputs);

/* Writes the piece numbered `ticket`, waiting for those before it. Every ticket from 0 must come,
 * even after a failure. */
void output_write(Output *output, size_t ticket, const GString *text);

/* Writes what comes before or after the numbered pieces. */
void output_append(Output *output, const GString *text);

/* Whether `path` ends in `suffix`, in either case. */
bool path_has_suffix(const char *path, const char *suffix);

/* Whether `path` names a descriptor of this process rather than a file. */
bool path_is_descriptor(const char *path);

#endif
