/* MPI messages: each rank logs its halves, and they are paired by sender, receiver and tag. */
#ifndef READ_STARPU_MESSAGES_H
#define READ_STARPU_MESSAGES_H

#include "read/common/matcher.h"
#include "read/starpu/events.h"
#include "sort/sorter.h"
#include "util/text.h"

enum { NO_JOB = -1, NO_NUMA = -1 };

/* What links show of a datum. */
typedef struct {
    uint64_t handle;
    const Text *name; /* may be NULL */
    uint64_t x, y;
} DatumLabel;

/* A send or a receive. */
typedef struct {
    int64_t time;    /* when the send was posted, or the receive finished */
    int64_t began;   /* when the call that posted a send began, which no receive can precede */
    int64_t resumed; /* when its rank last switched recording on, or INT64_MIN */
    int64_t tag;
    int32_t source, target;
    uint32_t shard;
    uint32_t type;
    /* A brief one, which is enough to pair it, lacks these: */
    int64_t offset; /* in the file */
    int64_t job_before, job_after, numa;
    uint64_t size;
    DatumLabel datum;
    int64_t priority; /* wide, since compilers are slow to clear a struct with padding */
} Message;

enum { MESSAGE_WHOLE = sizeof(Message), MESSAGE_BRIEF = offsetof(Message, offset) };

typedef struct {
    RunWriter *run_writer;
    size_t size; /* of what it keeps of each half: one of the above */
    uint32_t shard;
    int32_t rank;   /* for the owner to set */
    int64_t origin; /* taken from times to order the halves of all ranks */
    int64_t resumed;
    struct Begun {
        int64_t time, tag;
        int32_t target;
    } begun;           /* the latest send that began */
    Message latest[2]; /* by Endpoint: not yet in the lane, because its NUMA nodes may follow */
    bool pending[2];
} MessageLog;

void message_log_init(MessageLog *log, RunWriter *run_writer, size_t size, uint32_t shard,
                      int64_t origin);
void message_log_close(MessageLog *log);

/* Takes any of the events that tell of messages. Returns the new half, if it makes one. */
Message *message_log_add(MessageLog *log, const Dialect *dialect, const FxtCursor *cursor,
                         int64_t time);

/* `send` or `receive` is NULL for a half that has no partner. */
typedef void (*MessageVisitor)(void *data, const Message *send, const Message *receive);

/* `size` is that of the logs. `one_clock` says that the times of different ranks can be compared
 * exactly. */
void messages_pair(Sorter *endpoints, size_t size, bool one_clock, MessageVisitor visit,
                   void *data);

const char *message_type_name(uint32_t type);

#endif
