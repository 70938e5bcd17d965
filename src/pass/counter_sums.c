#include "pass/counter_sums.h"

typedef struct {
    uint64_t level;
    size_t batch;          /* the index of the batch that has the latest change, plus 1 */
    const Record **latest; /* that change's slot in the batch */
} CounterState;

typedef struct {
    Pass pass;
    CounterState counters[]; /* by track */
} CounterSums;

/* The counter records of one batch. */
typedef struct {
    size_t count;
    Record *copies;
    uint32_t indices[]; /* in the batch */
} CounterChanges;

static const Record withdrawn = {.kind = RECORD_NONE};

/* The batch gets copies to work on. The stored records must stay as they are, because other threads
 * may be reading past them, and a later pass reads them again. */
static void *find_changes(Pass *pass G_GNUC_UNUSED, Batch *batch)
{
    CounterChanges *changes =
        batch_allocate(batch, sizeof *changes + (batch->count + 1) * sizeof(uint32_t));
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        changes->indices[count] = (uint32_t)i;
        const Record *record = batch_record(batch, i);
        count += record->kind == RECORD_ADD || record->kind == RECORD_LEVEL;
    }
    changes->count = count;
    changes->copies = batch_allocate(batch, count * sizeof(Record));
    for (size_t i = 0; i < count; i++) {
        const Record **slot = &batch->records[changes->indices[i]];
        *slot = memcpy(&changes->copies[i], *slot, sizeof(Record));
    }
    return changes;
}

static void sum_changes(Pass *pass, Batch *batch, void *visited)
{
    const CounterChanges *changes = visited;
    for (size_t i = 0; i < changes->count; i++) {
        Record *record = &changes->copies[i];
        CounterState *counter = &((CounterSums *)pass)->counters[record->track];
        uint64_t base = record->kind == RECORD_ADD ? counter->level : 0;
        if (counter->batch == batch->index + 1 && (*counter->latest)->key == record->key)
            *counter->latest = &withdrawn;
        *counter = (CounterState){.level = base + (uint64_t)record->number,
                                  .batch = batch->index + 1,
                                  .latest = &batch->records[changes->indices[i]]};
        record->kind = RECORD_LEVEL;
        record->number = (int64_t)counter->level;
    }
}

static void resume_level(Pass *pass, uint32_t track, uint64_t level)
{
    ((CounterSums *)pass)->counters[track].level = level;
}

static bool has_counters(const Schema *schema)
{
    for (guint i = 0; i < schema->tracks->len; i++) {
        const Track *track = schema->tracks->pdata[i];
        if (track->used && track->type->kind == TYPE_COUNTER)
            return true;
    }
    return false;
}

Pass *counter_sums_new(const Schema *schema)
{
    static const PassClass class = {.visit = find_changes,
                                    .visit_in_order = sum_changes,
                                    .resume_track = resume_level,
                                    .free = (void (*)(Pass *))g_free};
    if (!has_counters(schema))
        return NULL;
    CounterSums *sums = g_malloc0(sizeof *sums + schema->tracks->len * sizeof(CounterState));
    sums->pass = pass_of_class(&class);
    return &sums->pass;
}
