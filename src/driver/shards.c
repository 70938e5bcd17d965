#include "driver/shards.h"

#include "dist/schema_merge.h"

typedef struct {
    uint64_t weight;
    size_t index;
} Load;

typedef struct {
    const Shards *shards;
    const Comm *comm;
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
unsigned *shards_assign(const Comm *comm, const Shards *shards)
{
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(Load));
    for (size_t i = 0; i < shards->count && comm->size > 1; i++)
        g_array_append_vals(
            loads, &(Load){.weight = shards->cost ? shards->cost(shards->data, i) : 0, .index = i},
            1);
    g_array_sort(loads, load_compare);
    unsigned *owners = g_new0(unsigned, shards->count + 1);
    g_autofree uint64_t *totals = g_new0(uint64_t, comm->size);
    for (guint i = 0; i < loads->len; i++) {
        Load load = g_array_index(loads, Load, i);
        unsigned min = 0;
        for (unsigned rank = 1; rank < comm->size; rank++)
            min = totals[rank] < totals[min] ? rank : min;
        totals[min] += load.weight + 1;
        owners[load.index] = min;
    }
    return owners;
}

static void run_own(void *data, size_t place)
{
    const Hand *hand = data;
    hand->shards->run(hand->shards->data, g_array_index(hand->own, size_t, place));
}

static void serialize_own(void *data, Serializer *serializer)
{
    const Hand *hand = data;
    const Shards *shards = hand->shards;
    size_t count = serialize_number(serializer, hand->own->len);
    for (size_t i = 0; i < count && shards->serialize; i++) {
        size_t own = serializer->unpacking ? 0 : g_array_index(hand->own, size_t, i);
        shards->serialize(shards->data, serialize_number(serializer, own), serializer);
    }
    if (!serializer->unpacking || comm_is_root(hand->comm))
        diag_serialize_findings(hand->comm->diag, serializer);
}

void shards_run_assigned(T2pConversion *conversion, const Shards *shards, const unsigned *owners)
{
    Comm *comm = conversion->comm;
    g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < shards->count; i++)
        if (owners[i] == comm->rank)
            g_array_append_val(own, i);

    /* What all have done so far, the first has reported. */
    comm_check_error(comm);
    if (!comm_is_root(comm))
        diag_clear_findings(conversion->diag);
    SchemaMerge *additions = schema_merge_begin(conversion->schema, comm);
    Hand hand = {.shards = shards, .comm = comm, .own = own};
    parallel_for(conversion->thread_pool, own->len, run_own, &hand);
    schema_merge_end(additions, conversion->records);
    comm_allgather(comm, serialize_own, &hand);
}

void shards_run(T2pConversion *conversion, const Shards *shards)
{
    g_autofree unsigned *owners = shards_assign(conversion->comm, shards);
    shards_run_assigned(conversion, shards, owners);
}
