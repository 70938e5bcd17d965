#include "read/ftrace/merge.h"

#include "read/ftrace/header.h"
#include "read/ftrace/task_state.h"

void dat_merge_init(DatMerge *merge, DatFile *file, ThreadPool *thread_pool, int64_t origin)
{
    size_t count = file->streams->len;
    *merge = (DatMerge){.file = file,
                        .queue = future_queue_new(thread_pool),
                        .cursors = g_new(DatCursor, count),
                        .heap = g_new(HeapEntry, count)};
    for (size_t i = 0; i < count; i++)
        dat_cursor_init(&merge->cursors[i], file, &g_array_index(file->streams, DatStream, i),
                        merge->queue, origin);
    for (size_t i = 0; i < count; i++)
        if (dat_cursor_next(&merge->cursors[i]))
            merge->heap[merge->live++] =
                (HeapEntry){.key = merge->cursors[i].event.time, .item = &merge->cursors[i]};
    heap_build(merge->heap, merge->live);
}

void dat_merge_clear(DatMerge *merge)
{
    for (size_t i = 0; i < merge->file->streams->len; i++)
        dat_cursor_clear(&merge->cursors[i]);
    future_queue_free(merge->queue);
    g_free(merge->cursors);
    g_free(merge->heap);
}

Location dat_merge_location(const DatMerge *merge)
{
    return input_location(merge->file->source.input, (int64_t)dat_cursor_offset(merge->heap->item));
}

static void parse_kind(DatMerge *merge, unsigned id)
{
    DatEventFormats *formats = &merge->file->formats;
    if (!dat_formats_parse(formats, id))
        dat_damage(merge->file, dat_merge_location(merge).offset,
                   "the description of %s is missing or corrupt; fields of it are lost",
                   formats->kinds[id]->name->bytes);
    if (formats->kinds[id]->has_code)
        dat_read_symbols(merge->file);
    if (strcmp(formats->kinds[id]->name->bytes, "sched_switch") == 0)
        dat_correct_state_labels(merge->file, id);
}

const DatEvent *dat_merge_next(DatMerge *merge)
{
    if (G_LIKELY(merge->started)) {
        DatCursor *cursor = merge->heap->item;
        if (dat_cursor_next(cursor))
            heap_replace(merge->heap, merge->live, 0,
                         (HeapEntry){.key = cursor->event.time, .item = cursor});
        else
            heap_remove_first(merge->heap, &merge->live);
    }
    merge->started = true;
    if (G_UNLIKELY(merge->live == 0))
        return NULL;
    const DatEvent *event = &((const DatCursor *)merge->heap->item)->event;
    if (G_LIKELY(event->data.bytes)) {
        merge->events++;
        unsigned id = dat_event_id(&event->data);
        if (G_UNLIKELY(!merge->file->formats.kinds[id]))
            parse_kind(merge, id);
    }
    return event;
}
