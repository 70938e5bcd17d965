/* Each track has an owner: the process whose rank is the track's id modulo the number of processes.
 * In a round, every process sends the net effect of its batches on each track to that track's
 * owner. The owner applies the effects in rank order, and answers each with the number before
 * it. */
#include "dist/prefix_state.h"

#include "model/stack.h"

typedef struct {
    uint64_t number;
    uint32_t track;
    bool touched;
    bool replaces; /* `number` replaces the track's number, and is otherwise added to it */
} TrackEffect;

typedef struct {
    uint64_t track, number;
} TrackStart;

struct PrefixState {
    Comm *comm;
    ExchangeBuffers buffers;
    TrackEffect *effects; /* by track */
    uint64_t *owned;      /* the numbers of this process's tracks, by id divided by `comm->size` */
    GArray *touched;      /* the ids of the tracks that have an effect in this round */
};

PrefixState *prefix_state_new(const Schema *schema, Comm *comm)
{
    PrefixState *state = g_new(PrefixState, 1);
    *state = (PrefixState){.comm = comm,
                           .buffers = exchange_buffers_new(comm),
                           .effects = g_new0(TrackEffect, schema->tracks->len),
                           .owned = g_new0(uint64_t, schema->tracks->len / comm->size + 1),
                           .touched = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return state;
}

void prefix_state_free(PrefixState *state)
{
    exchange_buffers_clear(&state->buffers);
    g_free(state->effects);
    g_free(state->owned);
    g_array_unref(state->touched);
    g_free(state);
}

/* A change of depth may be negative. It wraps around in 32 bits, as the depth itself then does. */
static void add_effects(PrefixState *state, const SortedBatch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = sorted_batch_record(batch, i);
        bool is_counter = record->kind == RECORD_LEVEL || record->kind == RECORD_ADD;
        if (!is_counter && !record_is_state(record))
            continue;
        uint32_t track = record->track;
        TrackEffect *effect = &state->effects[track];
        if (G_UNLIKELY(!effect->touched)) {
            *effect = (TrackEffect){.track = track, .touched = true};
            g_array_append_val(state->touched, track);
        }
        uint64_t base = record->kind == RECORD_ADD ? effect->number : 0;
        effect->number = is_counter ? base + (uint64_t)record->number
                                    : stack_depth_after((uint32_t)effect->number, record);
        effect->replaces |= record->kind == RECORD_SET || record->kind == RECORD_LEVEL;
    }
}

static void answer(PrefixState *state, const GString *effects, GString *answers)
{
    const TrackEffect *end = (const TrackEffect *)(effects->str + effects->len);
    for (const TrackEffect *effect = (const TrackEffect *)effects->str; effect < end; effect++) {
        uint64_t *number = &state->owned[effect->track / state->comm->size];
        TrackStart start = {.track = effect->track, .number = *number};
        g_string_append_len(answers, (char *)&start, sizeof start);
        *number = (effect->replaces ? 0 : *number) + effect->number;
    }
}

void prefix_state_round(PrefixState *state, SortedBatch *const *batches, size_t count,
                        ResumeTrack resume, void *data)
{
    const ExchangeBuffers *buffers = &state->buffers;
    for (size_t i = 0; i < count; i++)
        add_effects(state, batches[i]);
    for (guint i = 0; i < state->touched->len; i++) {
        TrackEffect *effect = &state->effects[g_array_index(state->touched, uint32_t, i)];
        g_string_append_len(buffers->out[effect->track % buffers->size], (char *)effect,
                            sizeof *effect);
        effect->touched = false;
    }
    g_array_set_size(state->touched, 0);
    if (!comm_alltoallv(state->comm, buffers))
        return;
    for (unsigned rank = 0; rank < buffers->size; rank++)
        answer(state, buffers->in[rank], buffers->out[rank]);
    if (!comm_alltoallv(state->comm, buffers))
        return;
    for (unsigned rank = 0; rank < buffers->size; rank++) {
        const TrackStart *starts = (const TrackStart *)buffers->in[rank]->str;
        for (size_t i = 0; i < buffers->in[rank]->len / sizeof *starts; i++)
            resume(data, (uint32_t)starts[i].track, starts[i].number);
    }
}
