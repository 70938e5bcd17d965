/* An end is stored as a RECORD_ENDPOINT, whose flag is set for a receive and whose data is the
 * reader's struct. */
#include "read/common/messages.h"

/* The ends come from all over memory, so each is prefetched this many steps early. */
enum { PREFETCH_DISTANCE = 8, CACHE_LINE = 64, PREFETCH_BYTES = 4 * CACHE_LINE };

typedef struct {
    Matcher *waiting; /* of whole records */
    const Schema *schema;
    bool one_clock;
    MessageVisitor visit;
    void *data;
} MessageMatching;

Sorter *messages_new(const ReadContext *context)
{
    Sorter *messages = sorter_new(context->thread_pool, context->store, context->diag);
    sorter_share(messages, context->scheduler.comm);
    return messages;
}

MessageLog messages_add_log(Sorter *messages, size_t shard)
{
    return (MessageLog){.run_writer = sorter_add_run_writer(messages), .shard = (uint32_t)shard};
}

void message_log_add(MessageLog *log, Endpoint endpoint, const MessageEnd *end, size_t size,
                     const Container *container)
{
    Record *record = run_writer_reserve(log->run_writer, record_words(size));
    record_init(record, record_words(size), end->posted - log->origin, RECORD_ENDPOINT,
                endpoint == ENDPOINT_END, 0, container ? container->id + 1 : 0, 0);
    ((MessageEnd *)memcpy(record->data, end, size))->shard = log->shard;
}

static const MessageEnd *end_of(const Record *record)
{
    return record ? (const MessageEnd *)record->data : NULL;
}

static Container *container_of(const MessageMatching *matching, const Record *record)
{
    return record && record->value ? matching->schema->containers->pdata[record->value - 1] : NULL;
}

static void visit_pair(const MessageMatching *matching, const Record *send, const Record *receive)
{
    matching->visit(matching->data, &(Message){.send = end_of(send),
                                               .receive = end_of(receive),
                                               .from = container_of(matching, send),
                                               .to = container_of(matching, receive)});
}

static void visit_unmatched(void *matching, Endpoint endpoint, const void *record)
{
    visit_pair(matching, endpoint == ENDPOINT_START ? record : NULL,
               endpoint == ENDPOINT_END ? record : NULL);
}

static void match_send(MessageMatching *matching, const Record *send)
{
    const MessageEnd *end = end_of(send);
    bool after_gap = matching->one_clock && end->resumed != NEVER_RESUMED;
    for (const Record *receive;
         (receive = matcher_take(matching->waiting, end->key, ENDPOINT_END));) {
        /* After a gap, an earlier receive belongs to a send that was not recorded. */
        if (!after_gap || end_of(receive)->time >= end->posted) {
            visit_pair(matching, send, receive);
            return;
        }
        visit_pair(matching, NULL, receive);
    }
    matcher_put(matching->waiting, end->key, ENDPOINT_START, send, record_size(send));
}

static void match_receive(MessageMatching *matching, const Record *receive)
{
    const MessageEnd *end = end_of(receive);
    const Record *send = matcher_take(matching->waiting, end->key, ENDPOINT_START);
    if (!send) {
        matcher_put(matching->waiting, end->key, ENDPOINT_END, receive, record_size(receive));
        return;
    }
    /* A send from before the receiver resumed recording has probably arrived unrecorded, if there
     * is a later send to take its place. */
    for (const Record *later; matching->one_clock && end_of(send)->time < end->resumed &&
                              (later = matcher_take(matching->waiting, end->key, ENDPOINT_START));
         send = later)
        visit_pair(matching, send, NULL);
    visit_pair(matching, send, receive);
}

static void match_batch(void *data, SortedBatch *batch)
{
    MessageMatching *matching = data;
    for (size_t i = 0; i < batch->count; i++) {
        size_t far = i + (size_t)2 * PREFETCH_DISTANCE;
        if (far < batch->count) {
            for (size_t at = 0; at < PREFETCH_BYTES; at += CACHE_LINE)
                __builtin_prefetch((const char *)batch->records[far] + at);
            matcher_prefetch(matching->waiting, end_of(batch->records[i + PREFETCH_DISTANCE])->key);
        }
        if (batch->records[i]->flag)
            match_receive(matching, batch->records[i]);
        else
            match_send(matching, batch->records[i]);
    }
}

void messages_match(Sorter *messages, const Schema *schema, bool one_clock, MessageVisitor visit,
                    void *data)
{
    g_autoptr(Matcher) waiting = matcher_new();
    MessageMatching matching = {
        .waiting = waiting, .schema = schema, .one_clock = one_clock, .visit = visit, .data = data};
    sorter_finish(messages);
    sorter_read(messages, BATCHES_SERIAL | BATCHES_LAST, match_batch, &matching);
    matcher_each(waiting, visit_unmatched, &matching);
}

int64_t message_start_time(const ReadContext *context, const Message *message,
                           const Location *location)
{
    const MessageEnd *send = message->send;
    int64_t arrival = message->receive->time;
    if (arrival >= send->time)
        return send->time;
    if (context->options->clock != T2P_CLOCK_AUTO) {
        diag_add(context->diag, DIAG_WARNING, location,
                 "a message arrives before it is sent; --clock auto corrects this");
        return send->time;
    }
    if (arrival < send->posted)
        diag_add(context->diag, DIAG_WARNING, location,
                 "no setting of the clocks lets this message arrive after it is sent; it is "
                 "shown as sent on arrival");
    return MIN(send->posted, arrival);
}
