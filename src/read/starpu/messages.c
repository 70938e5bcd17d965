#include "read/starpu/messages.h"

void starpu_messages_init(StarpuMessageLog *messages, MessageLog *log, int32_t rank)
{
    *messages =
        (StarpuMessageLog){.log = log, .rank = rank, .resumed = NEVER_RESUMED, .begun.target = -1};
}

static void flush_end(StarpuMessageLog *messages, Endpoint endpoint)
{
    StarpuPendingEnd *pending = &messages->pending[endpoint];
    if (!pending->waiting)
        return;
    pending->waiting = false;
    if (!pending->name) {
        size_t size = messages->container ? sizeof(StarpuMessageEnd) : sizeof(MessageEnd);
        message_log_add(messages->log, endpoint, &pending->message.end, size, messages->container);
        return;
    }
    /* Cleaning makes at most four bytes of each byte of a payload. */
    struct {
        StarpuMessageEnd message;
        char name[(size_t)4 * FXT_WORDS_MAX * sizeof(uint64_t)];
    } named;
    size_t length = MIN(pending->name->length, sizeof named.name);
    named.message = pending->message;
    named.message.name_length = (int64_t)length;
    memcpy(named.name, pending->name->bytes, length);
    message_log_add(messages->log, endpoint, &named.message.end, sizeof named.message + length,
                    messages->container);
}

void starpu_messages_flush(StarpuMessageLog *messages)
{
    flush_end(messages, ENDPOINT_START);
    flush_end(messages, ENDPOINT_END);
}

static int64_t job_at(const FxtEvent *event, unsigned index)
{
    return index == ABSENT ? NO_JOB : fxt_long(event, index);
}

static StarpuPendingEnd *add_end(StarpuMessageLog *messages, Endpoint endpoint,
                                 const StarpuMessageWords *words, const FxtCursor *cursor,
                                 int64_t time)
{
    const FxtEvent *event = &cursor->event;
    bool is_send = endpoint == ENDPOINT_START;
    int32_t peer = fxt_int(event, words->peer);
    int64_t tag = fxt_long(event, words->tag);
    uint64_t source = (uint32_t)(is_send ? messages->rank : peer);
    uint64_t target = (uint32_t)(is_send ? peer : messages->rank);
    int64_t posted = time;
    if (is_send && messages->begun.target == peer && messages->begun.tag == tag) {
        posted = MIN(time, messages->begun.time);
        messages->begun.target = -1;
    }
    flush_end(messages, endpoint);
    StarpuPendingEnd *pending = &messages->pending[endpoint];
    pending->waiting = true;
    pending->name = NULL;
    pending->message = (StarpuMessageEnd){
        .end = {.key = {.a = source << 32 | target, .b = (uint64_t)tag},
                .posted = posted,
                .time = time,
                .resumed = messages->resumed},
        .offset = cursor->location.offset,
        .job_before = job_at(event, words->job_before),
        .job_after = job_at(event, words->job_after),
        .numa = NO_NUMA,
        .size = fxt_word(event, words->size),
        .handle = fxt_word(event, words->handle),
        .priority = fxt_int(event, words->priority),
        .type = (uint32_t)fxt_word(event, words->type),
        .name_length = -1,
    };
    return pending;
}

StarpuPendingEnd *starpu_messages_add(StarpuMessageLog *messages, const StarpuEventFormats *formats,
                                      const FxtCursor *cursor, int64_t time)
{
    const FxtEvent *event = &cursor->event;
    int32_t peer = fxt_int(event, 0);
    StarpuMessageEnd *send = &messages->pending[ENDPOINT_START].message;
    StarpuMessageEnd *receive = &messages->pending[ENDPOINT_END].message;
    if (event->code == CODE_SEND)
        return add_end(messages, ENDPOINT_START, &formats->send, cursor, time);
    if (event->code == CODE_RECEIVE)
        return add_end(messages, ENDPOINT_END, &formats->receive, cursor, time);
    if (event->code == CODE_SEND_BEGIN) {
        messages->begun.time = time;
        messages->begun.tag = fxt_long(event, 1);
        messages->begun.target = peer;
    }
    if (event->code == CODE_SEND_NUMA && starpu_message_target(send) == peer &&
        send->job_before == fxt_long(event, 1))
        send->numa = fxt_long(event, 2);
    if (event->code == CODE_RECEIVE_NUMA && starpu_message_source(receive) == peer &&
        receive->job_after == fxt_long(event, 1))
        receive->numa = fxt_long(event, 2);
    return NULL;
}
