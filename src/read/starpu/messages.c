#include "read/starpu/messages.h"

/* Halves come from all over memory, so each is fetched this many turns early. */
enum { AHEAD = 8, CACHE_LINE = 64 };

typedef struct {
    Matcher *matcher;
    size_t size;
    bool one_clock;
    MessageVisitor visit;
    void *data;
} MessageMatcher;

void message_log_init(MessageLog *log, RunWriter *run_writer, size_t size, uint32_t shard,
                      int64_t origin)
{
    *log = (MessageLog){.run_writer = run_writer,
                        .size = size,
                        .shard = shard,
                        .rank = 0,
                        .origin = origin,
                        .resumed = INT64_MIN,
                        .begun.target = -1};
}

static void message_log_flush(MessageLog *log, Endpoint endpoint)
{
    if (!log->pending[endpoint])
        return;
    const Message *message = &log->latest[endpoint];
    Record *record = run_writer_append(log->run_writer, record_words(log->size),
                                       message->began - log->origin, RECORD_RAW, 0, endpoint, 0);
    memcpy(record->data, message, log->size);
    log->pending[endpoint] = false;
}

void message_log_close(MessageLog *log)
{
    message_log_flush(log, ENDPOINT_START);
    message_log_flush(log, ENDPOINT_END);
    run_writer_close(log->run_writer);
}

static int64_t job_at(const FxtEvent *event, unsigned place)
{
    return place == ABSENT ? NO_JOB : fxt_long(event, place);
}

static Message *message_log_add_endpoint(MessageLog *log, Endpoint endpoint,
                                         const MessageWords *words, const FxtCursor *cursor,
                                         int64_t time)
{
    const FxtEvent *event = &cursor->event;
    int32_t peer = fxt_int(event, words->peer);
    message_log_flush(log, endpoint);
    log->pending[endpoint] = true;
    Message *message = &log->latest[endpoint];
    *message = (Message){
        .time = time,
        .began = time,
        .resumed = log->resumed,
        .offset = cursor->location.offset,
        .tag = fxt_long(event, words->tag),
        .job_before = job_at(event, words->job_before),
        .job_after = job_at(event, words->job_after),
        .numa = NO_NUMA,
        .size = fxt_word(event, words->size),
        .datum = {.handle = fxt_word(event, words->handle), .name = NULL, .x = 0, .y = 0},
        .source = endpoint == ENDPOINT_START ? log->rank : peer,
        .target = endpoint == ENDPOINT_START ? peer : log->rank,
        .priority = fxt_int(event, words->priority),
        .type = (uint32_t)fxt_word(event, words->type),
        .shard = log->shard,
    };
    if (endpoint == ENDPOINT_START && log->begun.target == peer && log->begun.tag == message->tag) {
        message->began = MIN(time, log->begun.time);
        log->begun.target = -1;
    }
    return message;
}

Message *message_log_add(MessageLog *log, const Dialect *dialect, const FxtCursor *cursor,
                         int64_t time)
{
    const FxtEvent *event = &cursor->event;
    int32_t peer = fxt_int(event, 0);
    Message *send = &log->latest[ENDPOINT_START];
    Message *receive = &log->latest[ENDPOINT_END];
    if (event->code == CODE_SEND)
        return message_log_add_endpoint(log, ENDPOINT_START, &dialect->send, cursor, time);
    if (event->code == CODE_RECEIVE)
        return message_log_add_endpoint(log, ENDPOINT_END, &dialect->receive, cursor, time);
    if (event->code == CODE_SEND_BEGIN)
        log->begun = (struct Begun){.time = time, .tag = fxt_long(event, 1), .target = peer};
    if (event->code == CODE_SEND_NUMA && send->target == peer &&
        send->job_before == fxt_long(event, 1))
        send->numa = fxt_long(event, 2);
    if (event->code == CODE_RECEIVE_NUMA && receive->source == peer &&
        receive->job_after == fxt_long(event, 1))
        receive->numa = fxt_long(event, 2);
    return NULL;
}

static void report_unmatched(void *data, Endpoint endpoint, const void *message)
{
    const MessageMatcher *message_matcher = data;
    message_matcher->visit(message_matcher->data, endpoint == ENDPOINT_START ? message : NULL,
                           endpoint == ENDPOINT_END ? message : NULL);
}

static void match_send(MessageMatcher *message_matcher, MatchKey key, const Message *send)
{
    Message receive;
    while (matcher_take(message_matcher->matcher, key, ENDPOINT_END, &receive)) {
        /* An earlier receive belongs to a send made while recording was off. */
        if (!message_matcher->one_clock || send->resumed == INT64_MIN ||
            receive.time >= send->began) {
            message_matcher->visit(message_matcher->data, send, &receive);
            return;
        }
        report_unmatched(message_matcher, ENDPOINT_END, &receive);
    }
    matcher_put(message_matcher->matcher, key, ENDPOINT_START, send);
}

static void match_receive(MessageMatcher *message_matcher, MatchKey key, const Message *receive)
{
    Message send;
    Message next;
    if (!matcher_take(message_matcher->matcher, key, ENDPOINT_START, &send)) {
        matcher_put(message_matcher->matcher, key, ENDPOINT_END, receive);
        return;
    }
    /* A send from before the receiver resumed recording has probably arrived unrecorded. */
    while (message_matcher->one_clock && send.time < receive->resumed &&
           matcher_take(message_matcher->matcher, key, ENDPOINT_START, &next)) {
        report_unmatched(message_matcher, ENDPOINT_START, &send);
        send = next;
    }
    message_matcher->visit(message_matcher->data, &send, receive);
}

static MatchKey message_key(const Message *message)
{
    return (MatchKey){.a = (uint64_t)(uint32_t)message->source << 32 | (uint32_t)message->target,
                      .b = (uint64_t)message->tag};
}

static void match_batch(void *data, Batch *batch)
{
    MessageMatcher *message_matcher = data;
    for (size_t i = 0; i < batch->count; i++) {
        if (i + (size_t)2 * AHEAD < batch->count) {
            for (size_t at = 0; at < sizeof(Record) + message_matcher->size + CACHE_LINE;
                 at += CACHE_LINE)
                __builtin_prefetch((const char *)batch->records[i + (size_t)2 * AHEAD] + at);
            matcher_prefetch(message_matcher->matcher,
                             message_key((const Message *)batch->records[i + AHEAD]->data));
        }
        const Message *message = (const Message *)batch->records[i]->data;
        if (batch->records[i]->value == ENDPOINT_START)
            match_send(message_matcher, message_key(message), message);
        else
            match_receive(message_matcher, message_key(message), message);
    }
}

void messages_pair(Sorter *endpoints, size_t size, bool one_clock, MessageVisitor visit, void *data)
{
    g_autoptr(Matcher) matcher = matcher_new(size);
    MessageMatcher message_matcher = {
        .matcher = matcher, .size = size, .one_clock = one_clock, .visit = visit, .data = data};
    sorter_finish(endpoints);
    sorter_read(endpoints, BATCHES_SERIAL | BATCHES_LAST, match_batch, &message_matcher);
    matcher_each(matcher, report_unmatched, &message_matcher);
}

const char *message_type_name(uint32_t type)
{
    enum { POINT_TO_POINT = 0x100, COLLECTIVE = 0x101 };
    if (type == POINT_TO_POINT)
        return "PointToPoint";
    return type == COLLECTIVE ? "Collective" : "Unknown";
}
