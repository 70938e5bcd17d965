/* Turns the MPI events of one rank into the message ends of read/common/messages.h, which are
 * matched by sender, receiver and tag. Each shard has its own log, both in the prescan and
 * afterwards. */
#ifndef READ_STARPU_MESSAGES_H
#define READ_STARPU_MESSAGES_H

#include "read/common/messages.h"
#include "read/starpu/events.h"

/* What links show of a datum. */
typedef struct {
    uint64_t handle;
    const Text *name; /* may be NULL */
    uint64_t x, y;
} StarpuDatumLabel;

/* A send or a receive. The name of the datum follows it, without a NUL. */
typedef struct {
    MessageEnd end;
    int64_t offset; /* in the file */
    int64_t job_before, job_after, numa;
    uint64_t size;
    uint64_t handle, x, y; /* of the datum */
    int32_t priority;
    uint32_t type;
    int64_t name_length; /* -1 if the datum has no name */
} StarpuMessageEnd;

/* An end that is not logged yet, because a record with its NUMA nodes may follow. */
typedef struct {
    StarpuMessageEnd message;
    const Text *name;
    bool waiting;
} StarpuPendingEnd;

typedef struct {
    MessageLog *log;
    /* The owner sets these: */
    int32_t rank;
    int64_t resumed;            /* see MessageEnd */
    const Container *container; /* NULL in the prescan, which logs only the MessageEnds */

    struct {
        int64_t time, tag;
        int32_t target;
    } begun;                     /* the latest send that began */
    StarpuPendingEnd pending[2]; /* by Endpoint */
} StarpuMessageLog;

void starpu_messages_init(StarpuMessageLog *messages, MessageLog *log, int32_t rank);

/* Takes any event, and ignores those that are not about messages. Returns the new end, if the event
 * makes one. The caller may still change it. */
StarpuPendingEnd *starpu_messages_add(StarpuMessageLog *messages, const StarpuEventFormats *formats,
                                      const FxtCursor *cursor, int64_t time);

/* Logs the ends that are pending. Call it after the last event. */
void starpu_messages_flush(StarpuMessageLog *messages);

static inline int32_t starpu_message_source(const StarpuMessageEnd *message)
{
    return (int32_t)(uint32_t)(message->end.key.a >> 32);
}

static inline int32_t starpu_message_target(const StarpuMessageEnd *message)
{
    return (int32_t)(uint32_t)message->end.key.a;
}

static inline int64_t starpu_message_tag(const StarpuMessageEnd *message)
{
    return (int64_t)message->end.key.b;
}

#endif
