#include "read/common/reorder_buffer.h"

enum { WAITING_MAX = 256 };

typedef struct {
    int64_t time, offset;
    Track *track;
    RecordKind kind;
    ValueId value;
} PendingChange;

struct ReorderBuffer {
    Emitter *emitter;
    size_t first, next; /* modulo WAITING_MAX */
    PendingChange changes[WAITING_MAX];
};

ReorderBuffer *reorder_buffer_new(Emitter *emitter)
{
    ReorderBuffer *reorder_buffer = g_new(ReorderBuffer, 1);
    reorder_buffer->emitter = emitter;
    reorder_buffer->first = reorder_buffer->next = 0;
    return reorder_buffer;
}

void reorder_buffer_free(ReorderBuffer *reorder_buffer)
{
    reorder_buffer_flush(reorder_buffer);
    g_free(reorder_buffer);
}

static void reorder_buffer_pass_oldest(ReorderBuffer *reorder_buffer)
{
    const PendingChange *change = &reorder_buffer->changes[reorder_buffer->first++ % WAITING_MAX];
    Emitter *emitter = reorder_buffer->emitter;
    const Location *now = emitter->location;
    Location then = {.path = now->path, .order = now->order, .offset = change->offset};
    emitter->location = &then;
    emitter_apply(emitter, change->track, change->time, change->kind, change->value);
    emitter->location = now;
}

void reorder_buffer_flush(ReorderBuffer *reorder_buffer)
{
    while (reorder_buffer->first < reorder_buffer->next)
        reorder_buffer_pass_oldest(reorder_buffer);
}

void reorder_buffer_change(ReorderBuffer *reorder_buffer, Track *track, int64_t time,
                           RecordKind kind, ValueId value)
{
    if (reorder_buffer->next - reorder_buffer->first == WAITING_MAX)
        reorder_buffer_pass_oldest(reorder_buffer);
    PendingChange *changes = reorder_buffer->changes;
    size_t i = reorder_buffer->next++;
    for (; i > reorder_buffer->first && changes[(i - 1) % WAITING_MAX].time > time; i--)
        changes[i % WAITING_MAX] = changes[(i - 1) % WAITING_MAX];
    changes[i % WAITING_MAX] = (PendingChange){.time = time,
                                               .offset = reorder_buffer->emitter->location->offset,
                                               .track = track,
                                               .kind = kind,
                                               .value = value};
}
