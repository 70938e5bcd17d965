#include "pass/counter_sums.h"

#include "util/lock.h"

typedef struct {
    uint64_t level;
    size_t batch; /* that of the latest change, plus 1 */
    const Record **latest;
} Counter;

struct CounterSums {
    Sequencer sequencer;
    Counter *counters; /* by track; NULL if the trace has none */
};

static const Record withdrawn = {.kind = RECORD_NONE};

CounterSums *counter_sums_new(const Schema *schema)
{
    CounterSums *counter_sums = g_new(CounterSums, 1);
    *counter_sums = (CounterSums){.sequencer = SEQUENCER_INIT, .counters = NULL};
    for (guint i = 0; i < schema->tracks->len && !counter_sums->counters; i++) {
        const Track *track = schema->tracks->pdata[i];
        if (track->used && track->type->kind == TYPE_COUNTER)
            counter_sums->counters = g_new0(Counter, schema->tracks->len);
    }
    return counter_sums;
}

void counter_sums_free(CounterSums *counter_sums)
{
    g_free(counter_sums->counters);
    g_free(counter_sums);
}

Record *counter_sums_resolve(CounterSums *counter_sums, Batch *batch)
{
    if (!counter_sums->counters)
        return NULL;
    /* Find the changes first, to spend as little time as possible in turn. */
    g_autofree uint32_t *places = g_new(uint32_t, batch->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        places[count] = (uint32_t)i;
        const Record *record = batch_record(batch, i);
        count += record->kind == RECORD_ADD || record->kind == RECORD_LEVEL;
    }
    /* Other threads may be reading past the stored records, and a later pass reads them again. */
    Record *copies = g_new(Record, count);
    for (size_t i = 0; i < count; i++)
        batch->records[places[i]] = memcpy(&copies[i], batch->records[places[i]], sizeof(Record));

    sequencer_enter(&counter_sums->sequencer, batch->index);
    for (size_t i = 0; i < batch->carried_count; i++)
        counter_sums->counters[batch->carried[i].track].level = batch->carried[i].number;
    for (size_t i = 0; i < count; i++) {
        const Record **place = &batch->records[places[i]];
        Record *record = &copies[i];
        Counter *counter = &counter_sums->counters[record->track];
        uint64_t base = record->kind == RECORD_ADD ? counter->level : 0;
        if (counter->batch == batch->index + 1 && (*counter->latest)->key == record->key)
            *counter->latest = &withdrawn;
        *counter = (Counter){
            .level = base + (uint64_t)record->number, .batch = batch->index + 1, .latest = place};
        record->kind = RECORD_LEVEL;
        record->number = (int64_t)counter->level;
    }
    sequencer_leave(&counter_sums->sequencer);
    return copies;
}
