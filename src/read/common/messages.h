/* Matches sends with receives, whichever shards they are in.
 *
 * Each shard logs the ends of its messages. When all shards have ended, the ends are sorted by the
 * time at which they were posted. Those with the same key are then matched in FIFO order, as MPI
 * does. Only the ends that wait for a partner are held in memory. */
#ifndef READ_COMMON_MESSAGES_H
#define READ_COMMON_MESSAGES_H

#include "read/common/matcher.h"
#include "read/context.h"

#define NEVER_RESUMED INT64_MIN

/* A send or a receive. A reader that needs more makes this the first member of a larger struct.
 * Ends travel between MPI processes, so that struct must hold no pointers. */
typedef struct {
    MatchKey key;   /* the same at both ends, such as sender, receiver, communicator and tag */
    int64_t posted; /* when the call began; no receive can finish before its send was posted */
    int64_t time;   /* when the send was logged, or the receive finished */
    /* When its process last switched recording on, or NEVER_RESUMED. Partners may be missing from
     * the gap before that, which would otherwise shift every later match. */
    int64_t resumed;
    uint64_t shard; /* set by message_log_add() */
} MessageEnd;

/* A matched message. If an end has no partner, the other end and its container are NULL. */
typedef struct {
    const MessageEnd *send, *receive;
    Container *from, *to;
} Message;

/* The ends that one shard logs. */
typedef struct {
    RunWriter *run_writer;
    uint32_t shard;
    /* Subtracted from the times when the ends of all shards are sorted. It is 0 unless they are
     * recorded times of different clocks. It affects only memory: the better the clocks line up,
     * the fewer ends wait for a partner. */
    int64_t origin;
} MessageLog;

/* `end` is `size` bytes, at most 16,000. `container` may be NULL. */
void message_log_add(MessageLog *log, Endpoint endpoint, const MessageEnd *end, size_t size,
                     const Container *container);

/* Returns the time at which a matched message is drawn as leaving. A send is logged after it is
 * posted, so the message may have arrived before the logged time. Warns at `location` if the
 * message still arrives before it is sent. */
int64_t message_start_time(const ReadContext *context, const Message *message,
                           const Location *location);

/* The driver calls the functions below for Shard.messages. A reader calls them only to match
 * messages in a prescan, as clock_fit.h needs. */

/* A sorter to hold the logs. The caller frees it, and closes each log's RunWriter. */
Sorter *messages_new(const ReadContext *context);
MessageLog messages_add_log(Sorter *messages, size_t shard);

typedef void (*MessageVisitor)(void *data, const Message *message);

/* Collective; `visit` is called in the root process, first for the matched messages and then for
 * the ends that are left. For `one_clock`, see ShardList. */
void messages_match(Sorter *messages, const Schema *schema, bool one_clock, MessageVisitor visit,
                    void *data);

#endif
