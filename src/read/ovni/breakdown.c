#include "read/ovni/breakdown.h"

typedef struct {
    Track *channel, *state;
} Row;

/* The rows that show one value, up to where the next band starts. */
typedef struct {
    uint32_t value, start;
} Band;

typedef struct {
    const BreakdownTypes *types;
    Band *bands; /* by value; the last has no rows, and a value above all others */
    size_t band_count;
    Row *rows;
} Breakdown;

struct Breakdowns {
    Catalogue *catalogue;
    size_t count; /* of rows */
    Breakdown of[TASK_MODELS];
    /* With several looms, the changes of their CPUs are merged here first. A record has the model
     * as its track, and the old and the new value as the halves of its number. */
    Sorter *changes;
    Emitter emitter;
};

static void breakdown_init(Breakdown *breakdown, const Catalogue *catalogue, ModelId model,
                           size_t count)
{
    const BreakdownTypes *types = &catalogue->breakdowns[model];
    *breakdown = (Breakdown){.types = types,
                             .bands = g_new0(Band, count + 2),
                             .band_count = 2,
                             .rows = g_new(Row, count)};
    breakdown->bands[1] = (Band){.value = UINT32_MAX, .start = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        g_autofree char *alias = g_strdup_printf("ob%u_%zu", model, i);
        g_autofree char *name = g_strdup_printf("~CPU %4zu", count - i);
        Container *row = schema_container(catalogue->schema, &(Container){.type = types->row,
                                                                          .parent = catalogue->root,
                                                                          .alias = alias,
                                                                          .name = name,
                                                                          .order = 1});
        breakdown->rows[i] = (Row){.channel = schema_track(catalogue->schema, row, types->channel),
                                   .state = schema_track(catalogue->schema, row, types->state)};
    }
}

Breakdowns *breakdowns_new(Catalogue *catalogue)
{
    const System *system = catalogue->system;
    const T2pConversion *conversion = system->conversion;
    g_autofree Breakdowns *breakdowns = g_new0(Breakdowns, 1);
    breakdowns->catalogue = catalogue;
    for (guint i = 0; i < system->looms->len; i++)
        breakdowns->count += ((const Loom *)system->looms->pdata[i])->cpus->len;
    bool any = false;
    for (ModelId model = 0; model < TASK_MODELS; model++) {
        if (catalogue->breakdowns[model].row) {
            breakdown_init(&breakdowns->of[model], catalogue, model, breakdowns->count);
            any = true;
        }
    }
    if (any && system->looms->len > 1)
        breakdowns->changes =
            sorter_new(conversion->thread_pool, conversion->store, conversion->diag);
    return any ? g_steal_pointer(&breakdowns) : NULL;
}

void breakdowns_attach(Breakdowns *breakdowns, Replay *replay)
{
    replay->breakdowns = breakdowns;
    replay->changes = breakdowns->changes ? sorter_add_run_writer(breakdowns->changes) : NULL;
}

/* The first band whose value is not less than `value`. */
static Band *band_find(const Breakdown *breakdown, uint32_t value)
{
    Band *band = breakdown->bands;
    for (size_t count = breakdown->band_count; count > 1; count -= count / 2)
        band += (band[count / 2 - 1].value < value) * (count / 2);
    return band;
}

__attribute__((always_inline)) static inline void breakdown_show(const Breakdowns *breakdowns,
                                                                 const Breakdown *breakdown,
                                                                 Emitter *emitter, int64_t time,
                                                                 size_t row, uint32_t value)
{
    if (breakdowns->catalogue->channels)
        emitter_channel(emitter, breakdown->rows[row].channel, time, value);
    if (!breakdowns->catalogue->timeline)
        return;
    ValueId state = GPOINTER_TO_UINT(map_get(&breakdown->types->states, value));
    if (state)
        emitter_set(emitter, breakdown->rows[row].state, time, state);
    else
        emitter_clear(emitter, breakdown->rows[row].state, time);
}

/* As a CPU moves to the band of its new value, each boundary that it passes shifts by one row. */
static void breakdown_change(Breakdowns *breakdowns, ModelId model, Emitter *emitter, int64_t time,
                             uint32_t from, uint32_t to)
{
    Breakdown *breakdown = &breakdowns->of[model];
    Band *source = band_find(breakdown, from);
    Band *target = band_find(breakdown, to);
    bool alone = source->start + 1 == source[1].start;
    if (target->value != to && alone && (size_t)(target - source) <= 1) {
        source->value = to;
        breakdown_show(breakdowns, breakdown, emitter, time, source->start, to);
        return;
    }
    if (target->value != to) {
        memmove(target + 1, target,
                (size_t)(breakdown->bands + breakdown->band_count++ - target) * sizeof(Band));
        target->value = to;
        source += source >= target;
    }
    for (Band *band = source + 1; band <= target; band++)
        breakdown_show(breakdowns, breakdown, emitter, time, --band->start, band->value);
    for (Band *band = source; band > target; band--)
        breakdown_show(breakdowns, breakdown, emitter, time, band->start++, band[-1].value);
    if (alone)
        memmove(source, source + 1,
                (size_t)(breakdown->bands + --breakdown->band_count - source) * sizeof(Band));
}

/* As in ovniemu, the choice between a task and its subsystem is made only when that changes. */
static uint32_t cpu_value(Cpu *cpu, ModelId model, bool written)
{
    const Tasking *tasking = &taskings[model];
    if (!cpu->sole)
        return tasking->idle ? RESTING : 0;
    const Slot *slots = cpu->sole->slots;
    uint32_t subsystem = (uint32_t)slots[tasking->subsystem].top;
    uint32_t type = (uint32_t)slots[tasking->type].top;
    if (!tasking->idle)
        return type ? type : subsystem;
    if (written)
        cpu->in_task[model] = subsystem == tasking->in_body && type;
    if (slots[tasking->idle].top != PROGRESSING)
        return (uint32_t)slots[tasking->idle].top;
    return cpu->in_task[model] ? type : subsystem ? subsystem : NO_SUBSYSTEM;
}

void breakdown_review(Replay *replay, Cpu *cpu, ModelId model, bool written)
{
    if (cpu->is_virtual || !replay->breakdowns->of[model].types)
        return;
    uint32_t from = cpu->values[model];
    uint32_t to = cpu->values[model] = cpu_value(cpu, model, written);
    if (from != to && replay->changes)
        run_writer_append(replay->changes, 0, replay->now, RECORD_RAW, model, 0,
                          (int64_t)from << 32 | to);
    else if (from != to)
        breakdown_change(replay->breakdowns, model, &replay->emitter, replay->now, from, to);
}

static void apply_changes(void *data, Batch *batch)
{
    Breakdowns *breakdowns = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        breakdown_change(breakdowns, record->track, &breakdowns->emitter, record->key,
                         (uint32_t)(record->number >> 32), (uint32_t)record->number);
    }
}

void breakdowns_finish(Breakdowns *breakdowns)
{
    const System *system = breakdowns->catalogue->system;
    T2pConversion *conversion = system->conversion;
    g_autoptr(Sorter) changes = breakdowns->changes;
    if (changes) {
        Location location =
            input_location(((const Loom *)system->looms->pdata[0])->input, NO_OFFSET);
        diag_step(conversion->diag, "sorting CPUs", sorter_finish(changes));
        emitter_init(&breakdowns->emitter, conversion->schema,
                     sorter_add_run_writer(conversion->records), &location);
        sorter_read(changes, BATCHES_SERIAL | BATCHES_LAST, apply_changes, breakdowns);
        emitter_finish(&breakdowns->emitter, system->duration);
    }
    for (ModelId model = 0; model < TASK_MODELS; model++) {
        g_free(breakdowns->of[model].bands);
        g_free(breakdowns->of[model].rows);
    }
    g_free(breakdowns);
}
