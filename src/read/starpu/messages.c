#include "read/starpu/messages.h"

/* Halves come from all over memory, so each is fetched this many turns early. */
enum { AHEAD = 8, CACHE_LINE = 64 };

typedef struct {
    Pairing *pairing;
    size_t size;
    bool one_clock;
    MessageVisitor visit;
    void *data;
} Matcher;

void message_log_init(MessageLog *log, Lane *lane, size_t size, uint32_t shard, int64_t origin)
{
    *log = (MessageLog){lane, size, shard, 0, origin, INT64_MIN, .begun.target = -1};
}

static void message_log_flush(MessageLog *log, Half half)
{
    if (!log->pending[half])
        return;
    const Message *message = &log->latest[half];
    Record *record = lane_append(log->lane, record_words(log->size), message->began - log->origin,
                                 RECORD_RAW, 0, half, 0);
    memcpy(record->data, message, log->size);
    log->pending[half] = false;
}

void message_log_close(MessageLog *log)
{
    message_log_flush(log, HALF_START);
    message_log_flush(log, HALF_END);
    lane_close(log->lane);
}

static int64_t job_at(const FxtEvent *event, unsigned place)
{
    return place == ABSENT ? NO_JOB : fxt_long(event, place);
}

static Message *message_log_add_half(MessageLog *log, Half half, const MessageWords *words,
                                     const FxtCursor *cursor, int64_t time)
{
    const FxtEvent *event = &cursor->event;
    int32_t peer = fxt_int(event, words->peer);
    message_log_flush(log, half);
    log->pending[half] = true;
    Message *message = &log->latest[half];
    *message = (Message){
        .time = time,
        .began = time,
        .resumed = log->resumed,
        .offset = cursor->place.offset,
        .tag = fxt_long(event, words->tag),
        .job_before = job_at(event, words->job_before),
        .job_after = job_at(event, words->job_after),
        .numa = NO_NUMA,
        .size = fxt_word(event, words->size),
        .datum = {fxt_word(event, words->handle), NULL, 0, 0},
        .source = half == HALF_START ? log->rank : peer,
        .target = half == HALF_START ? peer : log->rank,
        .priority = fxt_int(event, words->priority),
        .type = (uint32_t)fxt_word(event, words->type),
        .shard = log->shard,
    };
    if (half == HALF_START && log->begun.target == peer && log->begun.tag == message->tag) {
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
    Message *send = &log->latest[HALF_START];
    Message *receive = &log->latest[HALF_END];
    if (event->code == CODE_SEND)
        return message_log_add_half(log, HALF_START, &dialect->send, cursor, time);
    if (event->code == CODE_RECEIVE)
        return message_log_add_half(log, HALF_END, &dialect->receive, cursor, time);
    if (event->code == CODE_SEND_BEGIN)
        log->begun = (struct Begun){time, fxt_long(event, 1), peer};
    if (event->code == CODE_SEND_NUMA && send->target == peer &&
        send->job_before == fxt_long(event, 1))
        send->numa = fxt_long(event, 2);
    if (event->code == CODE_RECEIVE_NUMA && receive->source == peer &&
        receive->job_after == fxt_long(event, 1))
        receive->numa = fxt_long(event, 2);
    return NULL;
}

static void matcher_leave_alone(void *data, Half half, const void *message)
{
    const Matcher *matcher = data;
    matcher->visit(matcher->data, half == HALF_START ? message : NULL,
                   half == HALF_END ? message : NULL);
}

static void matcher_send(Matcher *matcher, Channel channel, const Message *send)
{
    Message receive;
    while (pairing_take(matcher->pairing, channel, HALF_END, &receive)) {
        /* An earlier receive belongs to a send made while recording was off. */
        if (!matcher->one_clock || send->resumed == INT64_MIN || receive.time >= send->began) {
            matcher->visit(matcher->data, send, &receive);
            return;
        }
        matcher_leave_alone(matcher, HALF_END, &receive);
    }
    pairing_put(matcher->pairing, channel, HALF_START, send);
}

static void matcher_receive(Matcher *matcher, Channel channel, const Message *receive)
{
    Message send;
    Message next;
    if (!pairing_take(matcher->pairing, channel, HALF_START, &send)) {
        pairing_put(matcher->pairing, channel, HALF_END, receive);
        return;
    }
    /* A send from before the receiver resumed recording has probably arrived unrecorded. */
    while (matcher->one_clock && send.time < receive->resumed &&
           pairing_take(matcher->pairing, channel, HALF_START, &next)) {
        matcher_leave_alone(matcher, HALF_START, &send);
        send = next;
    }
    matcher->visit(matcher->data, &send, receive);
}

static Channel message_channel(const Message *message)
{
    return (Channel){(uint64_t)(uint32_t)message->source << 32 | (uint32_t)message->target,
                     (uint64_t)message->tag};
}

static void matcher_slice(void *data, Slice *slice)
{
    Matcher *matcher = data;
    for (size_t i = 0; i < slice->count; i++) {
        if (i + (size_t)2 * AHEAD < slice->count) {
            for (size_t at = 0; at < sizeof(Record) + matcher->size + CACHE_LINE; at += CACHE_LINE)
                __builtin_prefetch((const char *)slice->records[i + (size_t)2 * AHEAD] + at);
            pairing_prefetch(matcher->pairing,
                             message_channel((const Message *)slice->records[i + AHEAD]->data));
        }
        const Message *message = (const Message *)slice->records[i]->data;
        if (slice->records[i]->value == HALF_START)
            matcher_send(matcher, message_channel(message), message);
        else
            matcher_receive(matcher, message_channel(message), message);
    }
}

void messages_pair(Sorter *halves, size_t size, bool one_clock, MessageVisitor visit, void *data)
{
    g_autoptr(Pairing) pairing = pairing_new(size);
    Matcher matcher = {pairing, size, one_clock, visit, data};
    sorter_finish(halves);
    sorter_read(halves, SLICES_SERIAL | SLICES_LAST, matcher_slice, &matcher);
    pairing_each(pairing, matcher_leave_alone, &matcher);
}

const char *message_type_name(uint32_t type)
{
    enum { POINT_TO_POINT = 0x100, COLLECTIVE = 0x101 };
    if (type == POINT_TO_POINT)
        return "PointToPoint";
    return type == COLLECTIVE ? "Collective" : "Unknown";
}
