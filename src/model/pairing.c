#include "model/pairing.h"

#include <string.h>

#include "base/arena.h"
#include "base/map.h"

typedef struct Waiting Waiting;
struct Waiting {
    Channel channel;
    Waiting *next, *previous; /* in a ring of those whose channels have one hash, by age */
    uint64_t serial : 63;
    uint64_t half : 1;
    uint64_t data[];
};

struct Pairing {
    size_t size;
    Map oldest; /* of each ring */
    uint64_t serials;
    Arena arena;
    Waiting *spare; /* a list of those that have served */
};

static uint64_t channel_hash(Channel channel)
{
    return channel.a * 0xff51afd7ed558ccdU + channel.b;
}

Pairing *pairing_new(size_t size)
{
    Pairing *pairing = g_new0(Pairing, 1);
    pairing->size = size;
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    map_clear(&pairing->oldest, NULL);
    arena_clear(&pairing->arena);
    g_free(pairing);
}

void pairing_prefetch(const Pairing *pairing, Channel channel)
{
    map_prefetch(&pairing->oldest, channel_hash(channel));
}

static Waiting *ring_find(Waiting *oldest, Channel channel)
{
    Waiting *waiting = oldest;
    while (waiting && (waiting->channel.a != channel.a || waiting->channel.b != channel.b))
        waiting = waiting->next == oldest ? NULL : waiting->next;
    return waiting;
}

bool pairing_take(Pairing *pairing, Channel channel, Half half, void *data)
{
    uint64_t hash = channel_hash(channel);
    Waiting *oldest = map_get(&pairing->oldest, hash);
    Waiting *found = ring_find(oldest, channel);
    if (!found || found->half != half)
        return false;
    if (found->next == found)
        map_remove(&pairing->oldest, hash);
    else if (found == oldest)
        map_set(&pairing->oldest, hash, found->next);
    found->next->previous = found->previous;
    found->previous->next = found->next;
    memcpy(data, found->data, pairing->size);
    found->next = pairing->spare;
    pairing->spare = found;
    return true;
}

void pairing_put(Pairing *pairing, Channel channel, Half half, const void *data)
{
    Waiting *waiting = pairing->spare;
    if (waiting)
        pairing->spare = waiting->next;
    else
        waiting = arena_allocate(&pairing->arena, sizeof(Waiting) + pairing->size);
    *waiting =
        (Waiting){channel, waiting, waiting, pairing->serials++ & INT64_MAX, half == HALF_END};
    memcpy(waiting->data, data, pairing->size);
    Waiting *oldest = map_get(&pairing->oldest, channel_hash(channel));
    if (!oldest) {
        map_add(&pairing->oldest, channel_hash(channel), waiting);
        return;
    }
    waiting->next = oldest;
    waiting->previous = oldest->previous;
    oldest->previous = waiting->previous->next = waiting;
}

static int age_compare(const void *a, const void *b)
{
    return (*(const Waiting *const *)a)->serial < (*(const Waiting *const *)b)->serial ? -1 : 1;
}

void pairing_each(const Pairing *pairing, void (*visit)(void *user, Half half, const void *data),
                  void *user)
{
    g_autoptr(GPtrArray) all = map_values(&pairing->oldest);
    for (guint i = 0, rings = all->len; i < rings; i++) {
        const Waiting *oldest = all->pdata[i];
        for (Waiting *waiting = oldest->next; waiting != oldest; waiting = waiting->next)
            g_ptr_array_add(all, waiting);
    }
    g_ptr_array_sort(all, age_compare);
    for (guint i = 0; i < all->len; i++) {
        const Waiting *waiting = all->pdata[i];
        visit(user, waiting->half ? HALF_END : HALF_START, waiting->data);
    }
}
