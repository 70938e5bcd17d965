/* Each track has a keeper among the processes. It is told what the slices of each do to the track,
 * goes through that in the order of ranks, and answers with the number that each starts from. */
#include "dist/prefix_state.h"

typedef struct {
    uint64_t number;
    uint32_t track;
    bool touched;
    bool replaces; /* the number before it, which it otherwise adds to */
} TrackEffect;

struct PrefixState {
    Comm *comm;
    ExchangeBuffers buffers;
    TrackEffect *changes; /* by track */
    uint64_t *kept;       /* by track, divided by the size of the team */
    GArray *touched;      /* tracks */
    GArray *carried;
};

PrefixState *prefix_state_new(const Schema *schema, Comm *comm)
{
    PrefixState *prefix_state = g_new(PrefixState, 1);
    *prefix_state = (PrefixState){.comm = comm,
                                  .buffers = exchange_buffers_new(comm),
                                  .changes = g_new0(TrackEffect, schema->tracks->len),
                                  .kept = g_new0(uint64_t, schema->tracks->len / comm->size + 1),
                                  .touched = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                  .carried = g_array_new(FALSE, FALSE, sizeof(Carried))};
    return prefix_state;
}

void prefix_state_free(PrefixState *prefix_state)
{
    exchange_buffers_clear(&prefix_state->buffers);
    g_free(prefix_state->changes);
    g_free(prefix_state->kept);
    g_array_unref(prefix_state->touched);
    g_array_unref(prefix_state->carried);
    g_free(prefix_state);
}

/* Kinds come in no order that a processor could predict, hence a table of masks. */
static void prefix_state_note(PrefixState *prefix_state, const Batch *batch)
{
    static const struct {
        uint64_t step, of_number, of_before;
    } effects[RECORD_KIND_MASK + 1] = {
        [RECORD_SET] = {1, 0, 0},
        [RECORD_PUSH] = {1, 0, UINT64_MAX},
        [RECORD_POP] = {UINT64_MAX, 0, UINT64_MAX},
        [RECORD_LEVEL] = {0, UINT64_MAX, 0},
        [RECORD_ADD] = {0, UINT64_MAX, UINT64_MAX},
    };
    for (size_t i = 0; i < batch->count; i++) {
        const Record *record = batch_record(batch, i);
        uint32_t track = record->track;
        TrackEffect *change = &prefix_state->changes[track];
        if (G_UNLIKELY(!change->touched)) {
            *change = (TrackEffect){.number = 0, .track = track, .touched = true};
            g_array_append_val(prefix_state->touched, track);
        }
        change->number = (change->number & effects[record->kind].of_before) +
                         ((uint64_t)record->number & effects[record->kind].of_number) +
                         effects[record->kind].step;
        change->replaces |= !effects[record->kind].of_before;
    }
}

static void prefix_state_answer(PrefixState *prefix_state, const GString *changes, GString *answers)
{
    const TrackEffect *end = (const TrackEffect *)(changes->str + changes->len);
    for (const TrackEffect *change = (const TrackEffect *)changes->str; change < end; change++) {
        uint64_t *kept = &prefix_state->kept[change->track / prefix_state->comm->size];
        g_string_append_len(answers, (char *)&(Carried){.track = change->track, .number = *kept},
                            sizeof(Carried));
        *kept = (change->replaces ? 0 : *kept) + change->number;
    }
}

void prefix_state_round(PrefixState *prefix_state, Batch *const *batches, size_t count)
{
    const ExchangeBuffers *buffers = &prefix_state->buffers;
    for (size_t i = 0; i < count; i++)
        prefix_state_note(prefix_state, batches[i]);
    for (guint i = 0; i < prefix_state->touched->len; i++) {
        TrackEffect *change =
            &prefix_state->changes[g_array_index(prefix_state->touched, uint32_t, i)];
        g_string_append_len(buffers->out[change->track % buffers->size], (char *)change,
                            sizeof *change);
        change->touched = false;
    }
    g_array_set_size(prefix_state->touched, 0);
    if (!comm_alltoallv(prefix_state->comm, buffers))
        return;
    for (unsigned rank = 0; rank < buffers->size; rank++)
        prefix_state_answer(prefix_state, buffers->in[rank], buffers->out[rank]);
    if (!comm_alltoallv(prefix_state->comm, buffers) || count == 0)
        return;
    g_array_set_size(prefix_state->carried, 0);
    for (unsigned rank = 0; rank < buffers->size; rank++)
        g_array_append_vals(prefix_state->carried, buffers->in[rank]->str,
                            (guint)(buffers->in[rank]->len / sizeof(Carried)));
    batches[0]->carried = (const Carried *)prefix_state->carried->data;
    batches[0]->carried_count = prefix_state->carried->len;
}
