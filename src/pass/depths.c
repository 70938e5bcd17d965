#include "pass/depths.h"

#include "model/stack.h"

typedef struct {
    Pass pass;
    uint32_t of_track[];
} Depths;

static void *allocate_depths(Pass *pass G_GNUC_UNUSED, Batch *batch)
{
    return batch_allocate(batch, batch->count * sizeof(uint32_t));
}

static void follow_depths(Pass *pass, Batch *batch, void *visited)
{
    uint32_t *before = visited;
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        uint32_t *depth = &((Depths *)pass)->of_track[record->track];
        before[i] = *depth;
        if (record_is_state(record))
            *depth = stack_depth_after(*depth, record);
    }
    batch->depths = before;
}

static void resume_depth(Pass *pass, uint32_t track, uint64_t depth)
{
    ((Depths *)pass)->of_track[track] = (uint32_t)depth;
}

Pass *depths_new(const Schema *schema)
{
    static const PassClass class = {.visit = allocate_depths,
                                    .visit_in_order = follow_depths,
                                    .resume_track = resume_depth,
                                    .free = (void (*)(Pass *))g_free};
    Depths *depths = g_malloc0(sizeof *depths + (schema->tracks->len + 1) * sizeof(uint32_t));
    depths->pass = pass_of_class(&class);
    return &depths->pass;
}
