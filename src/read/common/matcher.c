#include "read/common/matcher.h"

#include <string.h>

#include "util/arena.h"
#include "util/map.h"

typedef struct Waiting Waiting;
struct Waiting {
    MatchKey key;
    Waiting *next, *previous; /* in a ring of those whose channels have one hash, by age */
    uint64_t serial : 63;
    uint64_t endpoint : 1;
    uint64_t data[];
};

struct Matcher {
    size_t size;
    Map oldest; /* of each ring */
    uint64_t serials;
    Arena arena;
    Waiting *spare; /* a list of those that have served */
};

static uint64_t key_hash(MatchKey key)
{
    return key.a * 0xff51afd7ed558ccdU + key.b;
}

Matcher *matcher_new(size_t size)
{
    Matcher *matcher = g_new0(Matcher, 1);
    matcher->size = size;
    return matcher;
}

void matcher_free(Matcher *matcher)
{
    map_clear(&matcher->oldest, NULL);
    arena_clear(&matcher->arena);
    g_free(matcher);
}

void matcher_prefetch(const Matcher *matcher, MatchKey key)
{
    map_prefetch(&matcher->oldest, key_hash(key));
}

static Waiting *ring_find(Waiting *oldest, MatchKey key)
{
    Waiting *waiting = oldest;
    while (waiting && (waiting->key.a != key.a || waiting->key.b != key.b))
        waiting = waiting->next == oldest ? NULL : waiting->next;
    return waiting;
}

bool matcher_take(Matcher *matcher, MatchKey key, Endpoint endpoint, void *data)
{
    uint64_t hash = key_hash(key);
    Waiting *oldest = map_get(&matcher->oldest, hash);
    Waiting *found = ring_find(oldest, key);
    if (!found || found->endpoint != endpoint)
        return false;
    if (found->next == found)
        map_remove(&matcher->oldest, hash);
    else if (found == oldest)
        map_set(&matcher->oldest, hash, found->next);
    found->next->previous = found->previous;
    found->previous->next = found->next;
    memcpy(data, found->data, matcher->size);
    found->next = matcher->spare;
    matcher->spare = found;
    return true;
}

void matcher_put(Matcher *matcher, MatchKey key, Endpoint endpoint, const void *data)
{
    Waiting *waiting = matcher->spare;
    if (waiting)
        matcher->spare = waiting->next;
    else
        waiting = arena_allocate(&matcher->arena, sizeof(Waiting) + matcher->size);
    *waiting = (Waiting){.key = key,
                         .next = waiting,
                         .previous = waiting,
                         .serial = matcher->serials++ & INT64_MAX,
                         .endpoint = endpoint == ENDPOINT_END};
    memcpy(waiting->data, data, matcher->size);
    Waiting *oldest = map_get(&matcher->oldest, key_hash(key));
    if (!oldest) {
        map_add(&matcher->oldest, key_hash(key), waiting);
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

void matcher_each(const Matcher *matcher,
                  void (*visit)(void *user, Endpoint endpoint, const void *data), void *user)
{
    g_autoptr(GPtrArray) all = map_values(&matcher->oldest);
    for (guint i = 0, rings = all->len; i < rings; i++) {
        const Waiting *oldest = all->pdata[i];
        for (Waiting *waiting = oldest->next; waiting != oldest; waiting = waiting->next)
            g_ptr_array_add(all, waiting);
    }
    g_ptr_array_sort(all, age_compare);
    for (guint i = 0; i < all->len; i++) {
        const Waiting *waiting = all->pdata[i];
        visit(user, waiting->endpoint ? ENDPOINT_END : ENDPOINT_START, waiting->data);
    }
}
