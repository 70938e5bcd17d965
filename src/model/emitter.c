#include "model/emitter.h"
#include "util/memory.h"

#include <limits.h>
#include <string.h>

/* Keeps the sum of a thousand rates within 64 bits. */
#define RATE_MAX 9e15

/* Replacements for duplicate link keys start here, above any that a runtime counts to. */
#define SPARE_KEYS ((uint64_t)1 << 62)

/* A change of state learns its end from the next change. So before a block is stored, the latest
 * change of each track is withdrawn from it and held, to be appended to a later block. */
static void emitter_hold_open_changes(void *data)
{
    Emitter *emitter = data;
    for (guint i = 0; i < emitter->in_block->len; i++) {
        Track *track = emitter->in_block->pdata[i];
        track->in_block = false;
        if (!track->open)
            continue;
        track->held = memory_copy(track->open, record_size(track->open));
        track->open->kind = RECORD_NONE;
        track->open = NULL;
    }
    g_ptr_array_set_size(emitter->in_block, 0);
}

static void key_map_free(void *map)
{
    map_clear(map, NULL);
    g_free(map);
}

void emitter_init(Emitter *emitter, Schema *schema, RunWriter *run_writer, const Location *location)
{
    *emitter = (Emitter){
        .run_writer = run_writer,
        .schema = schema,
        .location = location,
        .stacks = g_ptr_array_new(),
        .in_block = g_ptr_array_new(),
        .link_keys = g_hash_table_new_full(NULL, NULL, NULL, key_map_free),
        .spare_keys = SPARE_KEYS,
    };
    run_writer->before_flush = emitter_hold_open_changes;
    run_writer->data = emitter;
}

static void emitter_end_change(Emitter *emitter, Track *track, int64_t time)
{
    g_autofree Record *held = g_steal_pointer(&track->held);
    if (held) {
        held->number = time;
        memcpy(run_writer_append(emitter->run_writer, held->words, 0, RECORD_NONE, 0, 0, 0), held,
               record_size(held));
    } else if (track->open) {
        track->open->number = time;
    }
    track->open = NULL;
}

int64_t emitter_prepare(Emitter *emitter, Track *track, int64_t time)
{
    if (!track->used) {
        track->used = true;
        g_ptr_array_add(emitter->stacks, track);
    }
    if (time < track->since) {
        diag_add(emitter->schema->diag, DIAG_WARNING, emitter->location,
                 "time goes back on %s; the state starts when the one before it did",
                 track->container->name);
        time = track->since;
    }
    emitter_end_change(emitter, track, time);
    return time;
}

void emitter_grow_stack(Track *track)
{
    track->capacity = MAX(2 * track->capacity, 8);
    track->below = g_renew(ValueId, track->below, track->capacity);
}

void emitter_underflow(Emitter *emitter, const Track *track)
{
    if (!emitter->lossy)
        diag_add(emitter->schema->diag, DIAG_WARNING, emitter->location,
                 "a state ends on %s that never began; its end is left out",
                 track->container->name);
}

static void emitter_unwind(Emitter *emitter, Track *track, int64_t time, uint32_t depth)
{
    while (track->depth > depth)
        emitter_pop(emitter, track, MAX(time, track->since));
}

void emitter_clear(Emitter *emitter, Track *track, int64_t time)
{
    emitter_unwind(emitter, track, time, 0);
}

void emitter_clear_all(Emitter *emitter, int64_t time)
{
    for (guint i = 0; i < emitter->stacks->len; i++)
        emitter_clear(emitter, emitter->stacks->pdata[i], time);
}

void emitter_begin(Emitter *emitter, Track *track, int64_t time, ValueId value,
                   const Fields *fields)
{
    emitter_unwind(emitter, track, time, value ? 1 : 0);
    if (!value)
        return;
    Record *last = track->open ? track->open : track->held;
    if (fields && last && last->kind == RECORD_SET && last->key == time && last->value == value &&
        last->words == 0) {
        last->kind = RECORD_NONE;
        track->top = last->flag ? VALUE_TASK : 0;
    }
    track->depth = 1;
    Record *record = emitter_change(emitter, track, time, RECORD_SET, value, fields_words(fields));
    fields_pack(fields, record->data);
}

void emitter_push_fields(Emitter *emitter, Track *track, int64_t time, ValueId value,
                         const Fields *fields)
{
    emitter_save_top(track);
    Record *record = emitter_change(emitter, track, time, RECORD_PUSH, value, fields_words(fields));
    fields_pack(fields, record->data);
}

void emitter_rate(Emitter *emitter, Track *track, int64_t start, int64_t end, double amount)
{
    if (end <= start || amount <= 0)
        return;
    double rate = amount * 1e9 / (double)(end - start);
    int64_t change = (int64_t)(MIN(rate, RATE_MAX) + 0.5);
    emitter_add(emitter, track, start, change);
    emitter_add(emitter, track, end, -change);
}

/* Marks `key` as in use. Returns false if it already was. */
static bool emitter_claim_key(Emitter *emitter, Track *track, uint64_t key)
{
    Map *map = g_hash_table_lookup(emitter->link_keys, track);
    if (!map) {
        map = g_new0(Map, 1);
        g_hash_table_insert(emitter->link_keys, track, map);
    }
    uint64_t group = key / (CHAR_BIT * sizeof(gsize));
    gsize bit = (gsize)1 << key % (CHAR_BIT * sizeof(gsize));
    gsize bits = GPOINTER_TO_SIZE(map_get(map, group));
    map_set(map, group, GSIZE_TO_POINTER(bits | bit));
    return !(bits & bit);
}

void emitter_link(Emitter *emitter, Track *track, const Link *link, const Fields *fields)
{
    g_assert(link->from->type == track->type->from_type && link->to->type == track->type->to_type);
    LinkData data = {.peer = link->to->id, .size = link->size, .key = link->key, .tag = link->tag};
    while (!emitter_claim_key(emitter, track, data.key))
        data.key = emitter->spare_keys++;
    link->from->linked = link->to->linked = true;

    Record *record = emitter_append(emitter, track, link->start, RECORD_LINK_START, link->from->id,
                                    link->end, LINK_WORDS + fields_words(fields));
    memcpy(record->data, &data, sizeof data);
    fields_pack(fields, record->data + LINK_WORDS);
    data.peer = link->from->id;
    record = emitter_append(emitter, track, link->end, RECORD_LINK_END, link->to->id, link->start,
                            LINK_WORDS);
    memcpy(record->data, &data, sizeof data);
}

void emitter_finish(Emitter *emitter, int64_t end)
{
    emitter->end = MAX(emitter->end, end);
    emitter_clear_all(emitter, end);
    for (guint i = 0; i < emitter->stacks->len; i++) {
        Track *track = emitter->stacks->pdata[i];
        emitter_end_change(emitter, track, track->since);
        emitter->end = MAX(emitter->end, track->since);
    }
    schema_extend(emitter->schema, emitter->end);
    run_writer_close(emitter->run_writer);
    g_ptr_array_unref(emitter->stacks);
    g_ptr_array_unref(emitter->in_block);
    g_hash_table_unref(emitter->link_keys);
}
