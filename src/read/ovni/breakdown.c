#include "read/ovni/breakdown.h"

typedef struct {
    Track *channel, *state;
} OvniBreakdownRow;

/* The rows that show one value, up to where the next band starts. */
typedef struct {
    uint32_t value, start;
} OvniBreakdownBand;

typedef struct {
    const OvniBreakdownTypes *view_types;
    OvniBreakdownBand *bands; /* by value; the last has no rows, and a value above all others */
    size_t band_count;
    OvniBreakdownRow *rows;
} OvniBreakdown;

struct OvniBreakdowns {
    OvniTypes *types;
    size_t count; /* of rows */
    OvniBreakdown of[TASK_MODELS];
    /* With several looms, the changes of their CPUs are merged here first. A record has the model
     * as its track, and the old and the new value as the halves of its number. */
    Sorter *changes;
    Emitter *emitter; /* for those merged changes */
};

static void breakdown_init(OvniBreakdown *breakdown, const OvniTypes *types, OvniModelId model,
                           size_t count)
{
    const OvniBreakdownTypes *view_types = &types->breakdowns[model];
    *breakdown = (OvniBreakdown){.view_types = view_types,
                                 .bands = g_new0(OvniBreakdownBand, count + 2),
                                 .band_count = 2,
                                 .rows = g_new(OvniBreakdownRow, count)};
    breakdown->bands[1] = (OvniBreakdownBand){.value = UINT32_MAX, .start = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        g_autofree char *alias = g_strdup_printf("ob%u_%zu", model, i);
        g_autofree char *name = g_strdup_printf("~CPU %4zu", count - i);
        Container *row = schema_container(types->schema, &(Container){.type = view_types->row,
                                                                      .parent = types->root,
                                                                      .alias = alias,
                                                                      .name = name,
                                                                      .order = 1});
        breakdown->rows[i] =
            (OvniBreakdownRow){.channel = schema_track(types->schema, row, view_types->channel),
                               .state = schema_track(types->schema, row, view_types->state)};
    }
}

OvniBreakdowns *breakdowns_new(OvniTypes *types)
{
    const OvniTrace *trace = types->trace;
    const ReadContext *context = trace->context;
    g_autofree OvniBreakdowns *breakdowns = g_new0(OvniBreakdowns, 1);
    breakdowns->types = types;
    for (guint i = 0; i < trace->looms->len; i++)
        breakdowns->count += ((const OvniLoom *)trace->looms->pdata[i])->cpus->len;
    bool any = false;
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        if (types->breakdowns[model].row) {
            breakdown_init(&breakdowns->of[model], types, model, breakdowns->count);
            any = true;
        }
    }
    if (any && trace->looms->len > 1)
        breakdowns->changes = sorter_new(context->thread_pool, context->store, context->diag);
    return any ? g_steal_pointer(&breakdowns) : NULL;
}

void breakdowns_attach(OvniBreakdowns *breakdowns, OvniInterpreter *interpreter)
{
    interpreter->breakdowns = breakdowns;
    interpreter->changes = breakdowns->changes ? sorter_add_run_writer(breakdowns->changes) : NULL;
}

/* The first band whose value is not less than `value`. */
static OvniBreakdownBand *band_find(const OvniBreakdown *breakdown, uint32_t value)
{
    OvniBreakdownBand *band = breakdown->bands;
    for (size_t count = breakdown->band_count; count > 1; count -= count / 2)
        band += (band[count / 2 - 1].value < value) * (count / 2);
    return band;
}

__attribute__((always_inline)) static inline void breakdown_show(const OvniBreakdowns *breakdowns,
                                                                 const OvniBreakdown *breakdown,
                                                                 Emitter *emitter, int64_t time,
                                                                 size_t row, uint32_t value)
{
    if (breakdowns->types->channels)
        emitter_channel(emitter, breakdown->rows[row].channel, time, value);
    if (!breakdowns->types->timeline)
        return;
    ValueId state = value_cache_get(&breakdown->view_types->states, value);
    if (state)
        emitter_set(emitter, breakdown->rows[row].state, time, state);
    else
        emitter_clear(emitter, breakdown->rows[row].state, time);
}

/* As a CPU moves to the band of its new value, each boundary that it passes shifts by one row. */
static void breakdown_change(OvniBreakdowns *breakdowns, OvniModelId model, Emitter *emitter,
                             int64_t time, uint32_t from, uint32_t to)
{
    OvniBreakdown *breakdown = &breakdowns->of[model];
    OvniBreakdownBand *source = band_find(breakdown, from);
    OvniBreakdownBand *target = band_find(breakdown, to);
    bool alone = source->start + 1 == source[1].start;
    if (target->value != to && alone && (size_t)(target - source) <= 1) {
        source->value = to;
        breakdown_show(breakdowns, breakdown, emitter, time, source->start, to);
        return;
    }
    if (target->value != to) {
        memmove(target + 1, target,
                (size_t)(breakdown->bands + breakdown->band_count++ - target) *
                    sizeof(OvniBreakdownBand));
        target->value = to;
        source += source >= target;
    }
    for (OvniBreakdownBand *band = source + 1; band <= target; band++)
        breakdown_show(breakdowns, breakdown, emitter, time, --band->start, band->value);
    for (OvniBreakdownBand *band = source; band > target; band--)
        breakdown_show(breakdowns, breakdown, emitter, time, band->start++, band[-1].value);
    if (alone)
        memmove(source, source + 1,
                (size_t)(breakdown->bands + --breakdown->band_count - source) *
                    sizeof(OvniBreakdownBand));
}

/* As in ovniemu, the choice between showing the task and showing the subsystem is made only when
 * the subsystem changes. */
static uint32_t cpu_value(OvniCpu *cpu, OvniModelId model, bool written)
{
    const OvniTaskModel *task_model = &ovni_task_models[model];
    if (!cpu->sole)
        return task_model->idle ? RESTING : 0;
    const OvniSlot *slots = cpu->sole->slots;
    uint32_t subsystem = (uint32_t)slots[task_model->subsystem].top;
    uint32_t type = (uint32_t)slots[task_model->type].top;
    if (!task_model->idle)
        return type ? type : subsystem;
    if (written)
        cpu->in_task[model] = subsystem == task_model->in_body && type;
    if (slots[task_model->idle].top != PROGRESSING)
        return (uint32_t)slots[task_model->idle].top;
    return cpu->in_task[model] ? type : subsystem ? subsystem : NO_SUBSYSTEM;
}

void breakdown_update(OvniInterpreter *interpreter, OvniCpu *cpu, OvniModelId model, bool written)
{
    if (cpu->is_virtual || !interpreter->breakdowns->of[model].view_types)
        return;
    uint32_t from = cpu->values[model];
    uint32_t to = cpu->values[model] = cpu_value(cpu, model, written);
    if (from != to && interpreter->changes)
        run_writer_append(interpreter->changes, 0, interpreter->now, RECORD_RAW, model, 0,
                          (int64_t)from << 32 | to);
    else if (from != to)
        breakdown_change(interpreter->breakdowns, model, interpreter->emitter, interpreter->now,
                         from, to);
}

static void apply_changes(void *data, SortedBatch *batch)
{
    OvniBreakdowns *breakdowns = data;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = sorted_batch_record(batch, i);
        breakdown_change(breakdowns, record->track, breakdowns->emitter, record->key,
                         (uint32_t)(record->number >> 32), (uint32_t)record->number);
    }
}

void breakdowns_finish(OvniBreakdowns *breakdowns, Emitter *emitter)
{
    const OvniTrace *trace = breakdowns->types->trace;
    if (!breakdowns->changes)
        return;
    diag_step(trace->context->diag, "sorting CPUs", sorter_finish(breakdowns->changes));
    breakdowns->emitter = emitter;
    sorter_read(breakdowns->changes, BATCHES_SERIAL | BATCHES_LAST, apply_changes, breakdowns);
    emitter_clear_all(emitter, trace->duration);
}

void breakdowns_free(OvniBreakdowns *breakdowns)
{
    g_clear_pointer(&breakdowns->changes, sorter_free);
    for (OvniModelId model = 0; model < TASK_MODELS; model++) {
        g_free(breakdowns->of[model].bands);
        g_free(breakdowns->of[model].rows);
    }
    g_free(breakdowns);
}
