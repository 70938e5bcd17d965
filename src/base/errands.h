/* Work that a thread will soon need done, such as reading its next block. An idle thread of the
 * crew does it early; if there is none, the owner does it when the time comes. */
#ifndef BASE_ERRANDS_H
#define BASE_ERRANDS_H

#include <glib.h>

#include "base/crew.h"

typedef struct Errands Errands;

typedef struct {
    void (*run)(void *data);
    void *data;
    enum { ERRAND_DONE, ERRAND_QUEUED, ERRAND_RUNNING } state;
    GList link;
} Errand;

Errands *errands_new(Crew *crew);

/* Waits for the helpers. An errand that none takes is never run. */
void errands_free(Errands *errands);

/* `errand` must be done, as a new one is. Returns whether a thread was idle. */
bool errands_add(Errands *errands, Errand *errand);

/* Returns when it is done. Rather than wait for a helper, does the work of one. */
void errands_await(Errands *errands, Errand *errand);

#endif
