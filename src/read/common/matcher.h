/* Matches the starts of links with their ends, for messages and for data transfers. Starts and ends
 * that have the same key are matched in FIFO order, whichever of the two arrives first. A matcher
 * holds only those that wait for a partner. One thread at a time may use it. */
#ifndef READ_COMMON_MATCHER_H
#define READ_COMMON_MATCHER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MATCHER_DATA_MAX = 32 << 10 }; /* bytes for one start or end */

typedef struct Matcher Matcher;

typedef struct {
    uint64_t a, b;
} MatchKey;

typedef enum { ENDPOINT_START, ENDPOINT_END } Endpoint;

Matcher *matcher_new(void);
void matcher_free(Matcher *matcher);

/* A hint that `key` will soon be used. */
void matcher_prefetch(const Matcher *matcher, MatchKey key);

/* Removes the oldest waiting endpoint of that kind and key, and returns its data; or returns NULL.
 * The data is valid until the next matcher_put(). */
const void *matcher_take(Matcher *matcher, MatchKey key, Endpoint endpoint);

/* Makes an endpoint wait, with a copy of `data`. No endpoint of the other kind may be waiting with
 * this key, so try matcher_take() first. */
void matcher_put(Matcher *matcher, MatchKey key, Endpoint endpoint, const void *data, size_t size);

/* Visits the waiting endpoints, oldest first. */
void matcher_each(const Matcher *matcher,
                  void (*visit)(void *user, Endpoint endpoint, const void *data), void *user);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

#endif
