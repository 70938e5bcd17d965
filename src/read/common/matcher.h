/* Brings together the two halves of links. On each channel, starts and ends pair up first with
 * first, whichever of the two comes earlier. It holds only the halves that are waiting. */
#ifndef READ_COMMON_MATCHER_H
#define READ_COMMON_MATCHER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Matcher Matcher;

typedef struct {
    uint64_t a, b;
} MatchKey;

typedef enum { ENDPOINT_START, ENDPOINT_END } Endpoint;

/* A half is `size` bytes of the caller's. */
Matcher *matcher_new(size_t size);
void matcher_free(Matcher *matcher);

/* A hint that `key` will soon be used. */
void matcher_prefetch(const Matcher *matcher, MatchKey key);

/* Moves the oldest waiting half of that kind to `data`, or returns false. */
bool matcher_take(Matcher *matcher, MatchKey key, Endpoint endpoint, void *data);

/* Makes a half wait. No half of the other kind may be waiting on the channel. */
void matcher_put(Matcher *matcher, MatchKey key, Endpoint endpoint, const void *data);

/* Visits the waiting halves, oldest first. */
void matcher_each(const Matcher *matcher,
                  void (*visit)(void *user, Endpoint endpoint, const void *data), void *user);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matcher, matcher_free)

#endif
