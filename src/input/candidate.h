/* What input discovery knows about one file. This is private to discovery.c, which finds the
 * files, copies.c, which detects duplicates, and strays.c, which judges the files that are not
 * traces. */
#ifndef INPUT_CANDIDATE_H
#define INPUT_CANDIDATE_H

#include "input/input.h"

typedef enum {
    SEEMS_EMPTY,
    SEEMS_BROKEN_LINK,
    SEEMS_ZEROS, /* its head is all zeros */
    SEEMS_TEXT,
    SEEMS_BINARY
} Appearance;

enum { CANDIDATE_PREFIX_SIZE = 128 };

typedef struct Candidate Candidate;
struct Candidate {
    Input *input;
    bool named; /* it is an argument, and was not found in a directory or an archive */
    Appearance appearance;
    bool compressed;
    const char *damage; /* of the compression, if it shows within the head */

    size_t head_length; /* less than INPUT_HEAD_SIZE only if that is the whole content */
    uint8_t prefix[CANDIDATE_PREFIX_SIZE];

    /* These strings are interned, so equal ones have equal addresses. */
    const char *plain_path; /* absolute, without compression suffixes */
    const char *directory;  /* absolute */
    const char *shape;      /* the plain path, with 0 in place of each number */
    const char *own_name;   /* the end of the plain path that a format's FileNames match, or NULL */

    const void *name_format; /* the format of those FileNames */
    bool is_side_file, name_identifies, resynchronises;

    uint64_t directory_size;   /* the sum of the sizes of the traces in its directory */
    const Candidate *original; /* the file that it is a copy of, or NULL */
};

/* Sets `original` on each trace whose content equals another's, or is a prefix of it: compressed
 * copies, backups, links and interrupted downloads. Of equal files, the one that looks most like
 * the original is not marked. This reorders the array. */
void candidates_mark_copies(GPtrArray *traces, Diagnostics *diag);

/* Reports the strays, which are the files that are not traces, if they were named as arguments
 * or are damaged members of a trace. `archives` are the archives that hold a trace. A damaged
 * member that its reader can salvage is added to `traces` instead. */
void candidates_report_strays(const GPtrArray *strays, GPtrArray *traces, const GPtrArray *archives,
                              Diagnostics *diag);

#endif
