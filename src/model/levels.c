#include "model/levels.h"

#include "base/lock.h"

typedef struct {
    uint64_t level;
    size_t slice; /* that of the latest change, plus 1 */
    const Record **latest;
} Counter;

struct Levels {
    Turnstile turnstile;
    Counter *counters; /* by track; NULL if the trace has none */
};

static const Record withdrawn = {.kind = RECORD_NONE};

Levels *levels_new(const Schema *schema)
{
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){TURNSTILE_INIT, NULL};
    for (guint i = 0; i < schema->tracks->len && !levels->counters; i++) {
        const Track *track = schema->tracks->pdata[i];
        if (track->used && track->type->kind == TYPE_COUNTER)
            levels->counters = g_new0(Counter, schema->tracks->len);
    }
    return levels;
}

void levels_free(Levels *levels)
{
    g_free(levels->counters);
    g_free(levels);
}

Record *levels_resolve(Levels *levels, Slice *slice)
{
    if (!levels->counters)
        return NULL;
    /* Find the changes first, to spend as little time as possible in turn. */
    g_autofree uint32_t *places = g_new(uint32_t, slice->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < slice->count; i++) {
        places[count] = (uint32_t)i;
        const Record *record = slice_record(slice, i);
        count += record->kind == RECORD_ADD || record->kind == RECORD_LEVEL;
    }
    /* Other threads may be reading past the stored records, and a later pass reads them again. */
    Record *copies = g_new(Record, count);
    for (size_t i = 0; i < count; i++)
        slice->records[places[i]] = memcpy(&copies[i], slice->records[places[i]], sizeof(Record));

    turnstile_enter(&levels->turnstile, slice->index);
    for (size_t i = 0; i < slice->carried_count; i++)
        levels->counters[slice->carried[i].track].level = slice->carried[i].number;
    for (size_t i = 0; i < count; i++) {
        const Record **place = &slice->records[places[i]];
        Record *record = &copies[i];
        Counter *counter = &levels->counters[record->track];
        uint64_t base = record->kind == RECORD_ADD ? counter->level : 0;
        if (counter->slice == slice->index + 1 && (*counter->latest)->key == record->key)
            *counter->latest = &withdrawn;
        *counter = (Counter){base + (uint64_t)record->number, slice->index + 1, place};
        record->kind = RECORD_LEVEL;
        record->number = (int64_t)counter->level;
    }
    turnstile_leave(&levels->turnstile);
    return copies;
}
