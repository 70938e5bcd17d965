/* StarPU's events: their names, their words and what they do, in each version. The codes are the
 * same in all versions, but words move. */
#ifndef READ_STARPU_EVENTS_H
#define READ_STARPU_EVENTS_H

#include "read/fxt/codes.h"
#include "read/starpu/layouts.h"

/* Those needed outside the table. */
enum {
    CODE_FIRST = 0x5100,
    CODE_WORKER_INIT_START = 0x5100,
    CODE_BODY_START = 0x5102,
    CODE_BODY_END = 0x5103,
    CODE_TASK_SUBMIT = 0x511a,
    CODE_NEW_MEMORY_NODE = 0x5122,
    CODE_ALLOCATE_START = 0x5127,
    CODE_TASK_NAME = 0x512b,
    CODE_COPY_START = 0x5133,
    CODE_FREE_START = 0x5156,
    CODE_DATA_REGISTER = 0x517c,
    CODE_1_2_DATA_INVALIDATE = 0x517d,
    CODE_MPI_START = 0x5201,
    CODE_MPI_BARRIER = 0x5203,
    CODE_SEND_BEGIN = 0x5204,
    CODE_SEND = 0x5205,
    CODE_MPI_WAIT_BEGIN = 0x5212,
    CODE_RECEIVE_NUMA = 0x5219,
    CODE_RECEIVE = 0x521b,
    CODE_SEND_NUMA = 0x5221,
    CODE_COUNT = 0x5224 - CODE_FIRST
};

enum { ABSENT = FXT_WORDS_MAX + 1 }; /* the place of a word that this version lacks */

typedef struct Rank Rank;

typedef struct {
    FxtMeaning meaning;
    void (*handle)(Rank *rank); /* NULL if the event shows nothing */
    uint8_t state;              /* a State, for the handlers that serve several events */
    uint8_t type;               /* a TypeId, likewise */
    uint8_t tid, string;        /* the places of these words */
} EventDef;

typedef struct {
    uint8_t peer, tag, job_before, job_after, handle, type, size, priority;
} MessageWords;

typedef struct {
    Revision revision;
    EventDef events[CODE_COUNT];
    /* The places of the other words that move: */
    uint8_t start_has_name, start_no_body, end_no_body;
    uint8_t name_excluded, name_has_name;
    uint8_t data_max_size, data_home, data_parent;
    uint8_t barrier_time;
    MessageWords send, receive;
} Dialect;

void dialect_init(Dialect *dialect, const Layouts *layouts);

/* NULL for a code that is not StarPU's. */
static inline const EventDef *dialect_event(const Dialect *dialect, uint32_t code)
{
    uint32_t index = code - CODE_FIRST;
    return index < CODE_COUNT && dialect->events[index].meaning.name ? &dialect->events[index]
                                                                     : NULL;
}

/* For an FxtProducer. */
const FxtMeaning *dialect_meaning(const void *dialect, const FxtEvent *event);

#endif
