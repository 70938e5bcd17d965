/* StarPU's events: their names, their words and their handlers, in each version. The codes are the
 * same in all versions, but the words move. A StarpuEventFormats is plain data, and any thread may
 * read it once it is initialised. */
#ifndef READ_STARPU_EVENTS_H
#define READ_STARPU_EVENTS_H

#include "read/fxt/codes.h"
#include "read/starpu/layouts.h"

/* The event codes that are needed outside the table in events.c. */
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

enum { ABSENT = FXT_WORDS_MAX + 1 }; /* the index of a word that this version lacks */

typedef struct StarpuInterpreter StarpuInterpreter;

typedef struct {
    FxtMeaning meaning;
    void (*handle)(StarpuInterpreter *interpreter); /* NULL if the event shows nothing */
    uint8_t state;       /* a StarpuState, for the handlers that serve several events */
    uint8_t type;        /* a StarpuTypeId, likewise */
    uint8_t tid, string; /* the indexes of these words */
} StarpuEventDef;

typedef struct {
    uint8_t peer, tag, job_before, job_after, handle, type, size, priority;
} StarpuMessageWords;

typedef struct {
    StarpuRevision revision;
    StarpuEventDef events[CODE_COUNT];
    /* The indexes of the other words that move: */
    uint8_t start_has_name, start_no_body, end_no_body;
    uint8_t name_excluded, name_has_name;
    uint8_t data_max_size, data_home, data_parent;
    uint8_t barrier_time;
    StarpuMessageWords send, receive;
} StarpuEventFormats;

void starpu_formats_init(StarpuEventFormats *formats, const StarpuLayouts *layouts);

/* NULL for a code that is not StarPU's. */
static inline const StarpuEventDef *starpu_event_def(const StarpuEventFormats *formats,
                                                     uint32_t code)
{
    uint32_t index = code - CODE_FIRST;
    return index < CODE_COUNT && formats->events[index].meaning.name ? &formats->events[index]
                                                                     : NULL;
}

/* For an FxtProducer. */
const FxtMeaning *starpu_event_meaning(const void *formats, const FxtEvent *event);

#endif
