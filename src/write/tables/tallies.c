#include "write/tables/tallies.h"

#include "util/arena.h"
#include "util/lock.h"

/* A state that has not ended. */
typedef struct {
    Tally *tally;
    int64_t time;
} Stay;

typedef struct {
    Stay *stays;
    uint32_t depth, capacity;
} Stack;

struct Tallies {
    Sequencer sequencer;
    const Schema *schema;
    Stack *stacks; /* by track id */
    Map map;       /* by track and value */
    Arena arena;
};

Tallies *tallies_new(const Schema *schema)
{
    Tallies *tallies = g_new(Tallies, 1);
    *tallies = (Tallies){.sequencer = SEQUENCER_INIT,
                         .schema = schema,
                         .stacks = g_new0(Stack, schema->tracks->len)};
    return tallies;
}

void tallies_free(Tallies *tallies)
{
    for (guint i = 0; i < tallies->schema->tracks->len; i++)
        g_free(tallies->stacks[i].stays);
    g_free(tallies->stacks);
    map_clear(&tallies->map, NULL);
    arena_clear(&tallies->arena);
    g_free(tallies);
}

void tally_merge(Tally *into, const Tally *from)
{
    into->count += from->count;
    into->measured += from->measured;
    into->min = MIN(into->min, from->min);
    into->max = MAX(into->max, from->max);
    into->total += from->total;
}

static void tally_measure(Tally *tally, int64_t amount)
{
    tally->measured++;
    tally->min = MIN(tally->min, amount);
    tally->max = MAX(tally->max, amount);
}

static inline Tally *tallies_count(Tallies *tallies, const Record *record)
{
    uint32_t index = record->value & VALUE_INDEX;
    uint64_t key = (uint64_t)record->track << 32 | index;
    Tally *tally = map_get(&tallies->map, key);
    if (G_UNLIKELY(!tally)) {
        const Schema *schema = tallies->schema;
        tally = arena_allocate(&tallies->arena, sizeof *tally);
        *tally = (Tally){.track = schema->tracks->pdata[record->track],
                         .value = schema->values->pdata[index],
                         .min = INT64_MAX,
                         .max = INT64_MIN};
        map_add(&tallies->map, key, tally);
    }
    tally->count++;
    return tally;
}

static void stack_pop(Stack *stack)
{
    const Stay *stay = &stack->stays[--stack->depth];
    tally_measure(stay->tally, stay->time);
    stay->tally->time += stay->time;
}

static void tallies_add_state(Tallies *tallies, const Record *record)
{
    Stack *stack = &tallies->stacks[record->track];
    if (record->kind != RECORD_PUSH && stack->depth > 0)
        stack_pop(stack);
    if (record->kind != RECORD_POP) {
        if (G_UNLIKELY(stack->depth == stack->capacity)) {
            stack->capacity = MAX(2 * stack->capacity, 4);
            stack->stays = g_renew(Stay, stack->stays, stack->capacity);
        }
        stack->stays[stack->depth++] = (Stay){.tally = tallies_count(tallies, record), .time = 0};
    }
    if (stack->depth > 0)
        stack->stays[stack->depth - 1].time += record->number - record->key;
}

static void tallies_add_event(Tallies *tallies, const Record *record)
{
    if (!((const Track *)tallies->schema->tracks->pdata[record->track])->type->tallied)
        return;
    Tally *tally = tallies_count(tallies, record);
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(tallies->schema, record, values);
    if (layout && layout->count > 0 && layout->fields->format != FIELD_TEXT) {
        tally->field = layout->fields;
        tally_measure(tally, values->number);
        tally->total += (Sum)values->number;
    }
}

void tallies_add(Tallies *tallies, const Batch *batch)
{
    sequencer_enter(&tallies->sequencer, batch->index);
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        if (record_is_state(record))
            tallies_add_state(tallies, record);
        else if (record->kind == RECORD_EVENT)
            tallies_add_event(tallies, record);
    }
    sequencer_leave(&tallies->sequencer);
}

GPtrArray *tallies_finish(Tallies *tallies)
{
    for (guint i = 0; i < tallies->schema->tracks->len; i++)
        while (tallies->stacks[i].depth > 0)
            stack_pop(&tallies->stacks[i]);
    GPtrArray *all = map_values(&tallies->map);
    for (guint i = 0; i < all->len; i++) {
        Tally *tally = all->pdata[i];
        tally->total += (Sum)tally->time;
    }
    return all;
}
