#include "read/shards.h"

#include "model/union.h"

typedef struct {
    uint64_t weight;
    size_t index;
} Load;

typedef struct {
    const Shards *shards;
    const Team *team;
    GArray *own; /* indices */
} Hand;

static int load_compare(const void *a, const void *b)
{
    const Load *left = a;
    const Load *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

/* The heaviest first, each to the process that has least so far. */
unsigned *shards_deal(const Team *team, const Shards *shards)
{
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
    for (size_t i = 0; i < shards->count && team->size > 1; i++)
        g_array_append_vals(loads, &(Load){shards->weigh ? shards->weigh(shards->data, i) : 0, i},
                            1);
    g_array_sort(loads, load_compare);
    unsigned *owners = g_new0(unsigned, shards->count + 1);
    g_autofree uint64_t *totals = g_new0(uint64_t, team->size);
    for (guint i = 0; i < loads->len; i++) {
        Load load = g_array_index(loads, Load, i);
        unsigned least = 0;
        for (unsigned rank = 1; rank < team->size; rank++)
            least = totals[rank] < totals[least] ? rank : least;
        totals[least] += load.weight + 1;
        owners[load.index] = least;
    }
    return owners;
}

static void run_own(void *data, size_t place)
{
    const Hand *hand = data;
    hand->shards->run(hand->shards->data, g_array_index(hand->own, size_t, place));
}

static void convey_own(void *data, Parcel *parcel)
{
    const Hand *hand = data;
    const Shards *shards = hand->shards;
    size_t count = parcel_number(parcel, hand->own->len);
    for (size_t i = 0; i < count && shards->convey; i++) {
        size_t own = parcel->arriving ? 0 : g_array_index(hand->own, size_t, i);
        shards->convey(shards->data, parcel_number(parcel, own), parcel);
    }
    if (!parcel->arriving || team_is_first(hand->team))
        report_convey_findings(hand->team->report, parcel);
}

void shards_run_dealt(T2pConversion *conversion, const Shards *shards, const unsigned *owners)
{
    Team *team = conversion->team;
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < shards->count; i++)
        if (owners[i] == team->rank)
            g_array_append_val(own, i);

    /* What all have done so far, the first has reported. */
    team_agree(team);
    if (!team_is_first(team))
        report_forget(conversion->report);
    Union *additions = union_begin(conversion->schema, team);
    Hand hand = {shards, team, own};
    crew_for(conversion->crew, own->len, run_own, &hand);
    union_end(additions, conversion->records);
    team_share(team, convey_own, &hand);
}

void shards_run(T2pConversion *conversion, const Shards *shards)
{
    g_autofree unsigned *owners = shards_deal(conversion->team, shards);
    shards_run_dealt(conversion, shards, owners);
}
