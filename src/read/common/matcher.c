#include "read/common/matcher.h"

#include <string.h>

#include "util/arena.h"
#include "util/map.h"

enum { WORDS_MASK = 0x1fff };
_Static_assert(MATCHER_DATA_MAX / sizeof(uint64_t) <= WORDS_MASK, "the size must fit");

/* The endpoints whose keys have the same hash form a circular list, in order of age. */
typedef struct Waiting Waiting;
struct Waiting {
    MatchKey key;
    Waiting *next, *previous;
    uint64_t serial : 50;
    uint64_t words : 13;
    uint64_t endpoint : 1;
    uint64_t data[];
};

struct Matcher {
    Map oldest; /* of each list, by hash */
    uint64_t serials;
    Arena arena;
    GPtrArray *spare; /* by `words`: a list of the entries that can be reused */
};

static uint64_t key_hash(MatchKey key)
{
    return key.a * 0xff51afd7ed558ccdU + key.b;
}

Matcher *matcher_new(void)
{
    Matcher *matcher = g_new(Matcher, 1);
    *matcher = (Matcher){.spare = g_ptr_array_new()};
    return matcher;
}

void matcher_free(Matcher *matcher)
{
    map_clear(&matcher->oldest, NULL);
    arena_clear(&matcher->arena);
    g_ptr_array_unref(matcher->spare);
    g_free(matcher);
}

void matcher_prefetch(const Matcher *matcher, MatchKey key)
{
    map_prefetch(&matcher->oldest, key_hash(key));
}

static Waiting *list_find(Waiting *oldest, MatchKey key)
{
    Waiting *waiting = oldest;
    while (waiting && (waiting->key.a != key.a || waiting->key.b != key.b))
        waiting = waiting->next == oldest ? NULL : waiting->next;
    return waiting;
}

const void *matcher_take(Matcher *matcher, MatchKey key, Endpoint endpoint)
{
    uint64_t hash = key_hash(key);
    Waiting *oldest = map_get(&matcher->oldest, hash);
    Waiting *found = list_find(oldest, key);
    if (!found || found->endpoint != endpoint)
        return NULL;
    if (found->next == found)
        map_remove(&matcher->oldest, hash);
    else if (found == oldest)
        map_set(&matcher->oldest, hash, found->next);
    found->next->previous = found->previous;
    found->previous->next = found->next;
    found->next = matcher->spare->pdata[found->words];
    matcher->spare->pdata[found->words] = found;
    return found->data;
}

static Waiting *allocate(Matcher *matcher, size_t words)
{
    if (G_UNLIKELY(words >= matcher->spare->len))
        g_ptr_array_set_size(matcher->spare, (gint)words + 1);
    Waiting *spare = matcher->spare->pdata[words];
    if (!spare)
        return arena_allocate(&matcher->arena, sizeof(Waiting) + words * sizeof(uint64_t));
    matcher->spare->pdata[words] = spare->next;
    return spare;
}

void matcher_put(Matcher *matcher, MatchKey key, Endpoint endpoint, const void *data, size_t size)
{
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    Waiting *waiting = allocate(matcher, words);
    *waiting = (Waiting){.key = key,
                         .next = waiting,
                         .previous = waiting,
                         .serial = matcher->serials++ & (UINT64_MAX >> 14),
                         .words = words & WORDS_MASK,
                         .endpoint = endpoint == ENDPOINT_END};
    memcpy(waiting->data, data, size);
    Waiting *oldest = map_get(&matcher->oldest, key_hash(key));
    if (!oldest) {
        map_add(&matcher->oldest, key_hash(key), waiting);
        return;
    }
    waiting->next = oldest;
    waiting->previous = oldest->previous;
    oldest->previous = waiting->previous->next = waiting;
}

static int oldest_first(const void *a, const void *b)
{
    return (*(const Waiting *const *)a)->serial < (*(const Waiting *const *)b)->serial ? -1 : 1;
}

void matcher_each(const Matcher *matcher,
                  void (*visit)(void *user, Endpoint endpoint, const void *data), void *user)
{
    g_autoptr(GPtrArray) all = map_values(&matcher->oldest);
    for (guint i = 0, lists = all->len; i < lists; i++) {
        const Waiting *oldest = all->pdata[i];
        for (Waiting *waiting = oldest->next; waiting != oldest; waiting = waiting->next)
            g_ptr_array_add(all, waiting);
    }
    g_ptr_array_sort(all, oldest_first);
    for (guint i = 0; i < all->len; i++) {
        const Waiting *waiting = all->pdata[i];
        visit(user, waiting->endpoint ? ENDPOINT_END : ENDPOINT_START, waiting->data);
    }
}
