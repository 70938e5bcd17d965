#include "write/tables/tallies.h"

#include "parallel/sequencer.h"
#include "util/arena.h"
#include "util/map.h"

/* A stack frame: a state that has not ended, and its time on top of the stack so far. */
typedef struct {
    StatsTally *tally;
    int64_t time;
} StatsOpenState;

struct StatsTallies {
    Sequencer sequencer;
    const Schema *schema;
    Stack *stacks; /* by track id */
    Map map;       /* by track and value */
    Arena arena;
};

StatsTallies *tallies_new(const Schema *schema)
{
    StatsTallies *tallies = g_new(StatsTallies, 1);
    *tallies = (StatsTallies){.sequencer = SEQUENCER_INIT,
                              .schema = schema,
                              .stacks = g_new0(Stack, schema->tracks->len)};
    return tallies;
}

void tallies_free(StatsTallies *tallies)
{
    for (guint i = 0; i < tallies->schema->tracks->len; i++)
        g_free(tallies->stacks[i].frames);
    g_free(tallies->stacks);
    map_clear(&tallies->map, NULL);
    arena_clear(&tallies->arena);
    g_free(tallies);
}

void tally_merge(StatsTally *into, const StatsTally *from)
{
    into->count += from->count;
    into->measured += from->measured;
    into->min = MIN(into->min, from->min);
    into->max = MAX(into->max, from->max);
    into->total += from->total;
}

static void tally_measure(StatsTally *tally, int64_t amount)
{
    tally->measured++;
    tally->min = MIN(tally->min, amount);
    tally->max = MAX(tally->max, amount);
}

/* Counts one occurrence of the record's value on its track, and returns that tally. */
static inline StatsTally *tallies_count(StatsTallies *tallies, const Record *record)
{
    uint32_t index = record->value & VALUE_INDEX;
    uint64_t key = (uint64_t)record->track << 32 | index;
    StatsTally *tally = map_get(&tallies->map, key);
    if (G_UNLIKELY(!tally)) {
        const Schema *schema = tallies->schema;
        tally = arena_allocate(&tallies->arena, sizeof *tally);
        *tally = (StatsTally){.track = schema->tracks->pdata[record->track],
                              .value = schema->values->pdata[index],
                              .min = INT64_MAX,
                              .max = INT64_MIN};
        map_add(&tallies->map, key, tally);
    }
    tally->count++;
    return tally;
}

static void end_top_state(Stack *stack)
{
    const StatsOpenState *state = (const StatsOpenState *)stack->frames + --stack->depth;
    tally_measure(state->tally, state->time);
    state->tally->time += state->time;
}

static void tallies_add_state(StatsTallies *tallies, const Record *record)
{
    Stack *stack = &tallies->stacks[record->track];
    if (stack_survivors(stack->depth, record) < stack->depth)
        end_top_state(stack);
    if (record->kind != RECORD_POP)
        *(StatsOpenState *)stack_push(stack, sizeof(StatsOpenState)) =
            (StatsOpenState){.tally = tallies_count(tallies, record)};
    if (stack->depth > 0)
        ((StatsOpenState *)stack->frames)[stack->depth - 1].time += record->number - record->key;
}

static void tallies_add_event(StatsTallies *tallies, const Record *record)
{
    if (!((const Track *)tallies->schema->tracks->pdata[record->track])->type->tallied)
        return;
    StatsTally *tally = tallies_count(tallies, record);
    FieldValue values[FIELDS_MAX];
    const Layout *layout = record_fields(tallies->schema, record, values);
    if (layout && layout->count > 0 && layout->fields->format != FIELD_TEXT) {
        tally->field = layout->fields;
        tally_measure(tally, values->number);
        tally->total += (TableSum)values->number;
    }
}

void tallies_add(StatsTallies *tallies, const Batch *batch)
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

GPtrArray *tallies_finish(StatsTallies *tallies)
{
    for (guint i = 0; i < tallies->schema->tracks->len; i++)
        while (tallies->stacks[i].depth > 0)
            end_top_state(&tallies->stacks[i]);
    GPtrArray *all = map_values(&tallies->map);
    for (guint i = 0; i < all->len; i++) {
        StatsTally *tally = all->pdata[i];
        tally->total += (TableSum)tally->time;
    }
    return all;
}
