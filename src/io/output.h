/* The files that a conversion writes. They grow out of sight, and all take their names together at
 * the end. Pipes and devices are written directly. Failures go to the report. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "base/team.h"
#include "io/input.h"
#include "io/path.h"

typedef struct Outputs Outputs;
typedef struct Output Output;

/* Relative paths are taken from `folder`, if not NULL. A file that `recognise` takes for a trace is
 * never replaced, nor is any other that is not text. */
Outputs *outputs_new(Report *report, const char *folder, Recogniser recognise);

/* Abandons what has not been committed. */
void outputs_free(Outputs *outputs);

/* "-" is standard output, and a name that ends in .gz is compressed. NULL after a failure. Small
 * files need no descriptor, so there can be thousands. */
Output *outputs_open(Outputs *outputs, const char *path);

/* Has a folder made when the outputs are committed. They can be opened in it at once. */
bool outputs_make_folder(Outputs *outputs, const char *path);

/* Fails if an output would replace `path`, a text file that a reader needs beside its Inputs. */
void outputs_spare(Outputs *outputs, const char *path);

void outputs_commit(Outputs *outputs);

/* From any thread: removes every temporary file. Nothing can be opened or committed afterwards. */
void outputs_abandon(Outputs *outputs);

/* Writes the piece numbered `ticket`, waiting for those before it. Every ticket from 0 must come,
 * even after a failure. */
void output_write(Output *output, size_t ticket, const GString *text);
void output_write_part(Output *output, size_t ticket, GString *text);

/* For a piece in the making, which long names could make huge: writes and empties `text` if it has
 * grown large. */
static inline void output_drain(Output *output, size_t ticket, GString *text)
{
    if (G_UNLIKELY(text->len >= 16 << 20))
        output_write_part(output, ticket, text);
}

/* Writes what comes before or after the numbered pieces. */
void output_append(Output *output, const GString *text);

/* Call first. `network` may be NULL. On its processes after the first, what is opened stands for
 * the first's output and touches no file; only the numbered pieces count. */
void outputs_set_network(Outputs *outputs, const Network *network);

/* Whether standard output shows on a screen. Launchers make it a terminal, wherever it leads. */
bool outputs_reach_screen(const Outputs *outputs);

/* For a whole team, once all files are open. Between joining and parting, each process numbers its
 * own pieces. Those of one round follow each other in the order of ranks. */
void outputs_join(Outputs *outputs, Team *team);
void outputs_begin_round(Outputs *outputs);
void outputs_end_round(Outputs *outputs);
void outputs_part(Outputs *outputs);

#endif
