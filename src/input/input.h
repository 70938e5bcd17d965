/* One file that a conversion reads: a file on disk, a member of an archive, or the data from a
 * pipe. Its content may be compressed. Read it through a Stream or a Source. The FileTree owns
 * all Inputs, and several threads may read one at once. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include <limits.h>
#include <stdatomic.h>

#include "util/diagnostics.h"

#define INPUT_UNNUMBERED UINT_MAX

typedef struct FileTree FileTree;

typedef struct Input Input;
struct Input {
    char *path; /* of a member: the archive's path, a slash, and the member's name */
    unsigned order;
    uint64_t size; /* as stored */
    const void *format;

    int spool;            /* the temporary file that holds the bytes (borrowed), or -1 */
    int64_t start;        /* the offset of the bytes in `spool`, or else in the archive on disk */
    const Input *archive; /* the archive that it is a member of, or NULL */
    uint64_t extracted;   /* in an outermost archive: bytes extracted, nested ones included */

    uint64_t device, inode; /* of a file on disk, when this process found it; otherwise 0 */
    uint64_t head_hash;     /* of the first INPUT_HEAD_SIZE bytes, once decompressed */
    atomic_bool unverified; /* found by another process, and not yet compared with `head_hash` */

    /* The last Diagnostics that were warned that the file has grown. */
    const Diagnostics *_Atomic growth_reported_to;
};

enum { INPUT_HEAD_SIZE = 4096 };

/* The format that a file's first bytes, once decompressed, belong to; or NULL. */
typedef const void *(*RecogniseFunc)(const uint8_t *head, size_t length);

/* The names that a tracer gives its files. They never decide the format of a file. They show that a
 * file without readable content was part of a trace, and tell a file from its copies.
 *
 * Each is a regular expression for the last components of a path without compression suffix, or
 * NULL. It should not match the names of copies, such as "NAME (1)" or "NAME.bak". */
typedef struct {
    const char *members;    /* files with events; an empty or unrecognised one is damage */
    const char *side_files; /* files that the reader looks up, and reports on, by itself */

    /* The name tells which thread a file belongs to, so equal files with different names are not
     * copies of each other. */
    bool identify;

    /* The reader can skip a destroyed start, and reports that itself. It then also gets the members
     * that are neither empty nor recognised. */
    bool resynchronises;
} FileNames;

/* Fills `buffer`, and returns fewer than `size` bytes only at the end. */
typedef size_t (*ReadFunction)(void *data, void *buffer, size_t size);

/* Orders pointers to Inputs by path, with 9 before 10. */
int input_compare_paths(const void *a, const void *b);

/* The archive on disk or from a pipe that holds `input`, or else `input` itself. */
const Input *input_outermost(const Input *input);

/* Whether `input` was packed into an archive of its own, as X in X.zip. It then has the archive's
 * path, and is treated like a compressed file. */
bool input_is_packed_alone(const Input *input);

uint64_t inputs_size(const GPtrArray *inputs);

/* Returns a descriptor, in which the bytes are at `input->start`, or -1 after a failure. A file is
 * read up to the size that it was found with, so one that has grown since is damage, and one that
 * has shrunk or been replaced is a failure. */
int input_open(const Input *input, Diagnostics *diag);

/* Repeats the checks of input_open() on an open file. Returns false after a failure. */
bool input_check(const Input *input, int fd, Diagnostics *diag);

/* For `head_hash`. */
uint64_t input_hash_head(const uint8_t *head, size_t length);

/* Serializes a list of Inputs on disk, except for their formats. The receiver adds them to
 * `tree`. It may see copies of the sender's files, so it checks their content and not their
 * inodes. */
void inputs_serialize(GPtrArray *inputs, FileTree *tree, Serializer *serializer);

static inline Location input_location(const Input *input, int64_t offset)
{
    return (Location){.path = input->path, .order = input->order, .offset = offset};
}

#endif
