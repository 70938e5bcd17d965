#include "model/pairing.h"

#include <string.h>

typedef struct Waiting Waiting;
struct Waiting {
    Channel channel; /* first, so that a Waiting is its own key */
    GList age;
    Waiting *next; /* on the channel */
    Waiting *last; /* of the channel; kept in its first only */
    Half half;
    uint64_t data[];
};

struct Pairing {
    size_t size;
    GHashTable *firsts;
    GQueue by_age;
};

static guint channel_hash(const void *key)
{
    const Channel *channel = key;
    return (guint)(((channel->a * 0x9e3779b97f4a7c15U + channel->b) * 0xff51afd7ed558ccdU) >> 32);
}

static gboolean channel_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Channel)) == 0;
}

Pairing *pairing_new(size_t size)
{
    Pairing *pairing = g_new(Pairing, 1);
    *pairing = (Pairing){size, g_hash_table_new(channel_hash, channel_equal), G_QUEUE_INIT};
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    for (GList *link; (link = g_queue_pop_head_link(&pairing->by_age));)
        g_free(link->data);
    g_hash_table_unref(pairing->firsts);
    g_free(pairing);
}

bool pairing_take(Pairing *pairing, Channel channel, Half half, void *data)
{
    Waiting *first = g_hash_table_lookup(pairing->firsts, &channel);
    if (!first || first->half != half)
        return false;
    if (first->next) {
        first->next->last = first->last;
        g_hash_table_add(pairing->firsts, first->next);
    } else {
        g_hash_table_remove(pairing->firsts, first);
    }
    g_queue_unlink(&pairing->by_age, &first->age);
    memcpy(data, first->data, pairing->size);
    g_free(first);
    return true;
}

void pairing_put(Pairing *pairing, Channel channel, Half half, const void *data)
{
    Waiting *waiting = g_malloc(sizeof(Waiting) + pairing->size);
    *waiting = (Waiting){channel, {.data = waiting}, NULL, waiting, half};
    memcpy(waiting->data, data, pairing->size);
    g_queue_push_tail_link(&pairing->by_age, &waiting->age);
    Waiting *first = g_hash_table_lookup(pairing->firsts, &channel);
    if (first) {
        first->last->next = waiting;
        first->last = waiting;
    } else {
        g_hash_table_add(pairing->firsts, waiting);
    }
}

void pairing_each(const Pairing *pairing, void (*visit)(void *user, Half half, const void *data),
                  void *user)
{
    for (const GList *link = pairing->by_age.head; link; link = link->next) {
        const Waiting *waiting = link->data;
        visit(user, waiting->half, waiting->data);
    }
}
