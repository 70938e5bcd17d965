/* The files that a conversion writes. Each is written to a temporary file, and all are renamed
 * when all are complete. Pipes and devices are written directly. Failures go to the diagnostics.
 *
 * An output never replaces an input, another output, or a file that does not match its format's
 * signature.
 *
 * The Outputs own every Output. Several threads may write numbered pieces at once. output_append()
 * takes no lock, so nothing else may write to that Output meanwhile. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "input/file_tree.h"
#include "output/overwrite.h"
#include "parallel/comm.h"
#include "util/path.h"

typedef struct Outputs Outputs;
typedef struct Output Output;

/* Relative paths are taken from `directory`, if it is not NULL. `inputs` may be NULL. */
Outputs *outputs_new(Diagnostics *diag, const char *directory, FileTree *inputs);

/* Abandons what has not been committed. */
void outputs_free(Outputs *outputs);

/* For the conversions of a batch, before anything else: uses this set instead of a private one. The
 * committed outputs are added to it, so later conversions cannot replace them. */
void outputs_set_protected_files(Outputs *outputs, ProtectedFiles *files);

/* Returns a new string: `path`, resolved against the output directory if there is one. */
char *outputs_locate(const Outputs *outputs, const char *path);

/* "-" is standard output, which needs no signature. A name that ends in .gz is compressed. Returns
 * NULL after a failure. */
Output *outputs_open(Outputs *outputs, const char *path, const Signature *signature);

/* Writes a whole file and closes it, so that the descriptor limit does not bound the number of such
 * files. Call it late: from here until the commit, SIGKILL leaves the temporary file behind. */
void outputs_save(Outputs *outputs, const char *path, const Signature *signature,
                  const GString *text);

/* Schedules a directory to be created by the commit. Outputs can be opened in it at once. */
bool outputs_make_directory(Outputs *outputs, const char *path);

/* Schedules a file to be deleted by a successful commit, unless it is an output. `path` is not
 * resolved against the output directory. */
void outputs_delete(Outputs *outputs, const char *path);

/* Renames all temporary files to their targets. On a failure it removes the new files, and
 * restores the replaced ones where the file system allows. */
void outputs_commit(Outputs *outputs);

/* From any thread: removes every temporary file. Nothing can be opened or committed afterwards. */
void outputs_abandon(Outputs *outputs);

/* Writes the piece numbered `ticket`, after waiting for the pieces before it. Every ticket from
 * 0 up must be written, even after a failure, or later ones wait forever. */
void output_write(Output *output, size_t ticket, const GString *text);
/* Writes the beginning of a piece, and empties `text`. output_write() must finish the piece. */
void output_write_part(Output *output, size_t ticket, GString *text);

/* Bounds the memory of an unfinished piece, which long names could make huge: writes and empties
 * `text` if it has grown large. */
static inline void output_drain(Output *output, size_t ticket, GString *text)
{
    if (G_UNLIKELY(text->len >= 16 << 20))
        output_write_part(output, ticket, text);
}

/* Writes a header before the numbered pieces, or a footer after them. */
void output_append(Output *output, const GString *text);

/* Call before opening anything. `transport` may be NULL. Rank 0 owns the files. On other ranks,
 * opening touches no file, and only the numbered pieces are written. */
void outputs_set_transport(Outputs *outputs, const Transport *transport);

/* Whether this process owns the files. Only MPI ranks above 0 do not. */
bool outputs_are_owned(const Outputs *outputs);

/* Whether standard output is a terminal. It is always false under MPI, because launchers attach
 * a pseudo-terminal even when the output is redirected. */
bool outputs_reach_screen(const Outputs *outputs);

/* Parallel writing under MPI. Every process calls outputs_join() once the files with numbered
 * pieces are open, brackets each round with the next two functions, and ends with
 * outputs_part(). These are collective. Each process numbers its own pieces, and within a round
 * the pieces of the processes follow each other in rank order. */
void outputs_join(Outputs *outputs, Comm *comm);
void outputs_begin_round(Outputs *outputs);
void outputs_end_round(Outputs *outputs);
void outputs_part(Outputs *outputs);

/* Collective, after outputs_part(): every process serializes `data` for all the others, so that
 * a writer can merge what it noted while formatting. Does nothing if outputs_join() was not
 * called. */
void outputs_all_gather(Outputs *outputs, SerializeFunc serialize, void *data);

#endif
