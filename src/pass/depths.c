#include "pass/depths.h"

#include "util/lock.h"
#include "write/writer.h"

struct Depths {
    Sequencer sequencer;
    uint32_t *of_track;
};

Depths *depths_new(const Schema *schema)
{
    Depths *depths = g_new(Depths, 1);
    *depths =
        (Depths){.sequencer = SEQUENCER_INIT, .of_track = g_new0(uint32_t, schema->tracks->len)};
    return depths;
}

void depths_free(Depths *depths)
{
    g_free(depths->of_track);
    g_free(depths);
}

uint32_t *depths_before(Depths *depths, const Batch *batch)
{
    uint32_t *before = g_new(uint32_t, batch->count);
    sequencer_enter(&depths->sequencer, batch->index);
    for (size_t i = 0; i < batch->carried_count; i++)
        depths->of_track[batch->carried[i].track] = (uint32_t)batch->carried[i].number;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        uint32_t *depth = &depths->of_track[record->track];
        before[i] = *depth;
        if (record_is_state(record))
            *depth = depth_after(record, *depth);
    }
    sequencer_leave(&depths->sequencer);
    return before;
}
