#include "model/machine.h"

#include <limits.h>
#include <string.h>

/* Keeps the sum of a thousand rates within 64 bits. */
#define RATE_MOST 9e15

/* Keys for links whose own has served start here, above any that a runtime counts to. */
#define SPARE_KEYS ((uint64_t)1 << 62)

/* A change learns its end from the next one, so it cannot be sealed before that comes. */
static void machine_hold_open_changes(void *data)
{
    Machine *machine = data;
    for (guint i = 0; i < machine->in_block->len; i++) {
        Track *track = machine->in_block->pdata[i];
        track->in_block = false;
        if (!track->open)
            continue;
        track->held = g_memdup2(track->open, record_size(track->open));
        track->open->kind = RECORD_NONE;
        track->open = NULL;
    }
    g_ptr_array_set_size(machine->in_block, 0);
}

static void key_map_free(void *map)
{
    map_clear(map, NULL);
    g_free(map);
}

void machine_init(Machine *machine, Schema *schema, Lane *lane, const Place *place)
{
    *machine = (Machine){
        .lane = lane,
        .schema = schema,
        .place = place,
        .stacks = g_ptr_array_new(),
        .in_block = g_ptr_array_new(),
        .link_keys = g_hash_table_new_full(NULL, NULL, NULL, key_map_free),
        .spare_keys = SPARE_KEYS,
    };
    lane->before_seal = machine_hold_open_changes;
    lane->data = machine;
}

static void machine_end_change(Machine *machine, Track *track, int64_t time)
{
    g_autofree Record *held = g_steal_pointer(&track->held);
    if (held) {
        held->number = time;
        memcpy(lane_append(machine->lane, held->words, 0, RECORD_NONE, 0, 0, 0), held,
               record_size(held));
    } else if (track->open) {
        track->open->number = time;
    }
    track->open = NULL;
}

int64_t machine_prepare(Machine *machine, Track *track, int64_t time)
{
    if (!track->used) {
        track->used = true;
        g_ptr_array_add(machine->stacks, track);
    }
    if (time < track->since) {
        report_add(machine->schema->report, REPORT_WARNING, machine->place,
                   "time goes back on %s; the state starts when the one before it did",
                   track->container->name);
        time = track->since;
    }
    machine_end_change(machine, track, time);
    return time;
}

void machine_deepen(Track *track)
{
    track->capacity = MAX(2 * track->capacity, 8);
    track->below = g_renew(ValueId, track->below, track->capacity);
}

void machine_underflow(Machine *machine, const Track *track)
{
    if (!machine->lossy)
        report_add(machine->schema->report, REPORT_WARNING, machine->place,
                   "a state ends on %s that never began; its end is left out",
                   track->container->name);
}

static void machine_unwind(Machine *machine, Track *track, int64_t time, uint32_t depth)
{
    while (track->depth > depth)
        machine_pop(machine, track, MAX(time, track->since));
}

void machine_clear(Machine *machine, Track *track, int64_t time)
{
    machine_unwind(machine, track, time, 0);
}

void machine_clear_all(Machine *machine, int64_t time)
{
    for (guint i = 0; i < machine->stacks->len; i++)
        machine_clear(machine, machine->stacks->pdata[i], time);
}

void machine_begin(Machine *machine, Track *track, int64_t time, ValueId value,
                   const Fields *fields)
{
    machine_unwind(machine, track, time, value ? 1 : 0);
    if (!value)
        return;
    Record *last = track->open ? track->open : track->held;
    if (fields && last && last->kind == RECORD_SET && last->key == time && last->value == value &&
        last->words == 0) {
        last->kind = RECORD_NONE;
        track->top = last->ends_task ? VALUE_TASK : 0;
    }
    track->depth = 1;
    Record *record = machine_change(machine, track, time, RECORD_SET, value, fields_words(fields));
    fields_pack(fields, record->data);
}

void machine_rate(Machine *machine, Track *track, int64_t start, int64_t end, double amount)
{
    if (end <= start || amount <= 0)
        return;
    double rate = amount * 1e9 / (double)(end - start);
    int64_t change = (int64_t)(MIN(rate, RATE_MOST) + 0.5);
    machine_add(machine, track, start, change);
    machine_add(machine, track, end, -change);
}

/* Marks `key` as having served. Returns false if it had. */
static bool machine_claim_key(Machine *machine, Track *track, uint64_t key)
{
    Map *map = g_hash_table_lookup(machine->link_keys, track);
    if (!map) {
        map = g_new0(Map, 1);
        g_hash_table_insert(machine->link_keys, track, map);
    }
    uint64_t group = key / (CHAR_BIT * sizeof(gsize));
    gsize bit = (gsize)1 << key % (CHAR_BIT * sizeof(gsize));
    gsize bits = GPOINTER_TO_SIZE(map_get(map, group));
    map_set(map, group, GSIZE_TO_POINTER(bits | bit));
    return !(bits & bit);
}

void machine_link(Machine *machine, Track *track, const Link *link, const Fields *fields)
{
    g_assert(link->from->type == track->type->ends && link->to->type == track->type->ends);
    LinkData data = {link->to->id, link->size, link->key, link->tag};
    while (!machine_claim_key(machine, track, data.key))
        data.key = machine->spare_keys++;
    link->from->linked = link->to->linked = true;

    Record *record = machine_note(machine, track, link->start, RECORD_LINK_START, link->from->id,
                                  link->end, LINK_WORDS + fields_words(fields));
    memcpy(record->data, &data, sizeof data);
    fields_pack(fields, record->data + LINK_WORDS);
    data.peer = link->from->id;
    record = machine_note(machine, track, link->end, RECORD_LINK_END, link->to->id, link->start,
                          LINK_WORDS);
    memcpy(record->data, &data, sizeof data);
}

void machine_finish(Machine *machine, int64_t end)
{
    machine->end = MAX(machine->end, end);
    machine_clear_all(machine, end);
    for (guint i = 0; i < machine->stacks->len; i++) {
        Track *track = machine->stacks->pdata[i];
        machine_end_change(machine, track, track->since);
        machine->end = MAX(machine->end, track->since);
    }
    schema_extend(machine->schema, machine->end);
    lane_close(machine->lane);
    g_ptr_array_unref(machine->stacks);
    g_ptr_array_unref(machine->in_block);
    g_hash_table_unref(machine->link_keys);
}
