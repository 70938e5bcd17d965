#include "write/depths.h"

#include "base/lock.h"
#include "write/writer.h"

struct Depths {
    Turnstile turnstile;
    uint32_t *of_track;
};

Depths *depths_new(const Schema *schema)
{
    Depths *depths = g_new(Depths, 1);
    *depths = (Depths){TURNSTILE_INIT, g_new0(uint32_t, schema->tracks->len)};
    return depths;
}

void depths_free(Depths *depths)
{
    g_free(depths->of_track);
    g_free(depths);
}

uint32_t *depths_before(Depths *depths, const Slice *slice)
{
    uint32_t *before = g_new(uint32_t, slice->count);
    turnstile_enter(&depths->turnstile, slice->index);
    for (size_t i = 0; i < slice->carried_count; i++)
        depths->of_track[slice->carried[i].track] = (uint32_t)slice->carried[i].number;
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice_record(slice, i);
        uint32_t *depth = &depths->of_track[record->track];
        before[i] = *depth;
        if (record_is_state(record))
            *depth = depth_after(record, *depth);
    }
    turnstile_leave(&depths->turnstile);
    return before;
}
