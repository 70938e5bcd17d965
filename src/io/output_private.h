/* What output.c, which opens and fills the files, shares with commit.c, which names them, and
 * with joint.c. */
#ifndef IO_OUTPUT_PRIVATE_H
#define IO_OUTPUT_PRIVATE_H

#include "base/lock.h"
#include "io/draft.h"
#include "io/output.h"

struct Output {
    Outputs *outputs;
    char *path;   /* as shown in messages */
    char *target; /* the file that it names, past any links */
    bool direct;  /* a pipe or a device, of whose draft only the descriptor is used */
    bool compressed;
    Draft draft;
    GArray *parked; /* its pieces in the shared file, until the draft is created; else NULL */
    size_t parked_size;
    Turnstile turnstile;
    /* While the outputs are joined: */
    GString *batch;  /* this process's pieces of this round */
    GString *placed; /* those of the last, until they are written at `offset` */
    int64_t offset;
    bool announced; /* all know the draft */
    void *joint;    /* the network's handle of it, or NULL */
};

struct Outputs {
    pthread_mutex_t mutex;
    Report *report;
    const char *folder;
    Recogniser recognise;
    GPtrArray *files;
    GHashTable *targets;
    GPtrArray *folders; /* to make when committing, resolved */
    int parking;        /* the shared file, or -1 */
    int64_t parking_size;
    bool launched, following; /* by a network; on a process after its first */
    Team *team;               /* once joined */
};

void output_fail(const Output *output, int code);

/* With the mutex held: creates the draft of a parked output, and moves its pieces there. */
bool output_unpark(Output *output);

#endif
