#include "read/ftrace/spans.h"

/* An entry that holds back this many changes is taken to have no exit. This bounds the memory. */
enum { HELD_CHANGES_MAX = 1 << 14 };

LinuxSpans *linux_spans_new(Track *track, LinuxThread *thread)
{
    LinuxSpans *spans = g_new(LinuxSpans, 1);
    *spans = (LinuxSpans){.track = track, .thread = thread};
    return spans;
}

void linux_spans_free(LinuxSpans *spans)
{
    if (!spans)
        return;
    for (size_t i = 0; i < spans->capacity; i++)
        g_free(spans->open[i].bytes);
    g_free(spans->open);
    g_free(spans->changes);
    g_free(spans);
}

static inline void hold_change(LinuxSpans *spans, int64_t time, RecordKind kind, ValueId value)
{
    if (G_UNLIKELY(spans->change_count == spans->change_capacity)) {
        spans->change_capacity = 2 * spans->change_capacity + 2;
        spans->changes = g_renew(LinuxChange, spans->changes, spans->change_capacity);
    }
    spans->changes[spans->change_count++] =
        (LinuxChange){.time = time, .value = value, .kind = kind};
}

/* Writes the changes that precede the outermost unconfirmed span to the track. */
static void release_changes(LinuxInterpreter *interpreter, LinuxSpans *spans)
{
    size_t count = spans->confirmed < spans->depth ? spans->open[spans->confirmed].change
                                                   : spans->change_count;
    for (size_t i = 0; i < count; i++) {
        const LinuxChange *change = &spans->changes[i];
        if (change->kind != RECORD_NONE)
            emitter_apply(interpreter->emitter, spans->track, change->time, change->kind,
                          change->value);
    }
    spans->change_count -= count;
    if (count == 0 || spans->change_count == 0)
        return;
    memmove(spans->changes, spans->changes + count, spans->change_count * sizeof(LinuxChange));
    for (size_t i = spans->confirmed; i < spans->depth; i++)
        spans->open[i].change -= count;
}

void linux_span_open(LinuxInterpreter *interpreter, LinuxSpans *spans, const LinuxEvent *entry,
                     int64_t key, ValueId value)
{
    while (G_UNLIKELY(spans->change_count >= HELD_CHANGES_MAX))
        linux_span_abandon(interpreter, spans, spans->confirmed);
    if (G_UNLIKELY(spans->depth == spans->capacity)) {
        spans->capacity = 2 * spans->capacity + 1;
        spans->open = g_renew(LinuxSpan, spans->open, spans->capacity);
        memset(spans->open + spans->depth, 0, (spans->capacity - spans->depth) * sizeof(LinuxSpan));
    }
    LinuxSpan *span = &spans->open[spans->depth++];
    if (G_UNLIKELY(span->capacity < entry->data.size)) {
        span->capacity = entry->data.size;
        span->bytes = g_realloc(span->bytes, span->capacity);
    }
    span->entry = *entry;
    span->entry.data.bytes = memcpy(span->bytes, entry->data.bytes, entry->data.size);
    span->key = key;
    span->value = value;
    span->change = spans->change_count;
    hold_change(spans, entry->time, RECORD_PUSH, value);
}

void linux_span_close(LinuxInterpreter *interpreter, LinuxSpans *spans, int64_t time)
{
    const LinuxSpan *span = &spans->open[--spans->depth];
    if (G_LIKELY(spans->change_count == 1)) { /* only its own push is held back */
        spans->change_count = 0;
        emitter_push(interpreter->emitter, spans->track, span->entry.time, span->value);
        emitter_pop(interpreter->emitter, spans->track, time);
        return;
    }
    if (spans->depth < spans->confirmed)
        spans->confirmed = spans->depth;
    else
        spans->changes[span->change].value = span->value; /* the caller may have renamed it */
    hold_change(spans, time, RECORD_POP, 0);
    if (spans->depth == spans->confirmed)
        release_changes(interpreter, spans);
}

void linux_span_abandon(LinuxInterpreter *interpreter, LinuxSpans *spans, size_t index)
{
    if (index < spans->confirmed) {
        linux_span_close(interpreter, spans, spans->track->since);
        return;
    }
    LinuxSpan span = spans->open[index];
    linux_emit_point(interpreter, &span.entry, spans->thread, NULL);
    spans->changes[span.change].kind = RECORD_NONE;
    spans->change_count -= span.change + 1 == spans->change_count;
    /* The slot moves past the open spans, where its buffer is used again. */
    spans->depth--;
    memmove(&spans->open[index], &spans->open[index + 1], (spans->depth - index) * sizeof span);
    spans->open[spans->depth] = span;
    release_changes(interpreter, spans);
}

void linux_spans_confirm(LinuxInterpreter *interpreter, LinuxSpans *spans)
{
    spans->confirmed = spans->depth;
    release_changes(interpreter, spans);
}
