/* Each track has a keeper among the processes. It is told what the slices of each do to the track,
 * goes through that in the order of ranks, and answers with the number that each starts from. */
#include "model/carry.h"

typedef struct {
    uint64_t number;
    uint32_t track;
    bool touched;
    bool replaces; /* the number before it, which it otherwise adds to */
} Change;

struct Carry {
    Team *team;
    Post post;
    Change *changes; /* by track */
    uint64_t *kept;  /* by track, divided by the size of the team */
    GArray *touched; /* tracks */
    GArray *carried;
};

Carry *carry_new(const Schema *schema, Team *team)
{
    Carry *carry = g_new(Carry, 1);
    *carry = (Carry){team,
                     post_new(team),
                     g_new0(Change, schema->tracks->len),
                     g_new0(uint64_t, schema->tracks->len / team->size + 1),
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     g_array_new(FALSE, FALSE, sizeof(Carried))};
    return carry;
}

void carry_free(Carry *carry)
{
    post_clear(&carry->post);
    g_free(carry->changes);
    g_free(carry->kept);
    g_array_unref(carry->touched);
    g_array_unref(carry->carried);
    g_free(carry);
}

/* Kinds come in no order that a processor could predict, hence a table of masks. */
static void carry_note(Carry *carry, const Slice *slice)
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
    for (size_t i = 0; i < slice->count; i++) {
        const Record *record = slice_record(slice, i);
        uint32_t track = record->track;
        Change *change = &carry->changes[track];
        if (G_UNLIKELY(!change->touched)) {
            *change = (Change){0, track, .touched = true};
            g_array_append_val(carry->touched, track);
        }
        change->number = (change->number & effects[record->kind].of_before) +
                         ((uint64_t)record->number & effects[record->kind].of_number) +
                         effects[record->kind].step;
        change->replaces |= !effects[record->kind].of_before;
    }
}

static void carry_answer(Carry *carry, const GString *changes, GString *answers)
{
    const Change *end = (const Change *)(changes->str + changes->len);
    for (const Change *change = (const Change *)changes->str; change < end; change++) {
        uint64_t *kept = &carry->kept[change->track / carry->team->size];
        g_string_append_len(answers, (char *)&(Carried){change->track, *kept}, sizeof(Carried));
        *kept = (change->replaces ? 0 : *kept) + change->number;
    }
}

void carry_round(Carry *carry, Slice *const *slices, size_t count)
{
    const Post *post = &carry->post;
    for (size_t i = 0; i < count; i++)
        carry_note(carry, slices[i]);
    for (guint i = 0; i < carry->touched->len; i++) {
        Change *change = &carry->changes[g_array_index(carry->touched, uint32_t, i)];
        g_string_append_len(post->out[change->track % post->size], (char *)change, sizeof *change);
        change->touched = false;
    }
    g_array_set_size(carry->touched, 0);
    if (!team_exchange(carry->team, post))
        return;
    for (unsigned rank = 0; rank < post->size; rank++)
        carry_answer(carry, post->in[rank], post->out[rank]);
    if (!team_exchange(carry->team, post) || count == 0)
        return;
    g_array_set_size(carry->carried, 0);
    for (unsigned rank = 0; rank < post->size; rank++)
        g_array_append_vals(carry->carried, post->in[rank]->str,
                            (guint)(post->in[rank]->len / sizeof(Carried)));
    slices[0]->carried = (const Carried *)carry->carried->data;
    slices[0]->carried_count = carry->carried->len;
}
